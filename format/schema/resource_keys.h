// Where a day, a month or a year has each resource's figures. GPUs came first, and have short keys.
#pragma once

#include <string>

#include "joblog/job/resource.h"

namespace daybook {

// Dotted paths.
struct ResourceKeys {
  std::string allocated;
  std::string capacity;
  std::string utilization;
  std::string reconciliation;
  std::string by_partition;
  std::string by_qos;
  std::string hourly;
  std::string week;
};

inline const ResourceKeys& KeysOf(Resource resource) {
  static const ByResource<ResourceKeys> kKeys = {{{
      {"gpu_hours.allocated", "gpu_hours", "utilization", "reconciliation",
       "gpu_hours_by_partition", "gpu_hours_by_qos", "hourly_gpu_hours", "gpu_week_percent"},
      {"cpu_hours_allocated", "cpu_hours_capacity", "cpu_utilization", "cpu_reconciliation",
       "cpu_hours_by_partition", "cpu_hours_by_qos", "hourly_cpu_hours", "cpu_week_percent"},
      {"memory_gib_hours_allocated", "memory_gib_hours_capacity", "memory_utilization",
       "memory_reconciliation", "memory_gib_hours_by_partition", "memory_gib_hours_by_qos",
       "hourly_memory_gib_hours", "memory_week_percent"},
  }}};
  return kKeys[resource];
}

}  // namespace daybook
