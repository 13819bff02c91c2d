#include <filesystem>
#include <functional>

#include "tests/services/publish/fixture.h"

namespace daybook::publish {
namespace {

using testing::Contains;
using testing::HasSubstr;
using LocalTest = PublishTest;

TEST_F(LocalTest, MakesACleanCheckoutAndCommitsOnceARelease) {
  SignAndPublish(June(2));
  EXPECT_EQ(OnDisk(kJune), June(2)[kJune]);
  EXPECT_EQ(Git({"status", "--porcelain", "--branch"}), "## main");
  EXPECT_EQ(Git({"log", "--format=%an|%s|%aI"}),
            "Daybook|Publish figures through 2025-06-02|2025-07-01T02:00:00+00:00");
  const Delivery again = PublishNow().value();
  EXPECT_FALSE(again.changed);
  EXPECT_EQ(again.commit, Git({"rev-parse", "main"}));
  EXPECT_EQ(Git({"fsck", "--strict"}), "");
}

TEST_F(LocalTest, DryRunMakesNothing) {
  Sign(June(1));
  EXPECT_TRUE(PublishNow(true).value().changed);
  EXPECT_FALSE(Exists(repo_));
  CommitByHand({{"README.md", "site"}});
  const std::string objects = Git({"count-objects"});
  EXPECT_TRUE(PublishNow(true).value().changed);
  EXPECT_EQ(Git({"count-objects"}), objects);
  EXPECT_FALSE(Exists(repo_ / ".git/daybook"));
}

TEST_F(LocalTest, OtherWorkIsNeitherCommittedNorLost) {
  CommitByHand({{"index.html", "1"}, {"_data/menu.yml", "1"}});
  Put({{"index.html", "staged"}});
  Git({"add", "index.html"});
  Put({{"_data/menu.yml", "edited"}, {"notes.txt", "untracked"}});
  const std::string before = Git({"status", "--porcelain"});
  SignAndPublish(June(1));
  EXPECT_EQ(Git({"status", "--porcelain"}), before);
  EXPECT_EQ(Git({"diff", "--name-only", "HEAD~", "HEAD"}),
            "_data/summary.json\ndata/daily/2025-06.json\ndata/index.json\ndata/manifest.json");
}

TEST_F(LocalTest, EditedStagedOrUntrackedFileIsNotOverwritten) {
  SignAndPublish(June(1));
  Files next = June(2);
  next["data/growth.json"] = "{}";
  Sign(next);
  Put({{kJune, "mine"}});
  EXPECT_THAT(PublishNow(), FailsWith("uncommitted"));
  EXPECT_EQ(OnDisk(kJune), "mine");

  Git({"add", kJune});
  Put({{kJune, June(1)[kJune]}});
  EXPECT_THAT(PublishNow(), FailsWith("uncommitted"));

  Git({"reset", "--hard"});
  Put({{"data/growth.json", "mine"}});
  EXPECT_THAT(PublishNow(true), FailsWith("uncommitted"));
  EXPECT_THAT(PublishNow(), FailsWith("uncommitted"));
  EXPECT_EQ(Commits(), "1");

  Git({"stash", "--include-untracked"});
  EXPECT_TRUE(PublishNow().value().changed);
}

TEST_F(LocalTest, EditToAFileThatTheReleaseLeavesAloneStays) {
  SignAndPublish(June(1));
  Put({{"data/index.json", "mine"}});
  SignAndPublish(June(2));
  EXPECT_EQ(OnDisk("data/index.json"), "mine");
  EXPECT_EQ(Git({"show", "main:data/index.json"}), "{}");
  EXPECT_THAT(heard_.warnings, Contains(HasSubstr("uncommitted")));
}

TEST_F(LocalTest, DeletedFilesComeBackWithoutACommit) {
  SignAndPublish(June(1));
  std::filesystem::remove_all(repo_ / "data");
  EXPECT_FALSE(PublishNow().value().changed);
  EXPECT_EQ(Git({"status", "--porcelain"}), "");
}

TEST_F(LocalTest, CommittedTamperingIsUndoneWithAWarning) {
  SignAndPublish(June(1));
  CommitByHand({{"data/index.json", "forged"}, {"data/notes/names.txt", "alice"}});
  EXPECT_TRUE(PublishNow().value().changed);
  EXPECT_EQ(Git({"diff", "HEAD~2"}), "");
  EXPECT_EQ(Git({"status", "--porcelain"}), "");
  EXPECT_THAT(heard_.warnings, Contains(HasSubstr("2 files")));
}

TEST_F(LocalTest, FreshRepositoryWhoseDefaultBranchHasAnotherName) {
  Git({"init", "-b", "master"});
  SignAndPublish(June(1));
  EXPECT_EQ(Git({"status", "--porcelain", "--branch"}), "## main");
}

TEST_F(LocalTest, BareRepositoryWithPackedReferences) {
  Git({"init", "--bare", "-b", "master"});
  SignAndPublish(June(1));
  Git({"gc", "--quiet"});
  SignAndPublish(June(2));
  EXPECT_EQ(Git({"show", "HEAD:_data/summary.json"}), "2");
  EXPECT_EQ(Commits(), "2");
  EXPECT_FALSE(Exists(repo_ / "data"));
}

TEST_F(LocalTest, AnotherBranchsCheckoutIsLeftAlone) {
  SignAndPublish(June(1));
  Git({"switch", "-c", "draft"});
  SignAndPublish(June(2));
  EXPECT_EQ(OnDisk(kSummaryPath), "1");
  EXPECT_EQ(Commits(), "2");
  EXPECT_THAT(heard_.warnings, Contains(HasSubstr("not checked out")));
}

TEST_F(LocalTest, BranchInALinkedWorkTreeIsPublishedThereAlone) {
  SignAndPublish(June(1));
  Git({"switch", "-c", "draft"});
  Git({"worktree", "add", "../linked", "main"});
  Sign(June(2));
  EXPECT_THAT(PublishNow(), FailsWith("another work tree"));
  settings_.repository.location = repo_ = folder_.path() / "linked";
  EXPECT_TRUE(PublishNow().value().changed);
  EXPECT_EQ(Git({"status", "--porcelain"}), "");
  EXPECT_EQ(OnDisk(kSummaryPath), "2");
}

TEST_F(LocalTest, MisnamedBranchDoesNotSlipPastPublishedHistory) {
  CommitByHand(June(2));
  settings_.config.branch = "pages/data";
  Sign(June(3));
  EXPECT_THAT(PublishNow(), FailsWith("daybook adopt"));
}

TEST_F(LocalTest, FolderWithOtherFilesIsNotMadeARepository) {
  Put({{"thesis.tex", ""}});
  Sign(June(1));
  EXPECT_TRUE(absl::IsInvalidArgument(PublishNow().status()));
}

TEST_F(LocalTest, LinkInTheCheckoutIsNotWrittenThrough) {
  Git({"init", "-b", "main"});
  std::filesystem::create_directory_symlink(folder_.path(), repo_ / "_data");
  Sign(June(1));
  EXPECT_THAT(PublishNow(), FailsWith("not a plain folder"));
  EXPECT_FALSE(Exists(folder_.path() / "summary.json"));
}

TEST_F(LocalTest, GitsOwnLockIsRespected) {
  SignAndPublish(June(1));
  Put({{".git/index.lock", ""}});
  Sign(June(2));
  EXPECT_THAT(PublishNow(), FailsWith("another git command"));
  EXPECT_TRUE(Exists(repo_ / ".git/index.lock"));
}

// Lets something happen just before each attempt to move the branch.
class Raced : public Destination {
 public:
  Raced(Destination& real, std::function<void()> rival) : real_(real), rival_(std::move(rival)) {}
  absl::StatusOr<Tip> Fetch() override { return real_.Fetch(); }
  Objects objects() const override { return real_.objects(); }
  absl::Status Rehearse(const Tip& tip, const Content& content) override {
    return real_.Rehearse(tip, content);
  }
  absl::StatusOr<bool> Advance(const Tip& tip, const ObjectId& commit,
                               const Content& content) override {
    rival_();
    return real_.Advance(tip, commit, content);
  }

 private:
  Destination& real_;
  std::function<void()> rival_;
};

TEST_F(LocalTest, MovedBranchIsBuiltOnAnewUntilTheRetriesRunOut) {
  SignAndPublish(June(1));
  Sign(June(2));
  const SignedRelease release = SignedRelease::Open(outbox_, key_.Public()).value();
  const auto real = OpenDestination(settings_, false, heard_).value();
  int rivals = 5;
  Raced raced(*real, [&] {
    if (rivals-- > 0) CommitByHand({{"index.html", absl::StrCat(rivals)}});
  });
  EXPECT_THAT(Deliver(release, raced, settings_, 1, false, heard_), FailsWith("4 attempts"));
  EXPECT_TRUE(Deliver(release, raced, settings_, 1, false, heard_).value().changed);
  EXPECT_EQ(Commits(), "7");
  EXPECT_EQ(Git({"show", "main:index.html"}), "0");
}

}  // namespace
}  // namespace daybook::publish
