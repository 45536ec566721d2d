#include "solver/open_boundaries.h"

#include "base/heap.h"
#include "setup/zones.h"

#include <stdlib.h>

boundary_system boundaries_make(const simulation_case *setup, flow_zone *zones, const run_forcing *forcing,
                                subdomain *local) {
  const kernel_context *context = &local->space.context;
  const size_t inlets = context->zone_starts[ZONE_OUTLET], outlets = context->zone_starts[ZONE_OUTLET + 1] - inlets;
  inflow_layer *layers = heap_allocate(inlets, sizeof *layers);
  for (size_t z = 0; z < inlets; z++) layers[z] = inflow_layer_make(setup, &context->grid, &setup->zones[z]);
  return (boundary_system){setup, local, zones, forcing->travels, forcing->passed, inlets, outlets, layers};
}

void boundaries_release(boundary_system *boundaries) {
  for (size_t z = 0; z < boundaries->inlets; z++) free(boundaries->layers[z].sites);
  free(boundaries->layers);
}

/* An inlet's travel is from the records that the pass reads. To the middle, fluid goes by its speed at the start. */
void boundaries_aim(boundary_system *boundaries, substep kind, double time, double dt) {
  const size_t count = boundaries->inlets + boundaries->outlets;
  if (count == 0) return;
  const simulation_case *setup = boundaries->setup;
  workspace *space = &boundaries->local->space;
  const bool predicts = kind == SUBSTEP_PREDICTOR;
  const double written = time + (predicts ? dt / 2 : dt);
  for (size_t z = 0; z < count; z++) {
    const zone_spec *spec = &setup->zones[z];
    flow_zone *zone = &boundaries->zones[z];
    if (spec->kind == ZONE_INLET) {
      const double to_middle = kind == SUBSTEP_VERLET ? 0 : zone_inlet_speed(spec, time) * dt / 2;
      const double whole = predicts ? 0 : zone_inlet_speed(spec, time + dt / 2) * dt;
      zone->speed = (float)zone_inlet_speed(spec, written);
      zone->travel = predicts ? to_middle : whole - to_middle;
      boundaries->travels[z] += whole;
    } else if (spec->has_level) {
      zone->level = zone_units(&space->context.grid, 2, zone_setting_at(&spec->setting, written));
    } else {
      zone->pressure = (float)(zone_setting_at(&spec->setting, written) /
                               setup->model.fluids[model_wall_fluid(&setup->model)].density);
    }
  }
  workspace_upload(space, space->context.buffers.zones, boundaries->zones, count * sizeof *boundaries->zones);
}

static uint64_t layers_due(const boundary_system *boundaries, size_t inlet) {
  return (uint64_t)(boundaries->travels[inlet] / boundaries->setup->model.deltap);
}

typedef struct {
  particle_array owned;
  uint64_t on_edge, in_halo; /* a peer's may cross to this rank at once, and this rank's to a peer */
} added_particles;

static void add_if_near(const subdomain *local, const particle *item, added_particles *added) {
  int32_t cell[3];
  if (!grid_locate(&local->space.context.grid, item->reference, cell)) return;
  const uint32_t line = subdomain_map_find(&local->map, cell[MIDDLE], cell[SLOW]);
  if (line == NO_LINE) return;
  if (line < local->map.owned_lines) added->owned.items[added->owned.count++] = *item;
  if (line >= local->map.interior_lines) ++*(line < local->map.owned_lines ? &added->on_edge : &added->in_halo);
}

/* Appends this rank's particles of the layers that are due, and returns whether there are any such layers. */
static bool collect_due(const boundary_system *boundaries, size_t inlet, double time, added_particles *added) {
  const simulation_case *setup = boundaries->setup;
  const subdomain *local = boundaries->local;
  const zone_spec *spec = &setup->zones[inlet];
  const cell_grid *grid = &local->space.context.grid;
  const inflow_layer *layer = &boundaries->layers[inlet];
  const uint64_t first = boundaries->passed[inlet] / layer->count, end = layers_due(boundaries, inlet);
  if (first >= end) return false;
  const double speed = zone_inlet_speed(spec, time);
  added->owned.items =
      heap_resize(added->owned.items, added->owned.count + (end - first) * layer->count, sizeof(particle));
  for (uint64_t number = first; number < end; number++)
    for (const inflow_site *site = layer->sites; site < layer->sites + layer->count; site++) {
      const particle item = inflow_particle(setup, grid, spec, site, number, boundaries->travels[inlet], speed);
      add_if_near(local, &item, added);
    }
  return true;
}

spume_status boundaries_emit(boundary_system *boundaries, double time) {
  subdomain *local = boundaries->local;
  added_particles added = {0};
  bool is_due = false;
  for (size_t z = 0; z < boundaries->inlets; z++) is_due |= collect_due(boundaries, z, time, &added);
  if (!is_due) return SPUME_OK;
  memory_extents needs = subdomain_needs(local);
  needs.particles += added.owned.count + added.in_halo;
  needs.exchanged += MAX(added.on_edge, added.in_halo);
  const spume_status status = subdomain_reduce_status(local, subdomain_reserve(local, &needs));
  if (status == SPUME_OK) {
    subdomain_import(local, added.owned.items, added.owned.count);
    for (size_t z = 0; z < boundaries->inlets; z++)
      boundaries->passed[z] = layers_due(boundaries, z) * boundaries->layers[z].count;
  }
  free(added.owned.items);
  return status;
}

static uint64_t sum_passed(const boundary_system *boundaries, size_t first, size_t count) {
  uint64_t passed = 0;
  for (size_t z = first; z < first + count; z++) passed += boundaries->passed[z];
  return passed;
}

uint64_t boundaries_entered(const boundary_system *boundaries) { return sum_passed(boundaries, 0, boundaries->inlets); }

uint64_t boundaries_left(const boundary_system *boundaries) {
  return sum_passed(boundaries, boundaries->inlets, boundaries->outlets);
}
