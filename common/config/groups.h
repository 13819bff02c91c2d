// groups.yaml: the allowlist of all that may be named.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/config/section.h"

namespace daybook {

struct Group {
  bool operator==(const Group&) const = default;

  std::string name;
  std::string department;
  std::string division;
  std::string type;
};

struct GroupsConfig {
  // By name, ascending. Accounts that share a display name are one group.
  std::vector<Group> groups;
  // From an account, in lower case, to its place in `groups`. An account whose display name is the
  // fallback's is not here.
  std::map<std::string, size_t> accounts;
  // The accounts whose entry has no display name, or the fallback's. They are never named, and
  // count for the department and division of their Group where it has them. Its name is empty.
  std::map<std::string, Group> unnamed_accounts;
  Group fallback{"Other", "Other", "Other", "other"};
  // As Slurm spells them.
  std::set<std::string> partitions;
  std::set<std::string> qos;
};

GroupsConfig ReadGroupsConfig(ConfigSection file);

// Whether `text` may be a key of a published map: 1 to 64 letters, digits and _ . : + / -
bool IsToken(absl::string_view text);

}  // namespace daybook
