// The demo's made-up cluster: its hardware, its outages and its groups.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/base/calendar.h"
#include "common/config/config.h"

namespace daybook::cli::demo {

inline constexpr char kZone[] = "America/Chicago";
inline constexpr int kGpusPerNode = 8;

// The nodes of one GPU model.
struct Pool {
  const char* model;
  int nodes;
  double busy_watts;
};
// The last pool is the new hardware.
inline constexpr std::array<Pool, 3> kPools = {
    {{"a40", 6, 255}, {"a100", 6, 320}, {"h100", 4, 560}}};

struct Outage {
  size_t pool;
  int nodes;
  Instant from;
  Instant to;
};

struct Lab {
  const char* account;
  // Null for a group that has not agreed to be named.
  const char* name;
  const char* department;
  const char* division;
  const char* type;
  int people;
};
const std::vector<Lab>& Labs();

struct Scenario {
  // Twelve whole months, and the days of `now`'s month before it.
  Scenario(const Calendar& calendar, Instant now);

  int InstalledGpus(size_t pool, Date date) const;
  int DownGpus(size_t pool, Instant instant) const;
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
