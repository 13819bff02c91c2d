// The demo's made-up cluster: its hardware, its outages and its configuration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/base/calendar.h"
#include "common/config/config.h"
#include "joblog/job/resource.h"

namespace daybook::cli::demo {

inline constexpr char kZone[] = "America/Chicago";

// Nodes of one kind, with a queue of their own.
struct NodePool {
  // Jobs ask for GPUs where there are any, and otherwise for cores. These are the pool's slots.
  int64_t slots_per_node() const { return node[model ? Resource::kGpu : Resource::kCpu]; }

  const char* partition;
  // Null without GPUs.
  const char* model;
  int nodes;
  // Cards, cores and MiB.
  ByResource<int64_t> node;
  double busy_watts = 0;
};
// The last pool is the new hardware.
inline constexpr std::array<NodePool, 5> kPools = {{
    {"compute", nullptr, 40, {{0, 64, 256'000}}},
    {"bigmem", nullptr, 3, {{0, 64, 1'536'000}}},
    {"gpu", "a40", 2, {{8, 48, 512'000}}, 255},
    {"gpu", "a100", 3, {{8, 48, 768'000}}, 320},
    {"gpu", "h100", 2, {{8, 48, 1'024'000}}, 560},
}};
inline constexpr size_t kCoursePool = 2;

struct Outage {
  size_t pool;
  int nodes;
  Instant from;
  Instant to;
};

struct Scenario {
  // Two whole years of months, so that one can be compared with the other, and the days of `now`'s
  // month before it.
  Scenario(const Calendar& calendar, Instant now);

  int InstalledNodes(size_t pool, Date date) const;
  int64_t Installed(Resource resource, Date date) const;
  int DownNodes(size_t pool, Instant instant) const;
  ConfigTexts Configuration() const;

  Calendar calendar;
  Instant now;
  Date today;
  Date first;
  // The day that the new hardware arrives.
  Date expansion;
  std::vector<Outage> outages;
};

}  // namespace daybook::cli::demo
