#include "cli/doctor/local_checks.h"

#include <unistd.h>

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/crypto/digest.h"
#include "common/crypto/signing.h"
#include "common/findings/finding.h"

namespace daybook::cli {
namespace {

constexpr absl::string_view kRestoreKey =
    "restore it from a backup, or replace it as docs/keys.md says";

bool OpenToOthers(const Path& path) {
  using std::filesystem::perms;
  std::error_code error;
  const perms mode = std::filesystem::status(path, error).permissions();
  return !error && (mode & perms::others_all) != perms::none;
}

bool CheckKeyFile(absl::string_view subject, const Path& path, const absl::Status& read,
                  DoctorFindings& findings) {
  if (!read.ok()) {
    const absl::string_view message = read.message();
    findings.Add(finding::Fault(subject, message.substr(0, message.find("; ")), kRestoreKey));
  } else if (OpenToOthers(path)) {
    findings.Add(finding::Warning(subject, path.string() + " is open to other users",
                                  "run `chmod 0600` on it"));
  }
  return read.ok();
}

bool CheckKeys(const StateLayout& state, DoctorFindings& findings) {
  const bool secret_good = CheckKeyFile("user secret", state.user_secret(),
                                        ReadUserSecret(state.user_secret()).status(), findings);
  const absl::StatusOr<SigningKey> key = SigningKey::Read(state.signing_key());
  if (!CheckKeyFile("signing key", state.signing_key(), key.status(), findings)) return false;
  const absl::StatusOr<PublicKey> known = PublicKey::Read(state.gate_key());
  if (!known.ok() || known->Fingerprint() != key->Public().Fingerprint()) {
    findings.Add(finding::Warning(
        "signing key", state.gate_key().string() + " is not its public key",
        "the next run writes it anew; give that to publish and to the repository's CI"));
  }
  return secret_good;
}

}  // namespace

void CheckConfiguration(const Config& config, bool strict, DoctorFindings& findings) {
  findings.Add(finding::Ok(
      "configuration",
      absl::StrCat(config.cluster_name, ", in ", config.calendar.name(), ", with ",
                   Counted(std::ssize(config.groups.groups), "group"), " allowlisted")));
  for (const std::string& warning : config.warnings) {
    findings.Add(strict ? finding::Fault("configuration", Failure(warning), "correct that line")
                        : finding::Warning("configuration", Failure(warning), "correct that line"));
  }
  const CloudPricing& pricing = config.cluster.cloud_pricing;
  const bool priced = pricing.usd_per_cpu_hour ||
                      std::ranges::any_of(pricing.usd_per_gpu_hour, [](const auto& price) {
                        return price.second.has_value();
                      });
  if (priced && (pricing.source.empty() || !pricing.asof)) {
    findings.Add(finding::Warning("configuration", "cloud cost is withheld",
                                  "give cloud_pricing a source and an asof in cluster.yaml"));
  }
  const CarbonFactors& carbon = config.cluster.carbon;
  if ((carbon.pue || carbon.grams_per_kwh) && !carbon.complete()) {
    findings.Add(
        finding::Warning("configuration", "carbon is withheld",
                         "give carbon a pue, grams_per_kwh, source and asof in cluster.yaml"));
  }
}

bool CheckStateFolder(const StateLayout& state, const std::string& repository,
                      DoctorFindings& findings) {
  if (const absl::Status place = RefuseStateInRepository(state.root, repository); !place.ok()) {
    findings.Add(finding::Fault("state", place, "move it"));
    return false;
  }
  const Path nearest = NearestExisting(state.root);
  std::error_code ignored;
  if (!is_directory(nearest, ignored) || access(nearest.c_str(), R_OK | W_OK | X_OK) != 0) {
    findings.Add(finding::Fault("state",
                                nearest.string() + " is not a folder that this user can write",
                                "correct --state, or run as the user that owns it"));
    return false;
  }
  if (OpenToOthers(state.root)) {
    findings.Add(finding::Warning("state", state.root.string() + " is open to other users",
                                  "run `chmod 0700` on it"));
  }
  const bool unused = !Exists(state.signing_key()) && !Exists(state.aggregate());
  return unused || CheckKeys(state, findings);
}

}  // namespace daybook::cli
