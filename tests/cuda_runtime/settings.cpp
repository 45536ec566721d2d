/* Reads the environment variables that cuda_runtime.h lists. */
#include "runtime.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>

namespace mock {
namespace {

std::string text_read(const char *name) {
  const char *text = std::getenv(name);
  return text ? text : "";
}

template <class T> T number_parse(const char *name, const std::string &text, T fallback) {
  if (text.empty()) return fallback;
  T value{};
  const char *end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end)
    misuse_abort(std::string(name) + " is not a whole number: " + text);
  return value;
}

template <class T> T number_read(const char *name, T fallback) { return number_parse(name, text_read(name), fallback); }

Failure failure_read(const char *name) {
  std::istringstream text(text_read(name));
  std::string number, error;
  std::getline(text, number, ':');
  std::getline(text, error);
  return {number_parse(name, number, 0LL), static_cast<cudaError_t>(number_parse(name, error, 0))};
}

bool device_is_named(PhysicalDevice physical, const std::string &name) {
  std::string uuid = physical.instance ? "MIG-" : "GPU-";
  for (const unsigned char byte : device_uuid(physical).bytes) {
    if (uuid.size() == 12 || uuid.size() == 17 || uuid.size() == 22 || uuid.size() == 27) uuid += '-';
    uuid += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  return name == std::to_string(physical.card) || (name.size() > 4 && uuid.compare(0, name.size(), name) == 0);
}

/* As in CUDA, the list ends at the first entry that names no device. */
std::vector<PhysicalDevice> visible_read(int devices, int instances) {
  std::vector<PhysicalDevice> all, visible;
  for (int card = 0; card < devices; card++)
    for (int instance = instances > 0; instance <= instances; instance++) all.push_back({card, instance});
  const char *list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list) return all;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    const auto found = std::find_if(all.begin(), all.end(), [&](auto each) { return device_is_named(each, name); });
    if (found == all.end()) break;
    visible.push_back(*found);
    all.erase(found);
  }
  return visible;
}

} // namespace

AwareMpi aware_mpi_read() {
  const std::map<std::string, AwareMpi> modes = {{"", AwareMpi::no},
                                                 {"1", AwareMpi::yes},
                                                 {"silent", AwareMpi::silent},
                                                 {"corrupting", AwareMpi::corrupting},
                                                 {"crashing", AwareMpi::crashing},
                                                 {"stuck", AwareMpi::stuck}};
  const std::string name = text_read("MOCK_CUDA_AWARE_MPI");
  if (!modes.count(name)) misuse_abort("MOCK_CUDA_AWARE_MPI has no mode " + name);
  return modes.at(name);
}

Settings settings_read() {
  Settings settings{};
  settings.rank = number_read("OMPI_COMM_WORLD_RANK", number_read("PMI_RANK", 0));
  settings.devices = 1;
  if (number_read("MOCK_CUDA_RANK", settings.rank) == settings.rank) {
    settings.devices = number_read("MOCK_CUDA_DEVICES", 1);
    settings.vanish = number_read("MOCK_CUDA_VANISH", size_t{0});
    settings.call = failure_read("MOCK_CUDA_FAIL");
    settings.poll = failure_read("MOCK_CUDA_FAIL_POLL");
    settings.kernel = failure_read("MOCK_CUDA_FAIL_KERNEL");
  }
  const int instances = number_read("MOCK_CUDA_MIG", 0);
  settings.visible = visible_read(settings.devices, instances);
  if (instances && settings.visible.size() > 1) settings.visible.resize(1);
  settings.multiprocessors = number_read("MOCK_CUDA_MULTIPROCESSORS", 4);
  settings.memory = number_read("MOCK_CUDA_MEMORY", size_t{4} << 30);
  settings.watchdog = number_read("MOCK_CUDA_WATCHDOG", 0) != 0;
  settings.capability = number_read("MOCK_CUDA_CAPABILITY", 90);
  settings.built_for = number_read("MOCK_CUDA_BUILT_FOR", settings.capability);
  settings.report = text_read("MOCK_CUDA_REPORT");
  settings.trace = text_read("MOCK_CUDA_TRACE");
  return settings;
}

} // namespace mock
