#include "services/privacy-gate/collect/collect.h"

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "format/release/outbox.h"
#include "services/privacy-gate/collect/guards.h"
#include "services/privacy-gate/collect/naming.h"
#include "services/privacy-gate/collect/periods.h"
#include "services/privacy-gate/collect/taking.h"
#include "services/privacy-gate/collect/tree.h"
#include "services/privacy-gate/model/model_draft.h"
#include "services/privacy-gate/render/files.h"
#include "services/privacy-gate/rules/released/history.h"

namespace daybook::gate {
namespace {

// health.json has the number of warnings.
class CountingReporter : public Reporter {
 public:
  explicit CountingReporter(Reporter& inner) : inner_(inner) {}
  void Warn(absl::string_view message) override {
    ++warnings_;
    inner_.Warn(message);
  }
  void Note(absl::string_view message) override { inner_.Note(message); }
  void Progress(absl::string_view stage, int64_t done, int64_t total) override {
    inner_.Progress(stage, done, total);
  }
  bool Cancelled() const override { return inner_.Cancelled(); }
  int64_t warnings() const { return warnings_; }

 private:
  Reporter& inner_;
  int64_t warnings_ = 0;
};

// A digest of all that a daily file or a month's digest depends on, beside the ledger.
std::string RecipeOf(const Rules& rules, const Policy& policy) {
  const Config& config = rules.config();
  std::string text = absl::StrCat(Version(), "\n", RenderPolicy(policy, ""), rules.Fingerprint());
  for (const CapacityEntry& entry : config.cluster.capacity_timeline) {
    absl::StrAppend(&text, FormatDate(entry.effective), "\t",
                    config.cluster.GpusOn(entry.effective).value_or(0), "\t",
                    entry.cpus.value_or(-1), "\t",
                    std::llround(entry.memory_gib.value_or(-1) * 1024), "\n");
  }
  const CarbonFactors& carbon = config.cluster.carbon;
  absl::StrAppend(&text, carbon.pue.value_or(-1), "\t", carbon.grams_per_kwh.value_or(-1), "\t",
                  carbon.source, "\t", carbon.asof ? "dated" : "");
  return Sha256Hex(text);
}

class GateCollection {
 public:
  GateCollection(const Gate& gate, const v1::CollectOptions& options, Ledger& ledger,
                 Reporter& reporter, const ShowFile& preview)
      : gate_(gate),
        options_(options),
        ledger_(ledger),
        reporter_(reporter),
        preview_(preview),
        rules_(gate.config, gate.config.calendar.DateOf(options.now())),
        generated_(gate.config.calendar.Format(options.now())),
        policy_(PolicyOf(gate.config)),
        model_(rules_, reporter_),
        summaries_(gate.config, options, reporter_) {}

  // Brings the ledger up to date, and drafts and verifies the release. Call it in a transaction.
  absl::Status Prepare(Upstream& upstream) {
    RETURN_IF_ERROR(Begin());
    ASSIGN_OR_RETURN(taken_, TakeDays(options_, upstream, rules_, ledger_, head_, reporter_));
    night_.snapshot = std::move(taken_.snapshot);
    policy_.adopted = RangesOf(taken_.adopted_dates);
    StageForCluster(upstream);
    RETURN_IF_ERROR(Draft());
    head_.set_today(DayNumber(rules_.today()));
    head_.set_differencing(rules_.differencing());
    return ledger_.WriteHead(head_);
  }

  // The one place where anything leaves the gate.
  absl::Status LetOut(const SigningKey& key) {
    RETURN_IF_ERROR(Sign(key));
    model_.Place();
    summaries_.Place();
    return absl::OkStatus();
  }

