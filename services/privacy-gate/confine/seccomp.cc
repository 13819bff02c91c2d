#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

#include <seccomp.h>

#include "common/base/status.h"
#include "services/privacy-gate/confine/confine.h"

namespace daybook::gate {
namespace {

constexpr const char* kRefusedCalls[] = {
    // A ring opens sockets without the calls that are checked here.
    "io_uring_setup", "io_uring_enter", "io_uring_register",
    // Other programs, and other processes' memory and descriptors.
    "execve", "execveat", "ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd",
    // Ways around paths, and into the kernel.
    "open_by_handle_at", "mount", "umount2", "pivot_root", "chroot", "open_tree", "move_mount",
    "fsopen", "fsmount", "unshare", "setns", "bpf", "perf_event_open", "userfaultfd", "init_module",
    "finit_module", "kexec_load", "kexec_file_load",
    // Channels to other processes that have no path.
    "add_key", "request_key", "keyctl", "shmget", "shmat", "msgget", "msgsnd", "semget", "mq_open"};

// Each function gives 0, or a negative errno.
int Refuse(scmp_filter_ctx filter, int call, const scmp_arg_cmp* condition = nullptr) {
  return seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), call, condition != nullptr ? 1 : 0,
                                condition);
}

int AddRules(scmp_filter_ctx filter) {
  // Calls through another architecture's table, such as i386's, would miss every rule.
  if (int error = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS)) {
    return error;
  }
  const scmp_arg_cmp not_unix{0, SCMP_CMP_NE, AF_UNIX, 0};
  if (int error = Refuse(filter, SCMP_SYS(socket), &not_unix)) return error;
  if (int error = Refuse(filter, SCMP_SYS(socketpair), &not_unix)) return error;
  const scmp_arg_cmp types_on_terminal{1, SCMP_CMP_MASKED_EQ, 0xffffffff, TIOCSTI};
  if (int error = Refuse(filter, SCMP_SYS(ioctl), &types_on_terminal)) return error;
  for (const char* name : kRefusedCalls) {
    const int call = seccomp_syscall_resolve_name(name);
    if (int error = call == __NR_SCMP_ERROR ? -ENOSYS : Refuse(filter, call)) return error;
  }
  return seccomp_load(filter);
}

}  // namespace

absl::Status ConfineCalls() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                                 &seccomp_release);
  if (const int error = filter ? AddRules(filter.get()) : -ENOMEM) {
    return At("the gate does not run unconfined",
              SystemError("seccomp", "give up the network", -error));
  }
  return absl::OkStatus();
}

}  // namespace daybook::gate
