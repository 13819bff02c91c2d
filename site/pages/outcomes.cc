#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "joblog/job/job.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

bool HasEnded(absl::string_view state) {
  const auto* name = std::find(kJobStateNames.begin() + 1, kJobStateNames.end(), state);
  return name != kJobStateNames.end() &&
         IsFinal(static_cast<JobState>(name - kJobStateNames.begin()));
}

Value EndedJobs(const Json& rollup) {
  Value ended;
  for (const auto& [state, jobs] : rollup.Members("jobs.by_state")) {
    if (HasEnded(state)) ended = Plus(ended, jobs.Number());
  }
  return ended;
}

std::string StateName(const std::string& state) {
  static const std::map<std::string, std::string> names = {
      {"TIMEOUT", "Reached its time limit"}, {"NODE_FAIL", "Node failed"},
      {"BOOT_FAIL", "Node did not boot"},    {"DEADLINE", "Missed its deadline"},
      {"RUNNING", "Still running"},          {"OTHER", "Not known"}};
  if (const auto name = names.find(state); name != names.end()) return name->second;
  return Capitalized(absl::StrReplaceAll(absl::AsciiStrToLower(state), {{"_", " "}}));
}

}  // namespace

Value SuccessRate(const Json& rollup) {
  return Unrounded(rollup.Number("jobs.success_rate"),
                   Share(rollup.Number("jobs.by_state.COMPLETED"), EndedJobs(rollup)));
}

Table OutcomeTable(const Published& data, const PagePeriod& period) {
  const Json rollup = data.Rollup(period);
  Table table{.title = "How did jobs end?",
              .subtitle = "Jobs by their last state",
              .columns = {"Outcome", "Jobs", "Share of ended"},
              .note = ThinDaysNote(data, period),
              .half = true};
  for (const auto& [state, jobs] : rollup.Members("jobs.by_state")) {
    table.cells.push_back(
        {{StateName(state)},
         Bar(jobs.Number()),
         ShareCell(HasEnded(state) ? jobs.Number() : std::nullopt, EndedJobs(rollup))});
  }
  std::ranges::stable_sort(table.cells, std::greater(),
                           [](const Cells& row) { return row[1].exact; });
  return table;
}

}  // namespace daybook::site
