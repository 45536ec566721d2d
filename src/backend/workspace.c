#include "backend/workspace.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *buffer_address(const workspace *space, size_t index) {
  void *address;
  memcpy(&address, (const char *)&space->context.buffers + space->layout.buffers[index].member, sizeof address);
  return address;
}

static void release_buffers(workspace *space) {
  backend *device = space->device;
  for (size_t k = 0; k < space->layout.count && space->separates_buffers; k++)
    device->release(device, buffer_address(space, k));
  device->release(device, space->arena);
  space->arena = NULL;
  space->context.buffers = (device_buffers){0};
  space->layout.count = 0;
}

static bool take_buffers(workspace *space, const memory_extents *extents) {
  backend *device = space->device;
  space->layout = layout_make(extents);
  if (!space->separates_buffers) space->arena = device->allocate(device, space->layout.bytes);
  for (size_t k = 0; k < space->layout.count; k++) {
    const buffer_layout *buffer = &space->layout.buffers[k];
    void *address = space->arena ? (char *)space->arena + buffer->offset : NULL;
    if (space->separates_buffers) address = device->allocate(device, buffer->bytes);
    if (!address) {
      release_buffers(space);
      return false;
    }
    if (space->separates_buffers) device->fill(device, address, 0xff, buffer->bytes);
    memcpy((char *)&space->context.buffers + buffer->member, &address, sizeof address);
  }
  space->extents = *extents;
  space->context.is_sparse = extents->is_sparse;
  space->context.list_entries = space->limits.list_entries;

  space->bytes_allocated = space->layout.bytes;
  space->bytes_peak = MAX(space->bytes_peak, space->bytes_allocated);
  return true;
}

/* Memory can vanish between the query and the allocation, so each refusal is followed by a smaller request. */
static spume_status take_first_of(workspace *space, const memory_extents *choices, size_t count) {
  backend *device = space->device;
  uint64_t refused = UINT64_MAX;
  for (size_t k = 0; k < count; k++) {
    const uint64_t bytes = layout_make(&choices[k]).bytes;
    if (bytes < refused && take_buffers(space, &choices[k])) return SPUME_OK;
    refused = MIN(refused, bytes);
  }
  const uint64_t free_now = device->free_memory(device);
  TRY(device->wait(device, QUEUE_MAIN));
  return status_fail(SPUME_DOES_NOT_FIT,
                     "the device refused %s and now has %s free. Another process may have taken memory since it was "
                     "counted, or --max-device-particles or --device-memory promised too much. Free the device, raise "
                     "--safety-margin, or use more ranks.",
                     text_bytes(refused).text, text_bytes(free_now).text);
}

static spume_status take_staging(workspace *space) {
  backend *device = space->device;
  if (!space->staging) space->staging = device->allocate_staging(device, STAGING_PARTICLES * sizeof(particle));
  if (!space->counters) space->counters = device->allocate_staging(device, sizeof(device_counters));
  if (space->staging && space->counters) return SPUME_OK;
  TRY(device->wait(device, QUEUE_MAIN));
  return status_fail(SPUME_DOES_NOT_FIT, "the host has no memory left for transfers. Ask for more memory per task.");
}

spume_status workspace_allocate(workspace *space, const memory_extents *planned, const memory_extents *needs) {
  release_buffers(space);
  TRY(take_staging(space));
  space->free_before = space->device->free_memory(space->device);
  memory_extents choices[1 + MAX_GROWTH_CHOICES] = {*planned};
  return take_first_of(space, choices, 1 + growth_choices(needs, &space->limits, choices + 1));
}

static spume_status explain_full(const workspace *space, const memory_extents *needs) {
  const memory_limits *limits = &space->limits;
  const bool streams = needs->streams_lists || limits->may_stream;
  const char *streaming = streams ? "" : ", --neighbor-lists auto";
  if (needs->particles > limits->allocable[streams])
    return status_fail(SPUME_DOES_NOT_FIT,
                       "the flow has gathered %s particles, halo included, on a rank that can allocate %s. Use more "
                       "ranks%s, a smaller --safety-margin or a larger --max-device-particles.",
                       text_count(needs->particles).text, text_count(limits->allocable[streams]).text, streaming);
  return status_fail(SPUME_DOES_NOT_FIT,
                     "%s particles with their neighbour lists and halo buffers need more than the %s that the rank may "
                     "use. Use more ranks%s or a smaller --safety-margin.",
                     text_count(needs->particles).text, text_bytes(limits->budget).text, streaming);
}

/* On the CPU the saved state comes out of the rank's own budget, so the pages of the other buffers make way for it. */
static void discard_scratch(workspace *space) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  for (size_t k = 0; k < space->layout.count; k++) {
    const buffer_layout *buffer = &space->layout.buffers[k];
    if (buffer->is_state || buffer->bytes < 2 * page) continue;
    char *start = buffer_address(space, k);
    const size_t skipped = -(uintptr_t)start % page;
    madvise(start + skipped, (buffer->bytes - skipped) / page * page, MADV_DONTNEED);
  }
}

