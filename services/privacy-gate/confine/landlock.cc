#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "common/base/status.h"
#include "services/privacy-gate/confine/confine.h"

namespace daybook::gate {
namespace {

// What is newer than Debian 12's headers, with the ABI that brought it.
constexpr uint64_t kFirstRights = (uint64_t{1} << 13) - 1;
constexpr uint64_t kRefer = uint64_t{1} << 13;        // 2
constexpr uint64_t kTruncate = uint64_t{1} << 14;     // 3
constexpr uint64_t kBindAndConnectTcp = 3;            // 4
constexpr uint64_t kDeviceIoctl = uint64_t{1} << 15;  // 5
constexpr uint64_t kAbstractSocketsAndSignals = 3;    // 6
constexpr uint64_t kDialSocket = uint64_t{1} << 16;   // 9

struct Ruleset {
  uint64_t files = 0;
  uint64_t network = 0;
  uint64_t scopes = 0;
};

constexpr uint64_t kReading = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t kWriting = kReading | LANDLOCK_ACCESS_FS_WRITE_FILE |
                              LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                              LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | kRefer |
                              kTruncate;
constexpr uint64_t kSockets =
    LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_REMOVE_FILE | kDialSocket;
constexpr uint64_t kForFiles =
    LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;

Ruleset AllThatIsKnown(int abi) {
  const auto since = [&](int first, uint64_t rights) { return abi >= first ? rights : 0; };
  return {
      kFirstRights | kRefer | since(3, kTruncate) | since(5, kDeviceIoctl) | since(9, kDialSocket),
      since(4, kBindAndConnectTcp), since(6, kAbstractSocketsAndSignals)};
}

absl::Status Allow(const Descriptor& ruleset, const std::vector<Path>& paths, uint64_t rights) {
  for (const Path& path : paths) {
    const Descriptor target(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status {};
    if (!target.valid() || fstat(target.get(), &status) != 0) continue;
    landlock_path_beneath_attr rule{S_ISDIR(status.st_mode) ? rights : rights & kForFiles,
                                    target.get()};
    if (rule.allowed_access == 0) continue;
    if (syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
      return SystemError(path.string(), "add a Landlock rule for it", errno);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> ConfineFiles(const Reach& reach) {
  const auto abi = static_cast<int>(
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION));
  // ABI 1 forbids every rename between folders, by which a release is put in place.
  if (abi < 2) return 0;
  // An older kernel takes the longer struct, as long as what it does not know is zero.
  const Ruleset known = AllThatIsKnown(abi);
  const Descriptor ruleset(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &known, sizeof known, 0)));
  if (!ruleset.valid()) return SystemError("confinement", "make a Landlock ruleset", errno);
  RETURN_IF_ERROR(Allow(ruleset, reach.read, kReading));
  RETURN_IF_ERROR(Allow(ruleset, reach.write, kWriting & known.files));
  RETURN_IF_ERROR(Allow(ruleset, reach.sockets, kSockets & known.files));
  if (syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0) {
    return SystemError("confinement", "enforce the Landlock ruleset", errno);
  }
  return abi;
}

}  // namespace daybook::gate
