#include "services/privacy-gate/confine/confine.h"

#include <sys/prctl.h>

#include <cerrno>

#include "common/base/status.h"

namespace daybook::gate {

std::string Confinement::Text() const {
  return landlock_abi > 0 ? absl::StrCat("seccomp, Landlock ABI ", landlock_abi)
                          : "seccomp, no Landlock";
}

absl::StatusOr<Confinement> Confine(const Reach& reach) {
  // A core file would hold the key, and a debugger of the same user could read it.
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0) {
    return SystemError("confinement", "give up privileges", errno);
  }
  Confinement confinement;
  ASSIGN_OR_RETURN(confinement.landlock_abi, ConfineFiles(reach));
  RETURN_IF_ERROR(ConfineCalls());
  return confinement;
}

}  // namespace daybook::gate
