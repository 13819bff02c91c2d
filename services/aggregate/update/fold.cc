#include "services/aggregate/update/fold.h"

#include <algorithm>
#include <utility>

#include "common/base/status.h"
#include "joblog/job/day_record.h"
#include "services/aggregate/days/readings.h"
#include "services/aggregate/days/sweep.h"
#include "services/aggregate/known/open_runs.h"
#include "services/aggregate/rows/join.h"
#include "services/aggregate/update/retention.h"

namespace daybook::aggregate {
namespace {

// Rows of one job lie up to a day apart, and a day can have 25 hours.
constexpr int32_t kMarginDays = 2;

// The time in which stored rows could be forms of the answer's, or parts of the same jobs.
Interval TimeAround(const RowTable& table, Interval time, Instant now) {
  time.begin = std::min(time.begin, table.first_time);
  time.end = std::max({time.end, table.last_time, table.had_open_run ? now : 0});
  return {time.begin - kMarginDays * kSecondsPerDay, time.end + kMarginDays * kSecondsPerDay};
}

// The days of the window, of the rows and of all that is unsealed, with room around them.
DayRange DaysAround(const RowTable& table, DayRange window, const DayIndex& days,
                    const Settings& settings) {
  const Instant first = std::min(settings.charging.now, table.first_time);
  DayRange range{std::min(window.since, settings.DateOf(first)), settings.today + 1};
  const auto unsealed =
      std::find_if(days.begin(), days.end(), [](const auto& day) { return !day.second.sealed; });
  if (unsealed != days.end()) range.since = std::min(range.since, unsealed->first);
  return {range.since - kMarginDays, range.until + kMarginDays};
}

// The parts of a record that hold no hash, and that a job's end can change.
void CopyOutcomes(const v1::Day& from, v1::Day& to) {
  if (from.jobs() == to.jobs()) *to.mutable_jobs_by_state() = from.jobs_by_state();
  *to.mutable_records() = from.records();
}

class Folding {
 public:
  Folding(const IngestedLog& answer, const KnownDays& known, const Settings& settings, Store& store,
          Findings& findings)
      : answer_(answer),
        known_(known),
        settings_(settings),
        store_(store),
        findings_(findings),
        grid_(settings.calendar, DaysAround(answer.table, known.window(), store.days(), settings)),
        retention_(answer.table, grid_, settings, store.days(), known),
        lacking_(grid_.range()),
        of_other_secret_(grid_.range()) {}

  absl::Status Run(const JoinResult& joined, ReadingsByDay& readings, Reporter& reporter) {
    Survey(joined);
    RETURN_IF_ERROR(SweepDays(answer_.table, grid_, settings_.charging, DaysToWrite(),
                              [&](v1::Day& day) -> absl::Status {
                                if (reporter.Cancelled()) return absl::CancelledError("cancelled");
                                return Write(day, readings);
                              }));
    return retention_.Keep(store_);
  }

 private:
  DayEntry EntryOf(int32_t date) const {
    const auto found = store_.days().find(date);
    return found != store_.days().end() ? found->second : DayEntry{};
  }

  void Survey(const JoinResult& joined) {
    const RowTable& table = answer_.table;
    for (const Row& row : table.rows.span()) {
      if (row.fresh || table.PersonOf(row).secret == settings_.secret) continue;
      of_other_secret_.Mark(grid_.DaysOf(settings_.charging.Touched(table, row)));
    }
    for (const Interval time : joined.lacking) lacking_.Mark(grid_.DaysOf(time));
    lacking_.Close();
    of_other_secret_.Close();
    findings_.vanished_runs += joined.vanished_runs;
    findings_.runaways.insert(joined.runaways.begin(), joined.runaways.end());
  }

  DaySet DaysToWrite() const {
    DaySet wanted(grid_.range());
    for (int32_t date = grid_.range().since; date < settings_.today; ++date) {
      if (known_.Has(date) || (store_.days().contains(date) && !EntryOf(date).sealed)) {
        wanted.Mark(date);
      }
    }
    wanted.Close();
    return wanted;
  }

  // A stored row stays where the answer has none.
  void TakeSreport(v1::Day& day) {
    google::protobuf::RepeatedPtrField<v1::SreportDay> rows;
    for (const Resource resource : kResources) {
      const v1::SreportDay* row = answer_.SreportOn(day.date(), resource);
      if (row == nullptr && answer_.sreport_every_day.contains(resource)) {
        row = &answer_.sreport_every_day.at(resource);
      }
      if (row != nullptr && row->reported() < SecondsOf(day, resource) / 2) {
        findings_.impossible_sreport.insert(day.date());
        row = nullptr;
      }
      if (row == nullptr) row = SreportOf(day, resource);
      if (row == nullptr) continue;
      *rows.Add() = *row;
      rows.rbegin()->set_date(day.date());
    }
    day.mutable_sreport()->Swap(&rows);
  }

