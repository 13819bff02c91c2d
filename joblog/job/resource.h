// What a cluster hands out. Code loops over kResources, and has no path of its own for any one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <absl/strings/string_view.h>

#include "common/base/enums.h"

namespace daybook {

// The numbers are stored and sent, as v1::Resource: add at the end only.
enum class Resource : uint8_t { kGpu, kCpu, kMemory };
inline constexpr FirstValues<Resource, 3> kResources;
template <typename Value>
using ByResource = OneEach<Resource, kResources.size(), Value>;

struct ResourceTerms {
  absl::string_view tres;   // Slurm's name.
  absl::string_view noun;   // In a sentence.
  absl::string_view hours;  // The published unit, in a sentence.
  absl::string_view key;    // The same, in JSON and CSV.
  // Usage is counted in seconds of a card, a core or a MiB. This many make one published hour.
  int64_t seconds_per_hour;
};
inline constexpr ByResource<ResourceTerms> kResourceTerms = {{{
    {"gres/gpu", "GPUs", "GPU-hours", "gpu_hours", 3600},
    {"cpu", "CPUs", "CPU-hours", "cpu_hours", 3600},
    {"mem", "memory", "GiB-hours of memory", "memory_gib_hours", int64_t{3600} * 1024},
}}};

// The lower edges of the size classes by cores. They are stored by position.
inline constexpr std::array<int32_t, 7> kCoreEdges = {1, 2, 5, 17, 65, 257, 1025};
inline constexpr std::array<absl::string_view, 7> kCoreSizeNames = {
    "1", "2-4", "5-16", "17-64", "65-256", "257-1024", "1025+"};

// The seconds of `resource` in a message that has a field for each, such as a day or a label.
template <typename Usage>
int64_t SecondsOf(const Usage& usage, Resource resource) {
  return ByResource<int64_t>{
      {usage.gpu_seconds(), usage.cpu_seconds(), usage.memory_mib_seconds()}}[resource];
}

}  // namespace daybook
