#include "services/ingest/storage/zfs.h"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"

namespace daybook::ingest {
namespace {

// An exbibyte is beyond any pool, and leaves room for sums.
constexpr int64_t kLargestPool = int64_t{1} << 60;

bool ParseBytes(absl::string_view text, int64_t& bytes) {
  return absl::SimpleAtoi(text, &bytes) && bytes >= 0 && bytes < kLargestPool;
}

// The chosen space inside `prefix`, which is empty or a dataset's name and a slash.
Space SpaceBelow(const Datasets& datasets, const std::set<std::string>& chosen,
                 const std::string& prefix) {
  std::set<std::string> children;
  for (const std::string& name : chosen) {
    if (absl::StartsWith(name, prefix)) {
      children.insert(name.substr(0, name.find('/', prefix.size())));
    }
  }
  Space sum;
  int64_t most_available = 0;
  for (const std::string& child : children) {
    const Space space =
        chosen.contains(child) ? datasets.at(child) : SpaceBelow(datasets, chosen, child + "/");
    sum.used = std::min(kLargestPool, sum.used + space.used);
    sum.available = std::min(kLargestPool, sum.available + space.available);
    most_available = std::max(most_available, space.available);
  }
  if (prefix.empty()) return sum;
  // Under quotas the children's free space adds up, until it reaches their parent's. A child with
  // a reservation can have more than its parent.
  const auto parent = datasets.find(prefix.substr(0, prefix.size() - 1));
  const int64_t shared = parent == datasets.end() ? 0 : parent->second.available;
  sum.available = std::min(sum.available, std::max(shared, most_available));
  return sum;
}

}  // namespace

absl::StatusOr<Datasets> ParseZfsList(absl::string_view text) {
  if (!text.empty() && text.back() != '\n') {
    return Failure("zfs's answer ends in mid-line; check the link to the host");
  }
  Datasets datasets;
  int64_t number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    const std::vector<absl::string_view> fields = absl::StrSplit(line, '\t');
    if (fields.size() >= 3 && fields[0].find_first_of("@#") != absl::string_view::npos) continue;
    Space space;
    if (fields.size() < 3 || !ParseBytes(fields[1], space.used) ||
        !ParseBytes(fields[2], space.available)) {
      return Failure("line ", number,
                     " of zfs's answer is not a name and two counts of bytes; check that "
                     "`zfs list -Hp` works there, and that the login prints nothing");
    }
    datasets[std::string(fields[0])] = space;
  }
  return datasets;
}

std::set<std::string> Pools(const Datasets& datasets) {
  std::set<std::string> pools;
  for (const auto& dataset : datasets) {
    if (!absl::StrContains(dataset.first, '/')) pools.insert(dataset.first);
  }
  return pools;
}

Space SpaceOf(const Datasets& datasets, const std::set<std::string>& chosen) {
  return SpaceBelow(datasets, chosen, "");
}

}  // namespace daybook::ingest