  v1::ReleaseReport Report() const {
    const v1::Snapshot& snapshot = night_.snapshot;
    v1::ReleaseReport report;
    report.set_sequence(head_.sequence() + (options_.dry_run() && !changed_.empty() ? 1 : 0));
    *report.mutable_window() = snapshot.window();
    report.set_days_written(snapshot.days_written());
    report.set_rows_read(snapshot.rows_read());
    report.set_rows_skipped(snapshot.rows_skipped());
    *report.mutable_resources() = snapshot.resources();
    report.set_days_held_back(snapshot.days_held_back());
    report.set_days_with_sreport(snapshot.days_with_sreport());
    report.mutable_changed_files()->Assign(changed_.begin(), changed_.end());
    for (const DateRange& range : RangesOf(taken_.retracted_now)) {
      v1::Window& days = *report.add_retracted();
      days.set_since(DayNumber(range.first));
      days.set_until(DayNumber(range.last + 1));
    }
    if (naming_) *report.mutable_naming() = *naming_;
    return report;
  }

 private:
  absl::Status Begin() {
    ASSIGN_OR_RETURN(head_, ledger_.ReadHead());
    RETURN_IF_ERROR(CheckClock(ledger_, rules_.today(), options_));
    // The clock is being set back: periods are open again, and the files' stamps are wrong.
    if (rules_.today() < DateOfNumber(head_.today())) head_.clear_files();
    const GroupsConfig& listed = gate_.config.groups;
    if (head_.collections() == 0 && !options_.dry_run() && listed.accounts.empty() &&
        listed.unnamed_accounts.empty()) {
      reporter_.Note(
          "groups.yaml lists no account, so nobody is named. `daybook run --dry-run` with the same "
          "dates shows the largest accounts and who would be named, and --preview DIR the site");
    }
    if (head_.differencing() && !rules_.differencing()) {
      reporter_.Warn(
          "privacy.protection went from differencing to threshold: this release has rows without "
          "cover for every day, and once it is published no later one can take them back");
    }
    if (head_.ledger_id().empty()) head_.set_ledger_id(RandomHex(16));
    head_.set_collections(head_.collections() + 1);
    return absl::OkStatus();
  }

  // It comes before the draft, since health.json says how it went.
  void StageForCluster(Upstream& upstream) {
    v1::Prediction& last_record = *head_.mutable_last_findings()->mutable_prediction();
    if (!options_.retract() || !gate_.config.prediction.enabled ||
        last_record.state() != v1::SOURCE_STATE_OK) {
      last_record = model_.Prepare(night_.snapshot.prediction(), options_.dry_run());
    }
    night_.prediction = last_record;
    const auto ask = [&](const v1::SummarizeJobsRequest& request, const TakeSummaries& take) {
      return upstream.SummarizeJobs(request, take, reporter_);
    };
    night_.job_summaries = summaries_.Prepare(gate_.outbox, night_.snapshot.window(), ask);
  }

  absl::Status OpenOutbox() {
    // A preview needs the bytes of every file, so it keeps none.
    if (preview_) return absl::OkStatus();
    absl::StatusOr<std::optional<Release>> newest = ReadNewestRelease(gate_.outbox);
    if (newest.ok()) {
      earlier_ = *std::move(newest);
    } else {
      reporter_.Warn(absl::StrCat(newest.status().message(), "; writing every file anew"));
    }
    if (options_.dry_run()) return absl::OkStatus();
    ASSIGN_OR_RETURN(ReleaseDraft draft, ReleaseDraft::Begin(gate_.outbox));
    draft_.emplace(std::move(draft));
    return absl::OkStatus();
  }

