#include "services/publish/local/local.h"

#include <unistd.h>

#include <cerrno>
#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "services/publish/git/folders.h"
#include "services/publish/local/checkout.h"
#include "services/publish/local/git_lock.h"

namespace daybook::publish {
namespace {

// A new repository is made in here, and its .git then moved up, so that none is ever half-made.
constexpr char kNursery[] = ".daybook-new";

absl::Status RequireEmpty(const Path& folder) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(folder));
  for (const std::string& name : names) {
    if (name == kNursery || name == "lost+found") continue;
    return UsageError("the folder has files but is not the top of a git repository; give a new ",
                      "folder, or run `git init` there and commit them",
                      Exists(folder / "data/daily") ? ", then `daybook adopt` its days" : "");
  }
  return absl::OkStatus();
}

absl::Status RequireWritable(const Path& path) {
  const Path existing = NearestExisting(path);
  if (access(existing.c_str(), W_OK) != 0) return SystemError(existing.string(), "write", errno);
  return absl::OkStatus();
}

absl::Status CreateRepository(const Path& folder, const std::string& branch) {
  RETURN_IF_ERROR(MakeFolder(folder));
  RETURN_IF_ERROR(RemoveAll(folder / kNursery));
  RETURN_IF_ERROR(MakeRepository(folder / kNursery, branch, false).status());
  return MoveIntoPlace(folder / kNursery / ".git", folder / ".git");
}

// Stands for a repository that a dry run does not make.
class UnmadeDestination : public Destination {
 public:
  absl::StatusOr<Tip> Fetch() override { return Tip(); }
  Objects objects() const override { return Objects(nullptr); }
  absl::Status Rehearse(const Tip&, const Content&) override { return absl::OkStatus(); }
  absl::StatusOr<bool> Advance(const Tip&, const ObjectId&, const Content&) override {
    return absl::InternalError("a repository that was opened to be read was written");
  }
};

class LocalDestination : public Destination {
 public:
  LocalDestination(RepositoryHandle repository, std::string branch, Reporter& reporter)
      : repository_(std::move(repository)), branch_(std::move(branch)), reporter_(reporter) {}

  // Shuts out other runs, and clears away what a killed one left.
  absl::Status Claim() {
    RETURN_IF_ERROR(MakeFolder(OwnFolder()));
    absl::StatusOr<Descriptor> claim = LockFile(OwnFolder() / "mutex");
    if (absl::IsAborted(claim.status())) return Failure("another run is publishing to it");
    ASSIGN_OR_RETURN(claim_, std::move(claim));
    for (const Path& file : {GitFolder() / "index", GitFolder() / "HEAD", BranchFile()}) {
      GitLock::ClearStale(file);
    }
    return RemoveAll(Staging());
  }

  absl::StatusOr<Tip> Fetch() override {
    ASSIGN_OR_RETURN(ObjectId head, ResolveReference(repository_.get(), BranchReference(branch_)));
    if (!head.empty()) return Tip{head, true};
    ASSIGN_OR_RETURN(head, ResolveReference(repository_.get(), "HEAD"));
    return Tip{head, false};
  }

  Objects objects() const override { return Objects(repository_.get()); }

  absl::Status Rehearse(const Tip& tip, const Content& content) override {
    RETURN_IF_ERROR(RequireWritable(CommonFolder() / "objects"));
    return PlanCheckout(tip, content).status();
  }

  absl::StatusOr<bool> Advance(const Tip& tip, const ObjectId& commit,
                               const Content& content) override {
    RETURN_IF_ERROR(MakeFolder(Staging()));
    absl::StatusOr<bool> advanced = AdvanceUnderLocks(tip, commit, content);
    RemoveAll(Staging()).IgnoreError();
    return advanced;
  }

 private:
  Path GitFolder() const { return git_repository_path(repository_.get()); }
  Path CommonFolder() const { return git_repository_commondir(repository_.get()); }
  Path BranchFile() const { return CommonFolder() / BranchReference(branch_); }
  Path OwnFolder() const { return CommonFolder() / "daybook"; }
  Path Staging() const { return OwnFolder() / "staging"; }
  // While the checkout is moved to a new commit, this file lists the commits that it is leaving.
  Path Journal() const { return OwnFolder() / "leaving"; }

  bool HeadIsOnBranch() const {
    ReferenceHandle head;
    if (git_reference_lookup(head.out(), repository_.get(), "HEAD") != 0) return false;
    const char* target = git_reference_symbolic_target(head.get());
    return target != nullptr && target == BranchReference(branch_);
  }

  // As after a `git init` whose default branch has another name.
  bool ShouldTakeHead(const Tip& tip) const { return tip.commit.empty() && !HeadIsOnBranch(); }

  std::string ReadJournal() const { return ReadFile(Journal()).value_or(""); }

