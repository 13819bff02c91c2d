#include "services/publish/publisher/publisher.h"

#include <optional>
#include <utility>

#include "common/base/status.h"
#include "common/base/text.h"
#include "services/publish/local/local.h"
#include "services/publish/publisher/succession.h"
#include "services/publish/remote/remote.h"

namespace daybook::publish {
namespace {

// The release, and the placeholder where the branch has it.
Content ContentOf(const SignedRelease& release, const FileIds& present) {
  Content content{release.files(), [&release](const std::string& path) {
                    return path == kPlaceholderPath ? std::string() : release.Read(path);
                  }};
  if (IdAt(present, kPlaceholderPath) == BlobId("")) content.files[kPlaceholderPath] = BlobId("");
  return content;
}

absl::StatusOr<CommitText> DescribeRelease(const SignedRelease& release,
                                           const PublishSettings& settings, Instant now) {
  ASSIGN_OR_RETURN(const std::optional<Date> last, LastDay(release));
  const std::string subject =
      last ? "Publish figures through " + FormatDate(*last) : "Publish a release without days";
  return CommitText{
      .message = absl::StrCat(subject, "\n\nDaybook-Release: ", release.manifest().sequence, "\n"),
      .author_name = settings.config.author_name,
      .author_address = settings.config.author_address,
      .time = now,
      .offset_minutes = settings.calendar.zone().At(absl::FromUnixSeconds(now)).offset / 60};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Destination>> OpenDestination(const PublishSettings& settings,
                                                             bool read_only, Reporter& reporter) {
  const Address& address = settings.repository;
  const PublishConfig& config = settings.config;
  if (address.kind == Address::Kind::kLocal) {
    return OpenLocal(address.location, config.branch, read_only, reporter);
  }
  ASSIGN_OR_RETURN(Credentials credentials, LoadCredentials(address, config, settings.environment));
  return OpenRemote({address, std::move(credentials), config.branch, config.timeout_seconds},
                    settings.work, read_only, reporter);
}

absl::StatusOr<Delivery> Deliver(const SignedRelease& release, Destination& destination,
                                 const PublishSettings& settings, Instant now, bool dry_run,
                                 Reporter& reporter) {
  const std::string& branch = settings.config.branch;
  for (int64_t attempt = 0; attempt <= settings.config.rebase_retries; ++attempt) {
    if (reporter.Cancelled()) return absl::CancelledError("publishing was cancelled");
    if (attempt > 0) reporter.Note(absl::StrCat("branch ", branch, " moved; committing again"));
    ASSIGN_OR_RETURN(const Tip tip, destination.Fetch());
    const Objects objects = destination.objects();
    RETURN_IF_ERROR(CheckSuccession(objects, tip.commit, release, reporter));
    if (!tip.branch_exists && !tip.commit.empty()) {
      reporter.Warn(absl::StrCat("the repository has no branch ", branch,
                                 ", so it starts from the ",
                                 "default branch; set publish.branch if that is not meant"));
    }

    ASSIGN_OR_RETURN(const FileIds present, objects.PublishedFiles(tip.commit));
    const Content content = ContentOf(release, present);
    Delivery outcome{release.manifest().sequence, tip.commit, content.files != present};
    if (dry_run) {
      RETURN_IF_ERROR(destination.Rehearse(tip, content));
      return outcome;
    }
    if (outcome.changed) {
      ASSIGN_OR_RETURN(const CommitText text, DescribeRelease(release, settings, now));
      ASSIGN_OR_RETURN(outcome.commit, objects.Commit(tip.commit, content, text));
    }
    ASSIGN_OR_RETURN(const bool advanced, destination.Advance(tip, outcome.commit, content));
    if (advanced) return outcome;
  }
  return Failure("branch ", branch, " moved during each of ",
                 Counted(settings.config.rebase_retries + 1, "attempt"),
                 "; publish again, or raise publish.rebase_retries");
}

absl::StatusOr<Delivery> Publish(const PublishSettings& settings, Instant now, bool dry_run,
                                 Reporter& reporter) {
  StartGit();
  ASSIGN_OR_RETURN(const PublicKey key, PublicKey::Read(settings.gate_key));
  ASSIGN_OR_RETURN(const SignedRelease release,
                   SignedRelease::Open(settings.outbox, key, ReadKnownBlobs(settings.work)));
  const std::string& shown = settings.repository.shown;
  ASSIGN_OR_RETURN(const auto destination, At(shown, OpenDestination(settings, dry_run, reporter)));
  ASSIGN_OR_RETURN(Delivery outcome,
                   At(shown, Deliver(release, *destination, settings, now, dry_run, reporter)));
  if (!dry_run) WriteKnownBlobs(settings.work, release.Blobs());
  return outcome;
}

}  // namespace daybook::publish
