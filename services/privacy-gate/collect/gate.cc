#include "services/privacy-gate/collect/gate.h"

#include "common/base/status.h"

namespace daybook::gate {

absl::StatusOr<Descriptor> LockGate(const Gate& gate) {
  RETURN_IF_ERROR(MakeFolder(gate.state, 0700));
  absl::StatusOr<Descriptor> lock = LockFile(gate.state / "lock");
  if (absl::IsAborted(lock.status())) {
    return absl::AbortedError(
        absl::StrCat(gate.state.string(), ": another run is using this ledger; wait for it"));
  }
  return lock;
}

}  // namespace daybook::gate