  // None where the branch is not checked out.
  absl::StatusOr<std::optional<CheckoutUpdate>> PlanCheckout(const Tip& tip,
                                                             const Content& content) {
    if (git_repository_state(repository_.get()) != GIT_REPOSITORY_STATE_NONE) {
      return Failure("a merge, rebase or the like is under way in the checkout; finish or abort ",
                     "it, and publish again");
    }
    const bool bare = git_repository_is_bare(repository_.get()) != 0;
    if (bare || (!HeadIsOnBranch() && !ShouldTakeHead(tip))) {
      RETURN_IF_ERROR(RequireNoOtherCheckout(bare));
      return std::optional<CheckoutUpdate>();
    }
    std::vector<FileIds> committed(1);
    ASSIGN_OR_RETURN(committed[0], objects().PublishedFiles(tip.commit));
    const std::vector<ObjectId> left = absl::StrSplit(ReadJournal(), '\n', absl::SkipEmpty());
    for (const ObjectId& commit : left) {
      committed.push_back(objects().PublishedFiles(commit).value_or(FileIds()));
    }
    ASSIGN_OR_RETURN(CheckoutUpdate update,
                     CheckoutUpdate::Plan(repository_.get(), committed, content, reporter_));
    return std::optional<CheckoutUpdate>(std::move(update));
  }

  absl::Status RequireNoOtherCheckout(bool bare) {
    ReferenceHandle branch;
    if (git_branch_lookup(branch.out(), repository_.get(), branch_.c_str(), GIT_BRANCH_LOCAL) ==
            0 &&
        git_branch_is_checked_out(branch.get()) == 1) {
      return Failure("branch ", branch_, " is checked out in another work tree; give that one");
    }
    if (!bare) {
      reporter_.Warn(absl::StrCat("branch ", branch_, " is not checked out, so the working tree ",
                                  "does not show the release; `git switch ", branch_,
                                  "` before `daybook site` or `daybook verify`"));
    }
    return absl::OkStatus();
  }

  absl::Status WriteLockedFile(const Path& file, const std::string& line) const {
    const Path staged = Staging() / "reference";
    RETURN_IF_ERROR(WriteFile(staged, line + "\n"));
    RETURN_IF_ERROR(Sync(staged));
    RETURN_IF_ERROR(MoveIntoPlace(staged, file));
    return Sync(file.parent_path());
  }

  absl::StatusOr<bool> AdvanceUnderLocks(const Tip& tip, const ObjectId& commit,
                                         const Content& content) {
    ASSIGN_OR_RETURN(const GitLock index_lock, GitLock::Take(GitFolder() / "index"));
    ASSIGN_OR_RETURN(const GitLock head_lock, GitLock::Take(GitFolder() / "HEAD"));
    ASSIGN_OR_RETURN(const GitLock branch_lock, GitLock::Take(BranchFile()));
    ASSIGN_OR_RETURN(const Tip current, Fetch());
    if (current != tip) return false;

    ASSIGN_OR_RETURN(const std::optional<CheckoutUpdate> checkout, PlanCheckout(tip, content));
    if (checkout) RETURN_IF_ERROR(checkout->Stage(content, Staging()));
    if (checkout && commit != tip.commit) {
      RETURN_IF_ERROR(WriteLockedFile(Journal(), ReadJournal() + tip.commit));
    }
    if (ShouldTakeHead(tip)) {
      RETURN_IF_ERROR(WriteLockedFile(GitFolder() / "HEAD", "ref: " + BranchReference(branch_)));
    }
    if (commit != tip.commit || !tip.branch_exists) {
      RETURN_IF_ERROR(WriteLockedFile(BranchFile(), commit));
    }
    if (checkout) {
      RETURN_IF_ERROR(checkout->Apply(Staging()));
      RETURN_IF_ERROR(RemoveAll(Journal()));
    }
    return true;
  }

  RepositoryHandle repository_;
  std::string branch_;
  Reporter& reporter_;
  Descriptor claim_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Destination>> OpenLocal(const Path& folder,
                                                       const std::string& branch, bool read_only,
                                                       Reporter& reporter) {
  absl::StatusOr<RepositoryHandle> repository = OpenRepository(folder);
  if (absl::IsNotFound(repository.status())) {
    RETURN_IF_ERROR(RequireEmpty(folder));
    RETURN_IF_ERROR(RequireWritable(folder));
    if (read_only) return std::unique_ptr<Destination>(std::make_unique<UnmadeDestination>());
    RETURN_IF_ERROR(CreateRepository(folder, branch));
    repository = OpenRepository(folder);
  }
  RETURN_IF_ERROR(repository.status());
  auto local = std::make_unique<LocalDestination>(*std::move(repository), branch, reporter);
  if (!read_only) {
    RETURN_IF_ERROR(local->Claim());
    RETURN_IF_ERROR(RemoveAll(folder / kNursery));
  }
  return std::unique_ptr<Destination>(std::move(local));
}

}  // namespace daybook::publish
