#include "services/publish/publisher/diagnosis.h"

#include <sys/stat.h>

#include <algorithm>
#include <string>
#include <utility>

#include "common/base/status.h"
#include "common/findings/finding.h"
#include "services/publish/publisher/succession.h"

namespace daybook::publish {
namespace {

using Findings = std::vector<v1::Finding>;

// Someone is waiting at a terminal.
constexpr int64_t kDoctorPatienceSeconds = 20;
constexpr absl::string_view kSeeDocs = "see docs/publishing.md";

// False if there is no credential to try.
bool DiagnoseCredential(const PublishSettings& settings, Findings& findings) {
  if (settings.repository.kind == Address::Kind::kLocal) return true;
  const absl::StatusOr<Credentials> credentials =
      LoadCredentials(settings.repository, settings.config, settings.environment);
  if (!credentials.ok()) {
    findings.push_back(finding::Fault("git credential", credentials.status(), kSeeDocs));
    return false;
  }
  const std::string& key = credentials->ssh_key_file;
  if (credentials->ssh_key_is_rsa) {
    findings.push_back(finding::Fault(
        "git credential", key + " is an RSA key, which libssh2 signs with SHA-1 and GitHub refuses",
        "make an Ed25519 deploy key with `ssh-keygen -t ed25519 -N '' -f FILE`"));
  }
  struct stat status {};
  if (!key.empty() && stat(key.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0) {
    findings.push_back(finding::Warning("git credential", key + " can be read by every user",
                                        "run `chmod o-r` on it"));
  }
  return true;
}

absl::StatusOr<Tip> TryDestination(Destination& destination) {
  ASSIGN_OR_RETURN(Tip tip, destination.Fetch());
  ASSIGN_OR_RETURN(FileIds present, destination.objects().PublishedFiles(tip.commit));
  RETURN_IF_ERROR(destination.Rehearse(tip, {std::move(present), {}}));
  return tip;
}

void DiagnoseHistory(const PublishSettings& settings, const Objects& objects, const Tip& tip,
                     Findings& findings) {
  const absl::StatusOr<PublicKey> key = PublicKey::Read(settings.gate_key);
  const absl::StatusOr<SignedRelease> release =
      key.ok() ? SignedRelease::Open(settings.outbox, *key) : key.status();
  if (release.ok()) {
    RecordingReporter heard;
    const absl::Status follows = CheckSuccession(objects, tip.commit, *release, heard);
    if (!follows.ok()) return findings.push_back(finding::Fault("release", follows, kSeeDocs));
    return findings.push_back(
        finding::Ok("release", absl::StrCat("release ", release->manifest().sequence,
                                            " is signed, and follows the repository's history")));
  }
  const auto newest = ReadNewestRelease(settings.outbox);
  if (!newest.ok() || newest->has_value())
    return findings.push_back(finding::Fault("release", release.status(), kSeeDocs));
  const FileIds files = objects.PublishedFiles(tip.commit).value_or(FileIds());
  if (std::ranges::any_of(
          files, [](const auto& file) { return MonthOfDailyPath(file.first).has_value(); })) {
    findings.push_back(finding::Warning(
        "release", "the repository has days, and this state has made no release",
        "unless that is done, run `daybook adopt` on a clone before the first run"));
  }
}

}  // namespace

std::vector<v1::Finding> Diagnose(const PublishSettings& settings, Reporter& reporter) {
  StartGit();
  Findings findings;
  if (!DiagnoseCredential(settings, findings)) return findings;
  PublishSettings impatient = settings;
  impatient.config.timeout_seconds =
      std::min(settings.config.timeout_seconds, kDoctorPatienceSeconds);
  const auto destination = OpenDestination(impatient, true, reporter);
  const absl::StatusOr<Tip> tip =
      destination.ok() ? TryDestination(**destination) : destination.status();
  const std::string& shown = settings.repository.shown;
  if (!tip.ok()) {
    findings.push_back(finding::Fault("remote", At(shown, tip.status()), kSeeDocs));
    return findings;
  }
  const std::string& branch = settings.config.branch;
  if (tip->branch_exists || tip->commit.empty()) {
    findings.push_back(finding::Ok(
        "remote", absl::StrCat(shown, " can be written; branch ", branch,
                               tip->branch_exists ? " is at " + tip->commit.substr(0, 12)
                                                  : " will be made by the first release")));
  } else {
    findings.push_back(finding::Warning(
        "remote", absl::StrCat(shown, " has no branch ", branch, ", so publishing would make one"),
        "set publish.branch to the branch that the site is built from"));
  }
  DiagnoseHistory(settings, (*destination)->objects(), *tip, findings);
  return findings;
}

}  // namespace daybook::publish