  absl::Status Draft() {
    RETURN_IF_ERROR(OpenOutbox());
    Tree tree(policy_, head_, earlier_ ? &*earlier_ : nullptr, draft_ ? &*draft_ : nullptr,
              generated_, preview_);
    const std::string recipe = RecipeOf(rules_, policy_);
    const PeriodDraft periods{rules_,    gate_.limits, head_, taken_, recipe != head_.recipe(),
                              generated_};
    ASSIGN_OR_RETURN(const History history, DraftPeriods(periods, ledger_, tree, reporter_));
    head_.set_recipe(recipe);

    ASSIGN_OR_RETURN(const std::optional<v1::Day> last_day,
                     ledger_.ReadDay(history.last_day.value_or(rules_.today())));
    const v1::DayReadings readings = last_day ? last_day->readings() : v1::DayReadings();
    const ReleaseContent content{
        rules_, policy_, history, night_, readings, generated_, reporter_.warnings()};
    for (RenderedFile& file : RenderFiles(content)) {
      RETURN_IF_ERROR(tree.Add(file.path, std::move(file.bytes)));
    }
    RETURN_IF_ERROR(tree.Finish(head_));
    changed_ = tree.changed();
    all_kept_ = tree.all_kept();
    if (options_.dry_run() && !options_.retract()) {
      ASSIGN_OR_RETURN(naming_,
                       DescribeNaming(history.names, night_.snapshot.window(), rules_, ledger_));
    }
    return absl::OkStatus();
  }

  absl::Status Sign(const SigningKey& key) {
    ASSIGN_OR_RETURN(const Ancestors ancestors, ledger_.ReadReleases());
    if (!draft_ || EarlierStands(ancestors, key)) return absl::OkStatus();
    head_.set_sequence(head_.sequence() + 1);
    const Manifest manifest{.generated = generated_,
                            .ledger_id = head_.ledger_id(),
                            .sequence = head_.sequence(),
                            .retracted = RangesOf(taken_.retracted_dates)};
    ASSIGN_OR_RETURN(const std::string digest, draft_->Seal(manifest, ancestors, key));
    RETURN_IF_ERROR(ledger_.Transact([&] {
      RETURN_IF_ERROR(ledger_.AppendRelease(digest));
      return ledger_.WriteHead(head_);
    }));
    return draft_->Place();
  }

  bool EarlierStands(const Ancestors& ancestors, const SigningKey& key) const {
    return all_kept_ && earlier_ && draft_ && !ancestors.empty() &&
           earlier_->digest == ancestors.back() && earlier_->manifest.files == draft_->files() &&
           earlier_->manifest.key_sha256 == key.Public().Fingerprint() &&
           earlier_->ReadAncestors().ok();
  }

  const Gate& gate_;
  const v1::CollectOptions& options_;
  Ledger& ledger_;
  CountingReporter reporter_;
  const ShowFile& preview_;
  Rules rules_;
  const std::string generated_;
  Policy policy_;
  ModelDraft model_;
  SummariesDraft summaries_;

  v1::LedgerHead head_;
  Taken taken_;
  RunFindings night_;
  std::optional<v1::Naming> naming_;

  std::optional<Release> earlier_;
  std::optional<ReleaseDraft> draft_;
  std::vector<std::string> changed_;
  bool all_kept_ = false;
};

}  // namespace

absl::StatusOr<v1::ReleaseReport> Collect(const Gate& gate, const v1::CollectOptions& options,
                                          Upstream& upstream, Reporter& reporter,
                                          const ShowFile& preview) {
  if (options.retract() && (!options.has_since() || !options.has_until())) {
    return UsageError("a retraction needs both --since and --until");
  }
  if (preview && !options.dry_run()) return UsageError("a preview must be a dry run");
  ASSIGN_OR_RETURN(const SigningKey key, SigningKey::Read(gate.signing_key));
  Descriptor lock;
  if (!options.dry_run()) {
    ASSIGN_OR_RETURN(lock, LockFolder(gate.state));
  }
  const Path file = Ledger::FileIn(gate.state);
  ASSIGN_OR_RETURN(Ledger ledger,
                   options.dry_run() ? Ledger::OpenForTrial(file) : Ledger::Open(file));
  GateCollection collection(gate, options, ledger, reporter, preview);
  RETURN_IF_ERROR(ledger.Transact([&] { return collection.Prepare(upstream); }));
  RETURN_IF_ERROR(collection.LetOut(key));
  return collection.Report();
}

}  // namespace daybook::gate
