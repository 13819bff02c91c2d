#include "format/verify/checkout.h"

#include <system_error>
#include <utility>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/crypto/digest.h"
#include "format/release/listing.h"
#include "format/release/manifest.h"
#include "format/schema/files.h"

namespace daybook {
namespace {

constexpr char kHealthFile[] = "data/health.json";
// How far the clocks of the cluster and of whoever verifies may differ.
constexpr int64_t kClockSkewSeconds = kSecondsPerHour;

CheckoutVerdict Hopeless(const std::string& file, absl::string_view message) {
  CheckoutVerdict verdict;
  verdict.problems.push_back({file, "", std::string(message)});
  verdict.problem_count = 1;
  return verdict;
}

absl::StatusOr<Policy> ChoosePolicy(const Path& root, const Config* config) {
  const absl::StatusOr<std::string> bytes = ReadPublishedFile(root / kPolicyPath);
  if (absl::IsNotFound(bytes.status())) {
    return Failure("is missing from this checkout. Give the top of the data repository, with the ",
                   "branch that Daybook publishes to checked out (`git switch ",
                   config != nullptr ? config->publish.branch : "BRANCH",
                   "`). If cluster-impact wrote the files, `daybook adopt` them first");
  }
  RETURN_IF_ERROR(bytes.status());
  ASSIGN_OR_RETURN(Policy published, ParsePolicy(*bytes));
  if (config == nullptr) return published;
  Policy configured = PolicyOf(*config);
  // How the files were made decides how they add up. The level is the stricter of the two.
  configured.format_version = published.format_version;
  configured.resettle_days = published.resettle_days;
  configured.reporting_year_starts = published.reporting_year_starts;
  if (published.protection == Protection::kDifferencing)
    configured.protection = published.protection;
  configured.adopted = std::move(published.adopted);
  return configured;
}

std::string FormatHours(int64_t seconds) {
  return Grouped(static_cast<double>(seconds) / kSecondsPerHour, 1) + " hours";
}

class CheckoutCheck {
 public:
  CheckoutCheck(const Path& root, const Policy& policy, const CheckoutOptions& options)
      : root_(root), options_(options), verifier_(policy) {}

  CheckoutVerdict Run(const std::vector<ListedFile>& files) {
    for (const ListedFile& file : files) CheckListed(file);
    CheckoutVerdict verdict;
    if (options_.gate_key != nullptr) verdict.signed_sequence = CheckSignature();
    static_cast<TreeVerdict&>(verdict) = verifier_.Finish();
    CheckLastRun(verdict);
    return verdict;
  }

 private:
  void CheckListed(const ListedFile& file) {
    if (file.path != kPlaceholderPath && SchemaOfFile(file.path) == nullptr) {
      return verifier_.Report(
          UnknownFile(file.path, file.is_link ? "a symbolic link" : "an unknown file"));
    }
    const absl::StatusOr<std::string> bytes = ReadPublishedFile(root_ / file.path);
    if (!bytes.ok()) {
      if (file.path != kPlaceholderPath) verifier_.Skip(file.path);
      return verifier_.Report({file.path, "", std::string(bytes.status().message())});
    }
    const bool passed = verifier_.Check(file.path, *bytes);
    if (file.path == kManifestPath) {
      manifest_ = *bytes;
      if (!passed && options_.gate_key == nullptr) ExplainManifest();
    } else if (options_.gate_key != nullptr && file.path != kPlaceholderPath) {
      digests_[file.path] = Sha256Hex(*bytes);
    }
  }

  // A manifest that fails its check may just be of a newer format, and ParseManifest says so.
  void ExplainManifest() {
    const absl::Status parsed = ParseManifest(*manifest_).status();
    if (!parsed.ok()) verifier_.Report({kManifestPath, "", std::string(parsed.message())});
  }

  // The release's number, if the signature holds for exactly these files.
  std::optional<int64_t> CheckSignature() {
    const absl::StatusOr<Manifest> manifest =
        manifest_ ? ParseSignedManifest(*manifest_, *options_.gate_key)
                  : Failure("is missing, so the files are unsigned");
    if (!manifest.ok()) {
      verifier_.Report({kManifestPath, "", std::string(manifest.status().message())});
      return std::nullopt;
    }
    for (const auto& [path, digest] : digests_) {
      const auto listed = manifest->files.find(path);
      if (listed == manifest->files.end()) {
        verifier_.Report({path, "", "is unsigned: the manifest does not list it"});
      } else if (listed->second != digest) {
        verifier_.Report({path, "", "was altered after signing: its digest is not the manifest's"});
      }
    }
    for (const auto& listed : manifest->files) {
      // The manifest's own check has reported a path that is not the format's.
      if (digests_.contains(listed.first) || SchemaOfFile(listed.first) == nullptr) continue;
      verifier_.Report({listed.first, "", "is in the manifest, but cannot be read here"});
    }
    return manifest->files == digests_ ? std::optional(manifest->sequence) : std::nullopt;
  }

  // Without a last run, health.json has had its problem reported.
  void CheckLastRun(TreeVerdict& verdict) const {
    if (!verdict.last_run) return;
    const auto report = [&verdict](const char* key, std::string message) {
      verdict.problems.push_back({kHealthFile, key, std::move(message)});
      ++verdict.problem_count;
    };
    if (options_.require_live && !verdict.live) {
      report("mode", "is not live: the last run read a dump in place of Slurm");
    }
    if (!options_.max_age_seconds) return;
    const int64_t age = options_.now - *verdict.last_run;
    if (age > *options_.max_age_seconds) {
      report("last_run",
             absl::StrCat("is stale: it is ", FormatHours(age), " old, and the limit is ",
                          FormatHours(*options_.max_age_seconds),
                          "; see why the nightly run has not published"));
    } else if (age < -kClockSkewSeconds) {
      report("last_run", absl::StrCat("is ", FormatHours(-age), " in the future, so its age is ",
                                      "unknown; check the clocks"));
    }
  }

  const Path& root_;
  const CheckoutOptions& options_;
  Verifier verifier_;
  std::optional<std::string> manifest_;
  FileDigests digests_;
};

}  // namespace

absl::StatusOr<CheckoutVerdict> VerifyCheckout(const Path& root, const CheckoutOptions& options) {
  if (std::error_code ignored; !std::filesystem::is_directory(root, ignored)) {
    return UsageError(root.string(), " is not a folder; give the top of a data repository");
  }
  const absl::StatusOr<std::vector<ListedFile>> files = ListPublishedFiles(root);
  if (!files.ok()) return Hopeless("data/", files.status().message());
  for (const ListedFile& file : *files) {
    if (file.path.find('/') != std::string::npos) continue;
    return Hopeless(file.path, file.is_link ? "is a symbolic link" : "is not a folder");
  }
  absl::StatusOr<Policy> policy = ChoosePolicy(root, options.config);
  if (!policy.ok()) return Hopeless(kPolicyPath, policy.status().message());
  CheckoutVerdict verdict = CheckoutCheck(root, *policy, options).Run(*files);
  verdict.policy = *std::move(policy);
  return verdict;
}

}  // namespace daybook
