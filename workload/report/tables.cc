#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "common/base/text.h"
#include "workload/report/findings.h"

namespace daybook::workload {
namespace {

std::string Cell(page::Value value, page::Unit unit = page::Unit::kNumber) {
  return value ? page::Format(value, unit) : "-";
}

std::string CountCell(std::optional<int64_t> count) {
  return count ? Grouped(static_cast<double>(*count)) : "-";
}

std::string ShareCell(int64_t part, int64_t whole) {
  if (whole == 0) return "-";
  return Cell(static_cast<double>(part) / static_cast<double>(whole), page::Unit::kPercent);
}

std::vector<std::string> RequestRow(std::string label, const JobSums& usage, int64_t all_jobs) {
  page::Value mean = usage.MeanRequestedHours();
  if (mean) *mean *= kSecondsPerHour;
  return {std::move(label),
          CountCell(usage.jobs),
          ShareCell(usage.jobs, all_jobs),
          Cell(usage.RequestedHours()),
          Cell(usage.UsedHours()),
          Cell(usage.RequestUsedShare(), page::Unit::kPercent),
          Cell(mean, page::Unit::kSeconds)};
}

std::vector<std::string> WaitRow(std::string label, const Spread& wait) {
  std::vector<std::string> row = {std::move(label), CountCell(wait.samples)};
  for (const page::Value& seconds : {wait.mean, wait.p50, wait.p90, wait.p99}) {
    row.push_back(Cell(seconds, page::Unit::kSeconds));
  }
  return row;
}

}  // namespace

std::string SizeHeading(const Study& study) {
  if (study.unit == SizeUnit::kNodes) return "Nodes";
  return study.unit == SizeUnit::kProcessors ? "Processors" : "GPUs";
}

std::string BinLabel(const SizeBin& bin) {
  if (!bin.to) return CountCell(bin.from) + "+";
  return *bin.to == bin.from ? CountCell(bin.from) : CountCell(bin.from) + "-" + CountCell(*bin.to);
}

std::string DayLabel(const Study& study, Instant instant) {
  const Date date = study.calendar.DateOf(instant);
  return study.has_dates ? FormatDate(date) : absl::StrCat("day ", DayNumber(date) + 1);
}

bool HasOutcomes(const Study& study) {
  return study.outcomes[static_cast<size_t>(JobState::kOther)] < study.total.jobs;
}

std::string WorkloadHeadline(const WorkloadFindings& findings) {
  const Study& study = findings.study;
  std::string text = Counted(study.total.jobs, "job");
  if (study.people) {
    absl::StrAppend(&text, " of ", CountCell(study.people),
                    study.people == 1 ? " person" : " people");
  }
  if (study.first_submit && study.last_submit) {
    absl::StrAppend(&text, ", submitted from ", DayLabel(study, *study.first_submit), " to ",
                    DayLabel(study, *study.last_submit), " (",
                    study.has_dates ? study.calendar.name() : "the log has no dates", ")");
  }
  return text + ".";
}

std::string SparseEndsSentence(const Study& study) {
  if (!study.sparse_ends) return "";
  const SparseEnds& ends = *study.sparse_ends;
  const std::string why =
      "The log holds only finished jobs, so it lacks those that crossed its ends";
  if (ends.steady_from == ends.steady_until) {
    return why + ". It is hardly longer than its longest jobs, so all of it may be sparse.";
  }
  return absl::StrCat(why, ". Load and arrivals may be too low before ",
                      DayLabel(study, ends.steady_from), " (", Counted(ends.jobs_before, "job"),
                      ") and after ", DayLabel(study, ends.steady_until), " (",
                      Counted(ends.jobs_after, "job"), ").");
}

std::string UnbinnedSentence(const Study& study) {
  if (study.jobs_without_size == 0 && study.jobs_below_bins == 0) return "";
  return absl::StrCat("In no bin, but in the totals: ", Counted(study.jobs_without_size, "job"),
                      " of unknown size, and ", CountCell(study.jobs_below_bins),
                      " below the first edge.");
}

page::Table AccountTable(const WorkloadFindings& findings) {
  const Study& study = findings.study;
  page::Table table{.title = "What was read", .columns = {"Step", "Count"}};
  const auto add = [&table](std::string step, int64_t count, bool always) {
    if (always || count > 0) table.rows.push_back({std::move(step), CountCell(count)});
  };
  const LogSummary& log = findings.log;
  add(absl::StrCat("Records read (", LogFormatName(log.format), ")"), log.records, true);
  add("Unreadable, skipped", log.bad_rows, false);
  add("Steps, parts and other events", log.records - log.bad_rows - log.rows, false);
  add("Repeated rows", study.repeated_rows, false);
  add("Further rows of requeued jobs", study.continuing_rows, false);
  add("Jobs found", study.jobs_found, true);
  for (const FilterCount& filter : study.filters) {
    add(absl::StrCat("Dropped by ", filter.name), filter.dropped, true);
  }
  if (!study.filters.empty()) add("Jobs studied", study.total.jobs, true);
  if (!log.columns.empty())
    table.note = "Columns: " + absl::StrReplaceAll(log.columns, {{",", ", "}});
  return table;
}

page::Table RequestTable(const Study& study) {
  page::Table table{.title = "Request and use, by size",
                    .columns = {SizeHeading(study), "Jobs", "Share", "Requested h", "Used h",
                                "Request used", "Mean request"},
                    .note = UnbinnedSentence(study)};
  const bool limits = !study.bins.empty() && study.bins.front().limit_seconds;
  const bool energy = study.total.with_energy > 0;
  if (limits) table.columns.insert(table.columns.end(), {"Limit", "Jobs over it"});
  if (energy) table.columns.emplace_back("kWh");
  std::optional<int64_t> all_over;
  for (const SizeBin& bin : study.bins) {
    auto& row = table.rows.emplace_back(RequestRow(BinLabel(bin), bin.usage, study.total.jobs));
    if (bin.jobs_over_limit) all_over = all_over.value_or(0) + *bin.jobs_over_limit;
    if (limits) row.push_back(Cell(bin.limit_seconds, page::Unit::kSeconds));
    if (limits) row.push_back(CountCell(bin.jobs_over_limit));
    if (energy) row.push_back(Cell(bin.usage.EnergyKwh()));
  }
  auto& all = table.rows.emplace_back(RequestRow("All", study.total, study.total.jobs));
  if (limits) all.insert(all.end(), {"-", CountCell(all_over)});
  if (energy) all.push_back(Cell(study.total.EnergyKwh()));
  return table;
}

page::Table EfficiencyTable(const Study& study) {
  page::Table table{
      .title = "Efficiency, by size",
      .columns = {SizeHeading(study), "CPU time used", "Jobs measured", "Memory used",
                  "Jobs measured"},
      .note =
          "CPU time used of that allocated, and peak memory of that requested. Longer and "
          "larger jobs weigh more."};
  if (study.total.cpu.jobs == 0 && study.total.memory.jobs == 0) return table;
  const auto add = [&table](std::string label, const JobSums& usage) {
    table.rows.push_back(
        {std::move(label), Cell(usage.cpu.Share(), page::Unit::kPercent), CountCell(usage.cpu.jobs),
         Cell(usage.memory.Share(), page::Unit::kPercent), CountCell(usage.memory.jobs)});
  };
  for (const SizeBin& bin : study.bins) add(BinLabel(bin), bin.usage);
  add("All", study.total);
  return table;
}

page::Table BinWaitTable(const Study& study) {
  page::Table table{
      .title = "Wait, by size",
      .columns = {SizeHeading(study), "Started", "Mean", "Median", "p90", "p99", "Mean slowdown"}};
  for (const SizeBin& bin : study.bins) {
    table.rows.emplace_back(WaitRow(BinLabel(bin), bin.wait))
        .push_back(Cell(bin.usage.MeanSlowdown()));
  }
  table.rows.emplace_back(WaitRow("All", study.wait)).push_back(Cell(study.slowdown.mean));
  if (study.slowdown.samples > 0) {
    table.note =
        absl::StrCat("Slowdown is (wait + run) / run, with runs under 10 s taken as 10 s. ",
                     "Median ", Cell(study.slowdown.p50), ", p90 ", Cell(study.slowdown.p90),
                     ", p99 ", Cell(study.slowdown.p99), ".");
  }
  return table;
}

page::Table QueueWaitTable(const Study& study, size_t most_rows) {
  page::Table table{.title = "Wait, by queue",
                    .columns = {"Queue", "Started", "Mean", "Median", "p90", "p99"}};
  for (const QueueFigures& queue : study.queues) {
    if (table.rows.size() == most_rows) {
      table.note = absl::StrCat("The ", most_rows, " busiest of ", study.queues.size(),
                                " queues; --json has all.");
      break;
    }
    table.rows.push_back(WaitRow(queue.name.empty() ? "(none)" : queue.name, queue.wait));
  }
  return table;
}

page::Table OutcomeTable(const Study& study) {
  page::Table table{.title = "Outcomes", .columns = {"State", "Jobs", "Share"}};
  if (!HasOutcomes(study)) return table;
  std::vector<size_t> states;
  for (size_t state = 0; state < study.outcomes.size(); ++state) {
    if (study.outcomes[state] > 0) states.push_back(state);
  }
  std::stable_sort(states.begin(), states.end(),
                   [&study](size_t a, size_t b) { return study.outcomes[a] > study.outcomes[b]; });
  for (const size_t state : states) {
    const int64_t jobs = study.outcomes[state];
    table.rows.push_back(
        {std::string(kJobStateNames[state]), CountCell(jobs), ShareCell(jobs, study.total.jobs)});
    table.bars.emplace_back(static_cast<double>(jobs));
  }
  return table;
}

page::Table CheckTable(const Study& study) {
  page::Table table{.title = "Checks, on all jobs found",
                    .columns = {"Check", "Checked", "Found", "Of those, completed"},
                    .note = "A dash means that the log lacks the fields."};
  for (const LogCheck& check : study.checks) {
    const bool made = check.checked > 0;
    table.rows.push_back({std::string(check.meaning), made ? CountCell(check.checked) : "-",
                          made ? CountCell(check.found) : "-", CountCell(check.completed)});
  }
  return table;
}

}  // namespace daybook::workload