  absl::Status Write(v1::Day& day, ReadingsByDay& readings) {
    const int32_t date = day.date();
    const bool covered = known_.Has(date);
    const DayEntry entry = EntryOf(date);
    ASSIGN_OR_RETURN(const v1::Day before, store_.ReadDay(date));

    // One person under two secrets would pass for two people.
    if (!covered &&
        (of_other_secret_.Has(date) || before.secret_fingerprint() != settings_.secret)) {
      v1::Day kept = before;
      CopyOutcomes(day, kept);
      day = std::move(kept);
    } else if (!covered && day.usage().person().empty() && before.usage().person().empty()) {
      // The rows at hand do not tell which counts an idle day's own log had.
      day = before;
    } else {
      day.set_secret_fingerprint(settings_.secret);
      *day.mutable_sreport() = before.sreport();
      if (before.has_readings()) *day.mutable_readings() = before.readings();
    }
    if (covered) {
      TakeSreport(day);
      findings_.summary.Add(day);
    }
    if (const auto fresh = readings.extract(date)) {
      MergeReadings(fresh.mapped(), *day.mutable_readings());
    }

    // Where state has all of a day's rows and none is missing, the day may shrink: its hours while
    // it is recent, as its runs end, and its jobs at any time, as an earlier log shows some to be
    // requeues.
    const bool may_lack = entry.whole && (entry.sealed || lacking_.Has(date));
    const bool settled = entry.whole && date + settings_.resettle_days < settings_.today;
    findings_.losses.Compare(before, day, {.hours = may_lack || settled, .jobs = may_lack});
    // A sealed day has no stored rows to be missed.
    if (entry.sealed && !entry.adopted) {
      findings_.vanished_runs += std::max<int64_t>(before.jobs() - day.jobs(), 0);
    }
    return store_.WriteDay(std::move(day),
                           {.whole = covered || entry.whole, .sealed = retention_.Sealed(date)});
  }

  const IngestedLog& answer_;
  const KnownDays& known_;
  const Settings& settings_;
  Store& store_;
  Findings& findings_;
  DayGrid grid_;
  Retention retention_;
  // The days of finished rows that state had and the answer lacks.
  DaySet lacking_;
  DaySet of_other_secret_;
};

absl::Status NoteUncovered(const KnownDays& known, bool live, Store& store, Findings& findings) {
  for (int32_t date = known.window().since; date < known.window().until; ++date) {
    if (known.Has(date)) continue;
    (store.days().contains(date) ? findings.left_alone : findings.held_back)[known.DoubtOf(date)]
        .insert(date);
    // A dump's silence may come of a mistyped --since, which must not start a backfill at night.
    if (!live && known.DoubtOf(date) == Doubt::kSilence) continue;
    if (!store.Knows(date)) RETURN_IF_ERROR(store.NoteGap(date, /*asked=*/live));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Fold(IngestedLog& answer, const Question& question, const KnownDays& known,
                  const Settings& settings, ReadingsByDay& readings, Store& store,
                  Reporter& reporter, Findings& findings) {
  if (!question.live) {
    LimitOpenRuns(known, settings, store.days(), answer.table);
    ForgetPartialCpuTime(known, settings, answer.table);
  }
  JoinScope scope{.window = settings.TimeOf(known.window()),
                  .covered = known.covered(),
                  .charging = settings.charging,
                  .secret = settings.secret,
                  .keep_waiting = settings.history_days > 0};
  // The next dump may begin where this one ends, and need its rows of today.
  if (!question.until && known.window().until == settings.today)
    scope.window.end = settings.charging.now;
  RETURN_IF_ERROR(store.TakeRows(
      settings.today, TimeAround(answer.table, scope.window, settings.charging.now), answer.table));
  const JoinResult joined = JoinRows(answer.table, scope);
  RETURN_IF_ERROR(NoteUncovered(known, question.live, store, findings));
  return Folding(answer, known, settings, store, findings).Run(joined, readings, reporter);
}

absl::Status FileReadings(const ReadingsByDay& readings, Store& store) {
  for (const auto& [date, fresh] : readings) {
    const auto found = store.days().find(date);
    if (found == store.days().end() || found->second.adopted) continue;
    ASSIGN_OR_RETURN(v1::Day day, store.ReadDay(date));
    MergeReadings(fresh, *day.mutable_readings());
    RETURN_IF_ERROR(store.WriteDay(std::move(day), DayEntry(found->second)));
  }
  return absl::OkStatus();
}

}  // namespace daybook::aggregate
