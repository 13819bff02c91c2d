#include "services/privacy-gate/adopt/adopt.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/crypto/digest.h"
#include "format/schema/figures.h"
#include "joblog/job/job.h"
#include "services/privacy-gate/collect/collect.h"
#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/ledger/records.h"
#include "services/privacy-gate/rules/adopted/adopted_periods.h"
#include "services/privacy-gate/rules/adopted/adopted_rows.h"

namespace daybook::gate {
namespace {

void FoldStates(v1::Figures& figures) {
  Counts states;
  for (const v1::NamedCount& entry : figures.states()) {
    const bool known = std::find(kJobStateNames.begin(), kJobStateNames.end(), entry.name()) !=
                       kJobStateNames.end();
    AddCount(known ? entry.name() : kJobStateNames[0], entry.count(), states);
  }
  figures.mutable_states()->Swap(&states);
}

bool AddsUpTo(int64_t seconds, int64_t parts, const v1::Figures& day) {
  return std::abs(seconds - day.total().gpu_seconds()) <= kRoundingSeconds * (parts + 1);
}

bool PartsAddUp(const v1::Figures& day) {
  Usage rows = UsageOf(day.other().usage());
  for (const v1::GroupRow& row : day.groups()) rows += UsageOf(row.usage());
  const v1::ResourceFigures& gpus = ResourceOf(day, Resource::kGpu);
  for (const Counts* table : {&gpus.models(), &gpus.partitions(), &gpus.qos()}) {
    int64_t seconds = 0;
    for (const v1::NamedCount& entry : *table) seconds += entry.count();
    if (!table->empty() && !AddsUpTo(seconds, table->size(), day)) return false;
  }
  return rows.jobs == day.total().jobs() && AddsUpTo(rows.gpu_seconds, day.groups_size() + 1, day);
}

// Fills a new ledger, and keeps account of what the next release will fold away.
class Adoption {
 public:
  Adoption(const Config& config, Ledger& ledger)
      : rules_(config, Date()), ledger_(ledger), periods_(rules_) {}

  absl::Status AddDay(v1::AdoptedDay& day) {
    v1::Figures& figures = *day.mutable_figures();
    if (figures.days() != 1 || (report_.days() > 0 && figures.first() <= report_.last_day())) {
      return Failure("the history has ", FormatDay(figures.first()), " twice, or out of order");
    }
    FoldStates(figures);
    if (report_.days() == 0) report_.set_first_day(figures.first());
    report_.set_last_day(figures.first());
    report_.set_days(report_.days() + 1);
    if (day.has_people()) report_.set_days_with_people(report_.days_with_people() + 1);
    if (!PartsAddUp(figures)) report_.set_days_not_adding_up(report_.days_not_adding_up() + 1);
    NoteUnlisted(figures);
    periods_.AddDay(day);
    v1::AdoptedTotals& totals = *restart_.add_days();
    totals.set_date(figures.first());
    totals.set_gpu_seconds(figures.total().gpu_seconds());
    totals.set_jobs(figures.total().jobs());
    if (figures.total().has_cpu_seconds()) totals.set_cpu_seconds(figures.total().cpu_seconds());
    return ledger_.WriteAdoptedDay(day);
  }

  absl::Status Finish(v1::AdoptedHistory& history) {
    RETURN_IF_ERROR(CheckHistory(history));
    restart_.set_now(history.now());
    for (const v1::Figures& month : history.months()) NoteUnlisted(month);
    for (const v1::Figures& year : history.years()) NoteUnlisted(year);
    report_.mutable_unlisted_groups()->Assign(groups_.begin(), groups_.end());
    report_.mutable_unlisted_partitions()->Assign(partitions_.begin(), partitions_.end());
    report_.mutable_unlisted_qos()->Assign(qos_.begin(), qos_.end());
    report_.mutable_unlisted_models()->Assign(models_.begin(), models_.end());

    v1::LedgerHead head;
    head.set_ledger_id(history.ledger_id().empty() ? RandomHex(16) : history.ledger_id());
    head.set_sequence(history.sequence());
    head.set_differencing(rules_.differencing());
    head.mutable_files()->Swap(history.mutable_files());
    periods_.Finish(v1::AdoptedHistory(history), history);
    RETURN_IF_ERROR(ledger_.WriteAdoptedHistory(history));
    RETURN_IF_ERROR(ledger_.AppendRelease(history.ancestor()));
    return ledger_.WriteHead(head);
  }

  const v1::AdoptionReport& report() const { return report_; }
  const v1::RestartRequest& restart() const { return restart_; }

 private:
  absl::Status CheckHistory(const v1::AdoptedHistory& history) const {
    if (report_.days() == 0) return Failure("the history has no days; there is nothing to adopt");
    if (!IsHexDigits(history.ancestor(), 64) || history.sequence() < 0 ||
        (!history.ledger_id().empty() && !IsHexDigits(history.ledger_id(), 32))) {
      return Failure("the history's digest, ledger id or sequence number is malformed");
    }
    return absl::OkStatus();
  }

  void NoteUnlisted(const v1::Figures& figures) {
    for (const v1::GroupRow& row : figures.groups()) {
      if (!rules_.GroupNamed(row.name())) {
        groups_.insert(row.name());
      } else if (IsBelowK(row, rules_)) {
        report_.set_rows_below_k(report_.rows_below_k() + 1);
      }
    }
    for (const v1::ResourceFigures& resource : figures.resources()) NoteUnlisted(resource);
  }

