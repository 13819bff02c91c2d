// Makes the process give up the network, other programs, and all files but its own.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/files.h"

namespace daybook::gate {

// Paths that do not exist are left out, and stay out of reach.
struct Reach {
  // Files, or folders with all below them.
  std::vector<Path> read;
  std::vector<Path> write;
  // Folders in which Unix sockets are made or dialled.
  std::vector<Path> sockets;
};

struct Confinement {
  // Such as "seccomp, Landlock ABI 4".
  std::string Text() const;

  // Zero where the kernel has no Landlock, or only its first version: files are then guarded by
  // their permissions alone.
  int landlock_abi = 0;
};

// It cannot be undone. Call it before any thread is started, since Landlock binds only the caller
// and its later threads. Without seccomp it fails.
absl::StatusOr<Confinement> Confine(const Reach& reach);

// Its two halves. The first gives the Landlock ABI in force.
absl::StatusOr<int> ConfineFiles(const Reach& reach);
absl::Status ConfineCalls();

}  // namespace daybook::gate
