// One resource's part of a v1::Day. These are templates so that joblog/ needs no generated code.
#pragma once

#include <algorithm>
#include <cstdint>

#include "joblog/job/resource.h"

namespace daybook {

// False where the log could not tell, or the day was stored without the resource.
template <typename Day>
bool Knows(const Day& day, Resource resource) {
  return ByResource<bool>{
      {!day.gpus_unknown(), day.has_cpu_seconds(), day.has_memory_mib_seconds()}}[resource];
}

// Seconds by local clock hour: 24 entries, or none.
template <typename Day>
const auto& HourlyOf(const Day& day, Resource resource) {
  return *ByResource<decltype(&day.hourly_gpu_seconds())>{
      {&day.hourly_gpu_seconds(), &day.hourly_cpu_seconds(),
       &day.hourly_memory_mib_seconds()}}[resource];
}

// Our figure in the units of sreport's Allocated.
template <typename Day>
int64_t SlurmSecondsOf(const Day& day, Resource resource) {
  const bool in_parts = resource == Resource::kGpu && day.has_gpu_unit_seconds();
  return in_parts ? day.gpu_unit_seconds() : SecondsOf(day, resource);
}

// Null if sreport gave no row.
template <typename Day>
const auto* SreportOf(const Day& day, Resource resource) {
  const auto found = std::find_if(day.sreport().begin(), day.sreport().end(), [&](const auto& row) {
    return static_cast<Resource>(row.resource()) == resource;
  });
  return found != day.sreport().end() ? &*found : nullptr;
}

}  // namespace daybook
