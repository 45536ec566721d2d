#include "particles/particle_source.h"

#include "base/heap.h"

bool particle_batch_next(particle_batch *batch) {
  batch->first += batch->count;
  batch->count = MIN(batch->source.count - batch->first, STAGING_PARTICLES);
  if (batch->count == 0) return false;
  batch->status = batch->source.read(batch->source.context, batch->first, batch->count, &batch->items);
  return batch->status == SPUME_OK;
}

static spume_status point_into_array(void *context, uint64_t first, size_t count, const particle **batch) {
  (void)count;
  *batch = ((const particle_array *)context)->items + first;
  return SPUME_OK;
}

particle_source particle_array_source(particle_array *array) {
  return (particle_source){array->count, point_into_array, array};
}

spume_status particle_array_read(const particle_source *source, particle_array *array) {
  *array = (particle_array){heap_resize(NULL, source->count, sizeof(particle)), source->count};
  particle_batch batch = {.source = *source};
  while (particle_batch_next(&batch)) memcpy(array->items + batch.first, batch.items, batch.count * sizeof(particle));
  return batch.status;
}
