// The output of `zfs list -Hp`, and the space that a set of datasets stands for.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include <absl/status/statusor.h>

namespace daybook::ingest {

// In bytes. `used` includes the datasets inside; `available` is shared with the rest of the pool.
struct Space {
  int64_t used = 0;
  int64_t available = 0;
};

// By name. Names can be those of people, so none may reach a message.
using Datasets = std::map<std::string, Space>;

// Rows that begin with name, used and available, separated by tabs. A listing with any other row,
// or cut off in mid-line, is an error.
absl::StatusOr<Datasets> ParseZfsList(absl::string_view text);

// The names of the pools.
std::set<std::string> Pools(const Datasets& datasets);

// The space of the `chosen` datasets together, with one inside another counted once, and the free
// space that they share counted once. Each is in `datasets`.
Space SpaceOf(const Datasets& datasets, const std::set<std::string>& chosen);

}  // namespace daybook::ingest