static spume_status save_state(workspace *space, void *saved[MAX_BUFFERS]) {
  if (space->device->is_host) discard_scratch(space);
  for (size_t k = 0; k < space->layout.count; k++) {
    const buffer_layout *buffer = &space->layout.buffers[k];
    if (!buffer->is_state || !buffer->bytes) continue;
    saved[k] = malloc(buffer->bytes);
    if (!saved[k])
      return status_fail(SPUME_DOES_NOT_FIT, "the host has no room to hold the particles while the rank grows. Ask for "
                                             "more memory per task, or use more ranks.");
    TRY(workspace_read(space, saved[k], buffer_address(space, k), buffer->bytes));
  }
  return SPUME_OK;
}

static spume_status resize(workspace *space, const memory_extents *choices, size_t count, void *saved[MAX_BUFFERS]) {
  const memory_extents old_extents = space->extents;
  const memory_layout old = space->layout;
  TRY(save_state(space, saved));
  release_buffers(space);
  const spume_status status = take_first_of(space, choices, count);
  if (status != SPUME_OK && !take_buffers(space, &old_extents)) return status;
  for (size_t k = 0; k < old.count; k++)
    if (saved[k])
      workspace_upload(space, buffer_address(space, k), saved[k],
                       MIN(old.buffers[k].bytes, space->layout.buffers[k].bytes));
  workspace_clear_counters(space);
  space->resizes++;
  return status;
}

bool workspace_holds(const workspace *space, const memory_extents *needs) {
  const memory_extents *has = &space->extents;
  return needs->particles <= has->particles && needs->exchanged <= has->exchanged &&
         needs->halo_walls <= has->halo_walls && (has->streams_lists || needs->list_rows <= has->list_rows) &&
         needs->lines <= has->lines && needs->sparse_cells <= has->sparse_cells &&
         needs->cells - needs->sparse_cells <= has->cells - has->sparse_cells && needs->sent_cells <= has->sent_cells &&
         needs->peers <= has->peers && needs->sensor_points <= has->sensor_points;
}

spume_status workspace_reserve(workspace *space, const memory_extents *needs) {
  if (workspace_holds(space, needs)) return SPUME_OK;
  memory_extents choices[MAX_GROWTH_CHOICES];
  const size_t count = growth_choices(needs, &space->limits, choices);
  if (count == 0) return explain_full(space, needs);
  void *saved[MAX_BUFFERS] = {0};
  const spume_status status = resize(space, choices, count, saved);
  for (size_t k = 0; k < MAX_BUFFERS; k++) free(saved[k]);
  return status;
}

void workspace_free(workspace *space) {
  release_buffers(space);
  space->device->release_staging(space->device, space->staging);
  space->device->release_staging(space->device, space->counters);
  space->staging = NULL;
  space->counters = NULL;
}

void workspace_run_on(workspace *space, queue_id queue, const kernel_call *call, uint32_t first, uint32_t end) {
  backend *device = space->device;
  const double start = space->times_kernels ? clock_seconds() : 0;
  device->run(device, queue, &space->context, call, first, end);
  if (!space->times_kernels) return;
  device->wait(device, queue);
  space->kernel_seconds[call->kernel] += clock_seconds() - start;
}

void workspace_run(workspace *space, const kernel_call *call, uint32_t first, uint32_t end) {
  workspace_run_on(space, QUEUE_MAIN, call, first, end);
}

void workspace_upload(workspace *space, void *to, const void *from, size_t bytes) {
  space->device->upload(space->device, QUEUE_MAIN, to, from, bytes);
}

void workspace_clear(workspace *space, void *to, size_t bytes) { space->device->fill(space->device, to, 0, bytes); }

void workspace_clear_counters(workspace *space) {
  workspace_clear(space, space->context.buffers.counters, sizeof(device_counters));
}

void workspace_scan(workspace *space, uint32_t *words, uint32_t count) {
  uint64_t *scratch = space->context.buffers.scan_scratch;
  space->device->scan(space->device, words, count, scratch, layout_scan_words(&space->extents) * sizeof *scratch);
}

void workspace_order(workspace *space, queue_id later, queue_id earlier) {
  if (later != earlier) space->device->order(space->device, later, earlier);
}

spume_status workspace_wait(workspace *space, queue_id queue) {
  space->waits++;
  return space->device->wait(space->device, queue);
}

spume_status workspace_read(workspace *space, void *to, const void *from, size_t bytes) {
  space->device->download(space->device, QUEUE_MAIN, to, from, bytes);
  const spume_status status = workspace_wait(space, QUEUE_MAIN);
  if (status != SPUME_OK) memset(to, 0, bytes);
  return status;
}

void workspace_download_counters(workspace *space, queue_id queue) {
  space->device->download(space->device, queue, space->counters, space->context.buffers.counters,
                          sizeof(device_counters));
}

spume_status workspace_wait_for_counters(workspace *space, queue_id queue) {
  const spume_status status = workspace_wait(space, queue);
  if (status != SPUME_OK) *space->counters = (device_counters){0};
  return status;
}

spume_status workspace_read_counters(workspace *space) {
  workspace_download_counters(space, QUEUE_MAIN);
  return workspace_wait_for_counters(space, QUEUE_MAIN);
}