  void NoteUnlisted(const v1::ResourceFigures& figures) {
    for (const v1::NamedCount& entry : figures.partitions()) {
      if (rules_.Partition(entry.name()) != entry.name()) partitions_.insert(entry.name());
    }
    for (const v1::NamedCount& entry : figures.qos()) {
      if (rules_.Qos(entry.name()) != entry.name()) qos_.insert(entry.name());
    }
    for (const v1::NamedCount& entry : figures.models()) {
      if (rules_.Model(entry.name()) != entry.name()) models_.insert(entry.name());
    }
  }

  // Nothing here depends on the day of the run.
  const Rules rules_;
  Ledger& ledger_;
  AdoptedPeriods periods_;
  v1::AdoptionReport report_;
  v1::RestartRequest restart_;
  std::set<std::string> groups_;
  std::set<std::string> partitions_;
  std::set<std::string> qos_;
  std::set<std::string> models_;
};

struct Staged {
  v1::AdoptionReport report;
  v1::RestartRequest restart;
};

absl::StatusOr<Staged> Stage(const Gate& staging, absl::FunctionRef<bool(v1::AdoptRequest&)> next) {
  ASSIGN_OR_RETURN(Ledger ledger, Ledger::Open(Ledger::FileIn(staging.state)));
  Adoption adoption(staging.config, ledger);
  RETURN_IF_ERROR(ledger.Transact([&] {
    v1::AdoptedHistory history;
    for (v1::AdoptRequest request; next(request);) {
      if (request.has_history()) {
        history.MergeFrom(request.history());
        if (!history.ancestor().empty()) return adoption.Finish(history);
      } else {
        RETURN_IF_ERROR(adoption.AddDay(*request.mutable_day()));
      }
    }
    return absl::CancelledError("the history was cut short, and nothing has changed");
  }));
  return Staged{adoption.report(), adoption.restart()};
}

class NothingNew : public Upstream {
 public:
  absl::StatusOr<v1::Snapshot> Update(const v1::UpdateRequest&, TakeRecord, Reporter&) override {
    return v1::Snapshot();
  }
  absl::Status SummarizeJobs(const v1::SummarizeJobsRequest&, const TakeSummaries&,
                             Reporter&) override {
    return absl::OkStatus();
  }
  absl::StatusOr<v1::RestartResponse> Restart(const v1::RestartRequest&) override {
    return v1::RestartResponse();
  }
};

absl::Status TryRelease(const Gate& staging, Instant now) {
  v1::CollectOptions options;
  options.set_now(now);
  options.set_dry_run(true);
  NothingNew upstream;
  RecordingReporter unheard;
  return At("this history cannot be adopted",
            Collect(staging, options, upstream, unheard).status());
}

// Moves the entries of `from` that `chosen` picks into `to`, and gives their number.
absl::StatusOr<int> MoveEntries(const Path& from, const Path& to,
                                absl::FunctionRef<bool(const std::string&)> chosen) {
  ASSIGN_OR_RETURN(std::vector<std::string> names, ListFolder(from));
  std::erase_if(names, [&](const std::string& name) { return !chosen(name); });
  if (names.empty()) return 0;
  RETURN_IF_ERROR(MakeFolder(to, 0700));
  // In order of name a database goes before its log, and so is never opened without it.
  for (const std::string& name : names) RETURN_IF_ERROR(MovePath(from / name, to / name));
  RETURN_IF_ERROR(Sync(to));
  RETURN_IF_ERROR(Sync(from));
  return static_cast<int>(names.size());
}

bool IsLedgerFile(const std::string& name) {
  return absl::StartsWith(name, Ledger::FileIn("").string());
}

bool IsRelease(const std::string& name) {
  return name.size() == 12 && std::all_of(name.begin(), name.end(), absl::ascii_isdigit);
}

absl::Status SetAside(const Path& folder, absl::FunctionRef<bool(const std::string&)> chosen,
                      v1::AdoptionReport& report) {
  const Path aside = UnusedPath(folder / "set-aside-");
  ASSIGN_OR_RETURN(const int moved, MoveEntries(folder, aside, chosen));
  if (moved > 0) report.add_set_aside(aside.string());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::AdoptionReport> Adopt(const Gate& gate,
                                         absl::FunctionRef<bool(v1::AdoptRequest&)> next,
                                         Upstream& upstream) {
  ASSIGN_OR_RETURN(const Descriptor lock, LockFolder(gate.state));
  Gate staging = gate;
  staging.state = staging.outbox = gate.state / "adopting";
  const auto clear = [&] { RemoveAll(staging.state).IgnoreError(); };
  clear();
  const absl::Cleanup cleanup = clear;
  RETURN_IF_ERROR(MakeFolder(staging.state, 0700));
  ASSIGN_OR_RETURN(Staged staged, Stage(staging, next));
  // A history may have days in the future, which are retracted once they are adopted.
  const Instant all_over = gate.config.calendar.Start(DateOfNumber(staged.report.last_day() + 1));
  RETURN_IF_ERROR(TryRelease(staging, std::max(staged.restart.now(), all_over)));

  ASSIGN_OR_RETURN(const v1::RestartResponse restarted, upstream.Restart(staged.restart));
  if (!restarted.set_aside().empty()) staged.report.add_set_aside(restarted.set_aside());
  // A release of the old ledger that was published after this would leave the new one forked.
  RETURN_IF_ERROR(SetAside(gate.outbox, IsRelease, staged.report));
  RETURN_IF_ERROR(SetAside(gate.state, IsLedgerFile, staged.report));
  RETURN_IF_ERROR(MoveEntries(staging.state, gate.state, IsLedgerFile).status());
  return staged.report;
}

}  // namespace daybook::gate
