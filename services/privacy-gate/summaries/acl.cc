#include "services/privacy-gate/summaries/acl.h"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/base/status.h"

namespace daybook::gate {
namespace {

constexpr const char* kAccessList = "system.posix_acl_access";
constexpr const char* kDefaultList = "system.posix_acl_default";

struct AccessList {
  posix_acl_xattr_header header;
  std::array<posix_acl_xattr_entry, 5> entries;
};

posix_acl_xattr_entry AclEntry(uint16_t tag, uint16_t rights,
                               uint32_t id = static_cast<uint32_t>(ACL_UNDEFINED_ID)) {
  return {htole16(tag), htole16(rights), htole32(id)};
}

absl::Status NoAcls(const Path& path) {
  return Failure(path.string(),
                 ": this file system keeps no POSIX ACLs, so summaries could not be private; mount "
                 "it with `acl`, or set job_summaries.folder to one that does (NFSv4 does not)");
}

}  // namespace

absl::Status AllowOnly(uint32_t uid, int descriptor, bool is_folder, const Path& path) {
  const uint16_t read = ACL_READ | (is_folder ? ACL_EXECUTE : 0);
  const AccessList list{
      {htole32(POSIX_ACL_XATTR_VERSION)},
      {AclEntry(ACL_USER_OBJ, read | ACL_WRITE), AclEntry(ACL_USER, read, uid),
       AclEntry(ACL_GROUP_OBJ, 0), AclEntry(ACL_MASK, read), AclEntry(ACL_OTHER, 0)}};
  if (fsetxattr(descriptor, kAccessList, &list, sizeof list, 0) != 0) {
    return errno == ENOTSUP ? NoAcls(path) : SystemError(path.string(), "set its ACL", errno);
  }
  // A list inherited from above would pass to the files.
  if (is_folder) fremovexattr(descriptor, kDefaultList);
  AccessList kept{};
  if (fgetxattr(descriptor, kAccessList, &kept, sizeof kept) != sizeof kept ||
      std::memcmp(&kept, &list, sizeof list) != 0) {
    return NoAcls(path);
  }
  return absl::OkStatus();
}

absl::Status CheckAclSupport(const Path& folder) {
  if (getxattr(folder.c_str(), kAccessList, nullptr, 0) >= 0 || errno == ENODATA) {
    return absl::OkStatus();
  }
  return errno == ENOTSUP ? NoAcls(folder) : SystemError(folder.string(), "read its ACL", errno);
}

}  // namespace daybook::gate
