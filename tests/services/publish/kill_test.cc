// Kills a publication before each system call that changes a file, and publishes again.
// DAYBOOK_KILL_STRIDE=1 tries every such moment.

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <functional>

#include "services/publish/git/folders.h"
#include "tests/services/publish/fixture.h"

namespace daybook::publish {
namespace {

enum class Fate { kKilled, kFinished, kUntraceable };

// Names calls that only look, since the others differ from one architecture to the next.
bool MayChangeAFile(pid_t child) {
  __ptrace_syscall_info call{};
  ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call);
  if (call.op != PTRACE_SYSCALL_INFO_ENTRY) return false;
  switch (call.entry.nr) {
    case SYS_openat:
      return (call.entry.args[2] & O_CREAT) != 0;
#ifdef SYS_access
    case SYS_access:
    case SYS_readlink:
#endif
    case SYS_newfstatat:
    case SYS_fstat:
    case SYS_read:
    case SYS_close:
    case SYS_getdents64:
    case SYS_fsync:
    case SYS_fcntl:
    case SYS_brk:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_getpid:
    case SYS_geteuid:
      return false;
    default:
      return true;
  }
}

Fate KillAtMoment(int moment, const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) _exit(1);
    raise(SIGSTOP);
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (!WIFSTOPPED(status)) return Fate::kUntraceable;
  ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
  while (moment >= 0) {
    ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status)) return Fate::kFinished;
    if (MayChangeAFile(child)) --moment;
  }
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return Fate::kKilled;
}

class KillTest : public PublishTest {
 protected:
  // `nights` releases are published undisturbed first. The run after the kill has a newer release
  // at every other moment, as the next night's would.
  void Sweep(int nights) {
    StartGit();
    const char* stride_text = std::getenv("DAYBOOK_KILL_STRIDE");
    const int stride = stride_text == nullptr ? 11 : std::stoi(stride_text);
    int moment = 0;
    for (;; moment += stride) {
      SCOPED_TRACE(absl::StrCat("moment ", moment));
      Reset(nights);
      const Fate fate = KillAtMoment(moment, [this] { PublishNow().IgnoreError(); });
      if (fate == Fate::kUntraceable) GTEST_SKIP() << "ptrace is not allowed here";
      const int days = nights + 1 + moment % 2;
      if (moment % 2 == 1) Sign(June(days));
      ExpectRecovery(nights, days);
      if (fate == Fate::kFinished || HasFailure()) break;
    }
    EXPECT_GT(moment, 40);
    RecordProperty("moments", moment);
  }

 private:
  void Reset(int nights) {
    ASSERT_TRUE(RemoveAll(repo_).ok() && RemoveAll(outbox_).ok());
    ledger_ = Ledger();
    for (int night = 1; night <= nights; ++night) SignAndPublish(June(night));
    Sign(June(nights + 1));
  }

  void ExpectRecovery(int nights, int days) {
    const absl::StatusOr<Delivery> outcome = PublishNow();
    ASSERT_TRUE(outcome.ok()) << outcome.status();
    EXPECT_EQ(OnDisk(kJune), June(days)[kJune]);
    EXPECT_EQ(Git({"status", "--porcelain"}), "");
    EXPECT_THAT(std::stoi(Commits()), testing::AnyOf(nights + 1, days));
    EXPECT_THAT(heard_.warnings, testing::IsEmpty());
    for (const auto& entry : std::filesystem::recursive_directory_iterator(repo_)) {
      EXPECT_NE(entry.path().extension(), ".lock") << entry.path();
    }
  }
};

TEST_F(KillTest, WhileTheRepositoryIsMade) { Sweep(0); }
TEST_F(KillTest, DuringANightlyCommit) { Sweep(1); }

}  // namespace
}  // namespace daybook::publish
