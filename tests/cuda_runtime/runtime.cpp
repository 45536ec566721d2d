/* What every call goes through: counting, injected failures, errors, and the report at exit. */
#include "runtime.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <jansson.h>

namespace mock {
namespace {

struct ErrorRow {
  const char *name, *text;
  bool sticky;
};

ErrorRow error_find(cudaError_t error) {
#define ERROR_CASE(name, number, sticky, text)                                                                         \
  case name: return {#name, text, sticky};
  switch (error) { MOCK_CUDA_ERRORS(ERROR_CASE) }
  return {"unrecognized error code", "unrecognized error code", false};
}

cudaError_t call_admit(const char *name, Needs needs, cudaError_t injected) {
  Runtime &state = runtime();
  const bool is_poll = std::strcmp(name, "cudaEventQuery") == 0;
  const Failure &failure = is_poll ? state.settings.poll : state.settings.call;
  if (state.trace.is_open() && !is_poll) state.trace << name << '\n';
  if (++(is_poll ? state.polls : state.calls) == failure.number) {
    const cudaError_t error = failure.error ? failure.error : injected;
    state.failed_call = name;
    if (error_find(error).sticky) state.sticky_error = error;
    return error;
  }
  if (needs == Needs::nothing) return cudaSuccess;
  if (state.settings.devices < 0) return cudaErrorInsufficientDriver;
  if (state.devices.empty()) return cudaErrorNoDevice;
  return needs == Needs::context ? context_create() : cudaSuccess;
}

template <class Handle> json_int_t leaks_count(const std::list<Handle> &handles) {
  return std::count_if(handles.begin(), handles.end(), [](const Handle &handle) { return !handle.released; });
}

} // namespace

Runtime::Runtime() : settings(settings_read()), devices(settings.visible.size()) {
  if (!settings.trace.empty()) trace.open(settings.trace + "." + std::to_string(settings.rank));
}

Runtime::~Runtime() {
  if (settings.report.empty()) return;
  const std::string path = settings.report + "." + std::to_string(settings.rank);
  json_t *report =
      json_pack("{sI sI sI ss? sI sI sI sI sI}", "calls", calls, "polls", polls, "launches", launches, "failed_call",
                failed_call, "peak_device_bytes", static_cast<json_int_t>(peak_device_bytes), "device_sends",
                device_sends, "leaked_allocations", static_cast<json_int_t>(allocations.size()), "leaked_streams",
                leaks_count(streams), "leaked_events", leaks_count(events));
  if (json_dump_file(report, path.c_str(), JSON_INDENT(2)) != 0) misuse_abort("cannot write " + path);
  json_decref(report);
}

Runtime &runtime() {
  static Runtime state;
  return state;
}

void misuse_abort(const std::string &message) {
  std::fprintf(stderr, "mock CUDA: %s\n", message.c_str());
  std::abort();
}

cudaError_t call(const char *name, Needs needs, const std::function<cudaError_t()> &body, cudaError_t injected) {
  cudaError_t error = call_admit(name, needs, injected);
  if (!error) error = body();
  if (error && error != cudaErrorNotReady) runtime().last_error = error;
  return error;
}

cudaError_t call_release(const char *name, const std::function<cudaError_t()> &release) {
  const cudaError_t released = release();
  return call(name, Needs::context, [&] { return released; });
}

} // namespace mock

cudaError_t cudaGetLastError() {
  mock::Runtime &state = mock::runtime();
  return state.sticky_error ? state.sticky_error : std::exchange(state.last_error, cudaSuccess);
}

const char *cudaGetErrorName(cudaError_t error) { return mock::error_find(error).name; }

const char *cudaGetErrorString(cudaError_t error) { return mock::error_find(error).text; }
