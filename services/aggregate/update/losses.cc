#include "services/aggregate/update/losses.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>

#include "common/base/packed.h"
#include "joblog/job/day_record.h"
#include "services/aggregate/known/witness.h"
#include "services/aggregate/known/wording.h"

namespace daybook::aggregate {
namespace {

// Seconds of each resource, then jobs.
constexpr size_t kJobs = kResources.size();
using Measures = std::array<int64_t, kJobs + 1>;

Measures MeasuresOf(const v1::Day& day) {
  return {day.gpu_seconds(), day.cpu_seconds(), day.memory_mib_seconds(), day.jobs()};
}

// What leaves the accounts. An adopted day has only its totals.
Measures Lost(const v1::Day& before, const v1::Day& after) {
  absl::flat_hash_map<absl::string_view, Measures> changes;
  const auto add = [&](absl::string_view account, const Measures& measures, int64_t sign) {
    Measures& change = changes[account];
    for (size_t each = 0; each < measures.size(); ++each) change[each] += sign * measures[each];
  };
  for (const auto& [day, sign] : {std::pair(&before, 1), std::pair(&after, -1)}) {
    if (!before.has_usage()) {
      add("", MeasuresOf(*day), sign);
      continue;
    }
    const v1::PersonalUsage& rows = day->usage();
    const PackedColumn memory(rows.memory_mib_seconds());
    for (int row = 0; row < rows.person_size(); ++row) {
      add(rows.accounts(static_cast<int>(rows.account(row))),
          {rows.gpu_seconds(row), rows.cpu_seconds(row), memory[row], rows.jobs(row)}, sign);
    }
  }
  Measures lost{};
  for (const auto& [account, change] : changes) {
    for (size_t each = 0; each < lost.size(); ++each)
      lost[each] += std::max<int64_t>(change[each], 0);
  }
  return lost;
}

// The figures that lose more than 1%.
Losses::Figures MuchLost(const v1::Day& before, const v1::Day& after) {
  const Measures had = MeasuresOf(before);
  Losses::Figures much;
  if (had == Measures{}) return much;
  const Measures lost = Lost(before, after);
  const int64_t rounding = before.has_usage() ? 0 : kRoundingSeconds;
  for (size_t each = 0; each < kJobs; ++each) {
    much.hours = much.hours || lost[each] > had[each] / 100 + rounding;
  }
  much.jobs = lost[kJobs] > had[kJobs] / 100;
  return much;
}

std::string Changes(const v1::Day& before, const v1::Day& after) {
  std::vector<std::string> changes;
  bool less = after.jobs() < before.jobs();
  // A day that release 0.1.0 adopted has no count of its jobs here.
  if (before.has_usage() || before.jobs() > 0) {
    changes.push_back(absl::StrCat("jobs ", Grouped(static_cast<double>(before.jobs())), " -> ",
                                   Grouped(static_cast<double>(after.jobs()))));
  }
  for (const Resource resource : kResources) {
    const int64_t had = SecondsOf(before, resource);
    const int64_t has = SecondsOf(after, resource);
    if (had == 0) continue;
    less = less || has < had;
    changes.push_back(absl::StrCat(kResourceTerms[resource].hours, " ", HoursText(resource, had),
                                   " -> ",
                                   Knows(after, resource) ? HoursText(resource, has) : "unknown"));
  }
  if (!less) changes.emplace_back("but under other accounts");
  return absl::StrJoin(changes, ", ");
}

}  // namespace

Losses::Losses(const google::protobuf::RepeatedPtrField<v1::DayFloor>& floors) {
  for (const v1::DayFloor& floor : floors) floors_[floor.date()] = &floor;
}

bool Losses::FallsBelowFloor(const v1::Day& before, const v1::Day& after) const {
  const auto found = floors_.find(after.date());
  if (found == floors_.end()) return false;
  const v1::DayFloor& floor = *found->second;
  return after.gpu_seconds() < std::min(floor.gpu_seconds(), before.gpu_seconds()) ||
         after.cpu_seconds() < std::min(floor.cpu_seconds(), before.cpu_seconds()) ||
         after.jobs() < std::min(floor.jobs(), before.jobs());
}

void Losses::Compare(const v1::Day& before, const v1::Day& after, Figures firm) {
  const bool below = FallsBelowFloor(before, after);
  const Figures much = MuchLost(before, after);
  if (!below && !much.hours && !much.jobs) return;
  const bool serious = below || (firm.hours && much.hours) || (firm.jobs && much.jobs);
  (serious ? serious_ : expected_)[after.date()] =
      absl::StrCat(Changes(before, after), below ? "; less than is published under a name" : "");
}

std::string ListText(const DayLines& days) {
  constexpr int64_t kMostLines = 40;
  std::string text = Counted(std::ssize(days), "published day") + ":";
  int64_t listed = 0;
  for (const auto& [date, line] : days) {
    if (listed++ == kMostLines) {
      absl::StrAppend(&text, "\n  and ", Counted(std::ssize(days) - kMostLines, "more day"),
                      ", up to ", FormatDay(days.rbegin()->first));
      break;
    }
    absl::StrAppend(&text, "\n  ", FormatDay(date), "  ", line);
  }
  return text;
}

}  // namespace daybook::aggregate
