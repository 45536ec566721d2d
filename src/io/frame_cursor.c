#include "io/frame_cursor.h"

#include "base/portable.h"

#include <string.h>

uint64_t frame_cursor_count(const frame_cursor *cursor) {
  const frame_source *source = cursor->source;
  if (cursor->subset == SUBSET_ALL) return source->count;
  return cursor->subset == SUBSET_WALLS ? source->wall_count : source->count - source->wall_count;
}

/* Moves to the subset's next particle. If there is none, `next` ends equal to `held`. */
static spume_status seek(frame_cursor *cursor) {
  const frame_source *source = cursor->source;
  for (;; cursor->next++) {
    if (cursor->next == cursor->held) {
      cursor->next = 0;
      cursor->held = MIN(source->count - cursor->fetched, FRAME_CHUNK);
      if (cursor->held == 0) return SPUME_OK;
      TRY(source->read(source->context, cursor->fetched, cursor->held, &cursor->incoming));
      cursor->fetched += cursor->held;
    }
    const frame_subset kind = cursor->incoming.type[cursor->next] ? SUBSET_WALLS : SUBSET_FLUID;
    if (cursor->subset == SUBSET_ALL || cursor->subset == kind) return SPUME_OK;
  }
}

static spume_status fail_for_count(void) {
  return status_fail(SPUME_IO_FAILURE, "cannot write a frame: its walls were miscounted. This is a fault in Spume; "
                                       "keeping the walls in every frame avoids it.");
}

static void copy_particle(const frame_chunk *from, size_t index, frame_chunk *to, size_t place) {
  memcpy(to->position[place], from->position[index], sizeof *to->position);
  memcpy(to->velocity[place], from->velocity[index], sizeof *to->velocity);
  to->pressure[place] = from->pressure[index];
  to->density[place] = from->density[index];
  to->mass[place] = from->mass[index];
  to->type[place] = from->type[index];
  to->id[place] = from->id[index];
}

static void copy_added_fields(const frame_chunk *from, size_t index, frame_chunk *to, size_t place) {
  memcpy(to->vorticity[place], from->vorticity[index], sizeof *to->vorticity);
  memcpy(to->normal[place], from->normal[index], sizeof *to->normal);
  memcpy(to->acceleration[place], from->acceleration[index], sizeof *to->acceleration);
  to->surface[place] = from->surface[index];
  to->fluid[place] = from->fluid[index];
  to->rank[place] = from->rank[index];
  to->neighbors[place] = from->neighbors[index];
  to->density_rate[place] = from->density_rate[index];
}

spume_status frame_cursor_take(frame_cursor *cursor, size_t count, frame_chunk *piece) {
  for (size_t place = 0; place < count; place++) {
    TRY(seek(cursor));
    if (cursor->next == cursor->held) return fail_for_count();
    if (cursor->fields & ~FRAME_DEFAULTS) copy_added_fields(&cursor->incoming, cursor->next, piece, place);
    copy_particle(&cursor->incoming, cursor->next++, piece, place);
  }
  return SPUME_OK;
}

spume_status frame_cursor_finish(frame_cursor *cursor) {
  TRY(seek(cursor));
  return cursor->next == cursor->held ? SPUME_OK : fail_for_count();
}
