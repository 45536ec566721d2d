/* Streams and events. Work runs as late as CUDA allows. */
#include "runtime.hpp"

#include <algorithm>

using namespace mock;

namespace {

template <class Handle> bool handle_is_live(const std::list<Handle> &handles, const Handle *handle) {
  return std::any_of(handles.begin(), handles.end(), [&](const Handle &each) { return &each == handle; }) &&
         !handle->released;
}

template <class Handle> cudaError_t handle_release(const std::list<Handle> &handles, Handle *handle) {
  if (!handle_is_live(handles, handle)) return cudaErrorInvalidResourceHandle;
  handle->released = true;
  return cudaSuccess;
}

/* Null if the handle is not one of the current device's. */
CUstream_st *stream_find(cudaStream_t stream) {
  Runtime &state = runtime();
  if (!stream) return &state.default_stream;
  return handle_is_live(state.streams, stream) && stream->device == state.device ? stream : nullptr;
}

Mark stream_end(CUstream_st &stream) { return {&stream, stream.finished + stream.pending.size()}; }

bool mark_is_reached(Mark mark) { return !mark.stream || mark.stream->finished >= mark.position; }

/* A mark only ever refers to earlier work, so the recursion ends. */
void mark_run(Mark mark) {
  while (!mark_is_reached(mark)) {
    const Operation &operation = mark.stream->pending.front();
    for (const Mark earlier : operation.after) mark_run(earlier);
    if (operation.work && !runtime().sticky_error) operation.work();
    mark.stream->pending.pop_front();
    mark.stream->finished++;
  }
}

cudaError_t mark_wait(Mark mark) {
  if (!mark_is_reached(mark)) {
    memory_expose(true);
    mark_run(mark);
    memory_expose(false);
  }
  return runtime().sticky_error;
}

cudaError_t mark_query(Mark mark) {
  if (mark_is_reached(mark)) return cudaSuccess;
  Operation &last = mark.stream->pending[mark.position - mark.stream->finished - 1];
  return std::exchange(last.queried, true) ? mark_wait(mark) : cudaErrorNotReady;
}

cudaError_t call_on_event(const char *name, cudaEvent_t event, const std::function<cudaError_t()> &body) {
  return call(name, Needs::context,
              [&] { return handle_is_live(runtime().events, event) ? body() : cudaErrorInvalidResourceHandle; });
}

} // namespace

/* The default stream and the blocking streams wait for each other. */
cudaError_t mock::stream_enqueue(cudaStream_t stream, std::function<void()> work, Mark after) {
  CUstream_st *target = stream_find(stream);
  if (!target) return cudaErrorInvalidResourceHandle;
  Operation operation{{after}, std::move(work)};
  if (target->blocking) operation.after.push_back(stream_end(runtime().default_stream));
  for (CUstream_st &other : runtime().streams) {
    if (!stream && other.blocking) operation.after.push_back(stream_end(other));
  }
  target->pending.push_back(std::move(operation));
  return cudaSuccess;
}

cudaError_t mock::stream_finish(cudaStream_t stream) {
  const cudaError_t error = stream_enqueue(stream, nullptr);
  return error ? error : mark_wait(stream_end(*stream_find(stream)));
}

cudaError_t mock::device_finish() {
  /* The newest stream goes first, as work that forgot to wait is most often on a later one. */
  std::list<CUstream_st> &streams = runtime().streams;
  std::for_each(streams.rbegin(), streams.rend(), [](CUstream_st &stream) { mark_wait(stream_end(stream)); });
  return mark_wait(stream_end(runtime().default_stream));
}

cudaError_t cudaDeviceSynchronize() { return call(__func__, Needs::context, device_finish); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int /*priority*/) {
  return call(__func__, Needs::context, [&] {
    if (flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    *stream = &runtime().streams.emplace_back();
    (*stream)->device = runtime().device;
    (*stream)->blocking = flags == cudaStreamDefault;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call_release(__func__, [&] { return handle_release(runtime().streams, stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, Needs::context, [&] { return stream_finish(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(__func__, Needs::context, [&] {
    CUstream_st *found = stream_find(stream);
    return found ? mark_query(stream_end(*found)) : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call_on_event(__func__, event,
                       [&] { return flags ? cudaErrorInvalidValue : stream_enqueue(stream, nullptr, event->mark); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return call(__func__, Needs::context, [&] {
    if (flags > (cudaEventBlockingSync | cudaEventDisableTiming)) return cudaErrorInvalidValue;
    *event = &runtime().events.emplace_back();
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call_release(__func__, [&] { return handle_release(runtime().events, event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call_on_event(__func__, event, [&] {
    const cudaError_t error = stream_enqueue(stream, nullptr);
    if (!error) event->mark = stream_end(*stream_find(stream));
    return error;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call_on_event(__func__, event, [&] { return mark_query(event->mark); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call_on_event(__func__, event, [&] { return mark_wait(event->mark); });
}
