#include "services/aggregate/update/update.h"

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "prediction/training/nightly.h"
#include "services/aggregate/update/agreement.h"
#include "services/aggregate/update/collection.h"
#include "services/aggregate/update/retract.h"
#include "services/aggregate/update/window.h"

namespace daybook::aggregate {
namespace {

absl::Status SendDays(Store& store, int64_t after, SendDay send) {
  for (const auto& [date, entry] : store.days()) {
    if (entry.adopted || entry.revision <= after) continue;
    ASSIGN_OR_RETURN(std::string record, store.ReadRecord(date));
    RETURN_IF_ERROR(send(std::move(record)));
  }
  return absl::OkStatus();
}

Settings SettingsOf(const Config& config, const Calendar& calendar, Instant now, uint64_t secret) {
  return {.calendar = calendar,
          .charging = {now, config.slurm.longest_job_days * kSecondsPerDay},
          .today = DayNumber(calendar.DateOf(now)),
          .resettle_days = static_cast<int32_t>(config.privacy.resettle_days),
          .history_days =
              static_cast<int32_t>(config.prediction.enabled ? config.prediction.history_days : 0),
          .secret = secret};
}

absl::StatusOr<v1::Snapshot> Collect(const Config& config, const v1::UpdateRequest& request,
                                     Source& source, Store& store, Reporter& reporter) {
  const v1::CollectOptions& options = request.options();
  ASSIGN_OR_RETURN(const v1::DescribeResponse ingest, source.Describe());
  if (const auto fault = FindDisagreement(store, config.calendar, &ingest, options.now(),
                                          options.accept_new_secret())) {
    return fault->is_usage ? UsageError(fault->cause, "; ", fault->remedy)
                           : Failure(fault->cause, "; ", fault->remedy);
  }
  const Settings settings =
      SettingsOf(config, config.calendar, options.now(), ingest.secret_fingerprint());
  return Collection(config, request, ingest, settings, source, store, reporter).Run();
}

// It mends what makes a run fail, so it needs no source and no agreement.
absl::StatusOr<v1::Snapshot> RetractWindow(const Config& config, const v1::CollectOptions& options,
                                           Store& store) {
  if (!options.has_since() || !options.has_until()) {
    return UsageError("retract needs both --since and --until");
  }
  Calendar calendar = config.calendar;
  if (!store.facts().timezone.empty()) {
    ASSIGN_OR_RETURN(calendar, Calendar::ForZone(store.facts().timezone));
  }
  RETURN_IF_ERROR(Retract({options.since(), options.until()},
                          SettingsOf(config, calendar, options.now(), store.facts().secret),
                          store));
  v1::Snapshot snapshot;
  snapshot.mutable_window()->set_since(options.since());
  snapshot.mutable_window()->set_until(options.until());
  return snapshot;
}

}  // namespace

absl::StatusOr<v1::Snapshot> Update(const Config& config, const Path& state,
                                    const v1::UpdateRequest& request, Source& source,
                                    Reporter& reporter, SendDay send) {
  const v1::CollectOptions& options = request.options();
  RETURN_IF_ERROR(CheckDates(options));
  ASSIGN_OR_RETURN(Store store, Store::Open(state, options.dry_run() ? Store::Access::kTrial
                                                                     : Store::Access::kWrite));
  Facts& facts = store.facts();
  // State that came back from a backup would use revisions that the caller has seen on other days.
  if (request.state_id() == facts.state_id && request.revision() > facts.revision) {
    facts.state_id = RandomHex(16);
  }
  const bool known = request.state_id() == facts.state_id;
  // A caller that last spoke to another state may have had days since this one retracted them.
  const int64_t retracted_after = known ? request.revision() : facts.revision;

  ASSIGN_OR_RETURN(v1::Snapshot snapshot, options.retract()
                                              ? RetractWindow(config, options, store)
                                              : Collect(config, request, source, store, reporter));
  RETURN_IF_ERROR(
      store.Together([&] { return SendDays(store, known ? request.revision() : 0, send); }));
  for (const auto& [date, gap] : store.gaps()) {
    if (gap.retracted > retracted_after) snapshot.add_retracted(date);
  }
  snapshot.set_state_id(facts.state_id);
  snapshot.set_revision(facts.revision);
  if (config.prediction.enabled && !store.days().empty()) {
    const Instant until = config.calendar.Start(DateOfNumber(store.days().rbegin()->first + 1));
    *snapshot.mutable_prediction() = prediction::TrainNightly(
        config, until, [&](JobSink& sink) { return store.VisitJobs(sink); }, reporter);
  }
  return snapshot;
}

absl::StatusOr<v1::RestartResponse> Restart(const Path& state, const v1::RestartRequest& request) {
  DayIndex adopted;
  for (const v1::AdoptedTotals& day : request.days()) {
    adopted[day.date()] = {.adopted = true,
                           .whole = true,
                           .sealed = true,
                           .gpu_seconds = day.gpu_seconds(),
                           .cpu_seconds = day.cpu_seconds(),
                           .jobs = day.jobs()};
  }
  ASSIGN_OR_RETURN(const Path aside, Store::Replace(state, adopted, request.now()));
  v1::RestartResponse response;
  response.set_set_aside(aside.string());
  return response;
}

}  // namespace daybook::aggregate
