#include "services/publish/remote/remote.h"

#include <optional>
#include <utility>

#include "common/base/status.h"
#include "services/publish/git/folders.h"

namespace daybook::publish {
namespace {

constexpr char kMirrorFolder[] = "mirror.git";
// The last head that was fetched or pushed, which spares the next fetch its history.
constexpr char kMirrorReference[] = "refs/daybook/head";
// Exists from the moment that a run opens the mirror until it closes it with nothing amiss.
constexpr char kDoubtFile[] = "mirror-in-doubt";

absl::StatusOr<TemporaryFolder> MakeScratch(const Path& work) {
  absl::StatusOr<TemporaryFolder> scratch = TemporaryFolder::Make();
  // A container may have no other writable folder.
  if (!scratch.ok() && Exists(work)) return TemporaryFolder::Make(work);
  return scratch;
}

// By default libgit2 packs for a push with ten files and 256 MiB of deltas in memory.
absl::Status LimitPacking(git_repository* mirror) {
  Handle<git_config, git_config_free> config;
  RETURN_IF_ERROR(GitStatus(git_repository_config(config.out(), mirror), "set up the mirror"));
  for (const char* key : {"pack.windowMemory", "pack.deltaCacheSize"}) {
    RETURN_IF_ERROR(GitStatus(git_config_set_string(config.get(), key, "8m"), "set up the mirror"));
  }
  return absl::OkStatus();
}

absl::Status Remember(git_repository* mirror, const ObjectId& head) {
  return head.empty() ? absl::OkStatus() : SetReference(mirror, kMirrorReference, head);
}

class RemoteDestination : public Destination {
 public:
  RemoteDestination(RemoteSettings settings, Path work, const Reporter& reporter)
      : settings_(std::move(settings)), work_(std::move(work)), reporter_(reporter) {}

  ~RemoteDestination() override {
    if (sound_) RemoveAll(work_ / kDoubtFile).IgnoreError();
  }

  // After a kill or a failure the mirror is made anew, which is simpler and surer than mending it.
  absl::Status Open() {
    RETURN_IF_ERROR(MakeFolder(work_, 0700));
    absl::StatusOr<Descriptor> claim = LockFile(work_ / "mutex");
    if (absl::IsAborted(claim.status())) return Failure("another run is using ", work_.string());
    ASSIGN_OR_RETURN(claim_, std::move(claim));
    const Path folder = work_ / kMirrorFolder;
    if (!Exists(work_ / kDoubtFile)) mirror_ = OpenRepository(folder).value_or(RepositoryHandle());
    RETURN_IF_ERROR(WriteFile(work_ / kDoubtFile, ""));
    if (mirror_.get() == nullptr || !LastHeadIsReadable()) {
      RETURN_IF_ERROR(RemoveAll(folder));
      ASSIGN_OR_RETURN(mirror_, MakeRepository(folder, settings_.branch, true));
      RETURN_IF_ERROR(LimitPacking(mirror_.get()));
    }
    return PrepareLink(settings_, work_);
  }

  absl::Status OpenToRead() {
    ASSIGN_OR_RETURN(TemporaryFolder scratch, MakeScratch(work_));
    const Path& folder = scratch_.emplace(std::move(scratch)).path();
    ASSIGN_OR_RETURN(mirror_, MakeRepository(folder / kMirrorFolder, settings_.branch, true));
    return PrepareLink(settings_, folder);
  }

  absl::StatusOr<Tip> Fetch() override {
    ASSIGN_OR_RETURN(Tip tip, FetchTip(settings_, mirror_.get(), reporter_));
    RETURN_IF_ERROR(Remember(mirror_.get(), tip.commit));
    return tip;
  }

  Objects objects() const override { return Objects(mirror_.get()); }

  absl::Status Rehearse(const Tip&, const Content&) override {
    return TryPush(settings_, mirror_.get(), reporter_);
  }

  absl::StatusOr<bool> Advance(const Tip& tip, const ObjectId& commit, const Content&) override {
    if (commit != tip.commit || !tip.branch_exists) {
      const absl::Status pushed = Push(settings_, mirror_.get(), tip, commit, reporter_);
      if (absl::IsAborted(pushed)) {
        // Servers word a lost race in many ways, so look whether there was one.
        ASSIGN_OR_RETURN(const Tip current, Fetch());
        if (current != tip) return false;
        return Failure(pushed.message());
      }
      RETURN_IF_ERROR(pushed);
    }
    sound_ = Remember(mirror_.get(), commit).ok();
    return true;
  }

 private:
  bool LastHeadIsReadable() const {
    const absl::StatusOr<ObjectId> head = ResolveReference(mirror_.get(), kMirrorReference);
    return head.ok() && objects().PublishedFiles(*head).ok();
  }

  RemoteSettings settings_;
  Path work_;
  const Reporter& reporter_;
  Descriptor claim_;
  std::optional<TemporaryFolder> scratch_;
  RepositoryHandle mirror_;
  bool sound_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Destination>> OpenRemote(RemoteSettings settings, const Path& work,
                                                        bool read_only, Reporter& reporter) {
  auto remote = std::make_unique<RemoteDestination>(std::move(settings), work, reporter);
  RETURN_IF_ERROR(read_only ? remote->OpenToRead() : remote->Open());
  return std::unique_ptr<Destination>(std::move(remote));
}

}  // namespace daybook::publish
