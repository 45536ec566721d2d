/* Notes to lanes and back. They are stored as records, whose loads and halo exchange they share. */
#pragma once

#include "kernels/walk.h"
#include "physics/profile.h"

typedef struct {
  lanes at[8];
} note_lanes;

SHARED_INLINE note_lanes notes_of(particle_lanes stored) {
  const note_lanes notes = {{lanes_from_bits(stored.position[0]), lanes_from_bits(stored.position[1]),
                             lanes_from_bits(stored.position[2]), stored.pressure_term, stored.velocity[0],
                             stored.velocity[1], stored.velocity[2], stored.density_deviation}};
  return notes;
}

SHARED_INLINE void notes_store(record *to, const note_lanes *notes, lane_mask chosen) {
  const lanes *at = notes->at;
  const particle_lanes stored = {
      {lanes_bits(at[0]), lanes_bits(at[1]), lanes_bits(at[2])}, at[3], {at[4], at[5], at[6]}, at[7]};
  records_store(to, &stored, chosen);
}

SHARED_INLINE void notes_store_flow(const stage_data *data, uint32_t first, const flow_notes *flow, lane_mask chosen) {
  const lanes *gradient = flow->density_deviation_gradient, *mirrored = flow->mirrored_velocity;
  const note_lanes notes = {
      {gradient[0], gradient[1], gradient[2], flow->viscosity, mirrored[0], mirrored[1], mirrored[2], flow->surface}};
  notes_store(&data->buffers.notes[NOTES_FLOW][first], &notes, chosen);
}

SHARED_INLINE void notes_store_tensor(record *to, const tensor *matrix, lane_mask chosen) {
  const lanes *part = matrix->part;
  const note_lanes notes = {{part[0], part[1], part[2], part[3], part[4], part[5], lanes_splat(0), lanes_splat(0)}};
  notes_store(to, &notes, chosen);
}

SHARED_INLINE tensor notes_tensor(note_lanes notes) {
  const tensor matrix = {{notes.at[0], notes.at[1], notes.at[2], notes.at[3], notes.at[4], notes.at[5]}};
  return matrix;
}

/* The entry `k` of a walk, or with no walk the particles from `k` on. */
SHARED_INLINE particle_lanes notes_fetch(const record *array, const neighbor_walk *walk, uint32_t k) {
  return walk ? walk_neighbor(walk, array, k) : records_load(&array[k]);
}

/* Likewise, with the notes that the terms `noted` need. */
SHARED_INLINE particle_profile profile_load(const stage_data *data, unsigned terms, unsigned noted,
                                            const neighbor_walk *walk, uint32_t k) {
  particle_profile profile = profile_make(&data->physics, terms, notes_fetch(data->records, walk, k));
  if (noted & FLOW_NOTE_TERMS) {
    const note_lanes notes = notes_of(notes_fetch(data->buffers.notes[NOTES_FLOW], walk, k));
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      profile.flow.density_deviation_gradient[axis] = notes.at[axis];
      profile.flow.mirrored_velocity[axis] = notes.at[4 + axis];
    }
    if (noted & TERM_RHEOLOGY) profile.flow.viscosity = notes.at[3];
    profile.flow.surface = notes.at[7];
  }
  if (noted & TERM_SPS)
    profile.stress = notes_tensor(notes_of(notes_fetch(data->buffers.notes[NOTES_STRESS], walk, k)));
  if (noted & TERM_CORRECTION)
    profile.correction = notes_tensor(notes_of(notes_fetch(data->buffers.notes[NOTES_CORRECTION], walk, k)));
  return profile;
}
