#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {
namespace {

std::optional<GroupIndex> LookUp(const absl::flat_hash_map<std::string, GroupIndex>& groups,
                                 absl::string_view key) {
  const auto found = groups.find(key);
  if (found == groups.end()) return std::nullopt;
  return found->second;
}

}  // namespace

Rules::Rules(const Config& config, Date today)
    : config_(config),
      today_(today),
      by_account_(config.groups.accounts.begin(), config.groups.accounts.end()) {
  for (GroupIndex group = 0; group < groups().size(); ++group) {
    by_name_.emplace(groups()[group].name, group);
  }
}

std::optional<GroupIndex> Rules::GroupOfAccount(absl::string_view account) const {
  return LookUp(by_account_, account);
}

std::optional<GroupIndex> Rules::GroupNamed(absl::string_view name) const {
  return LookUp(by_name_, name);
}

std::vector<std::optional<GroupIndex>> Rules::GroupsOf(const v1::PersonalUsage& rows) const {
  std::vector<std::optional<GroupIndex>> owners;
  owners.reserve(rows.accounts_size());
  for (const std::string& account : rows.accounts()) owners.push_back(GroupOfAccount(account));
  return owners;
}

std::optional<GroupIndex> Rules::OwnerOf(const v1::Block& block) const {
  std::optional<GroupIndex> owner;
  for (const std::string& account : block.accounts()) {
    const std::optional<GroupIndex> group = GroupOfAccount(account);
    if (!group || (owner && owner != group)) return std::nullopt;
    owner = group;
  }
  return owner;
}

std::optional<GroupIndex> Rules::ShownAs(const v1::Block& block) const {
  if (block.withdrawn() || block.margin() < k()) return std::nullopt;
  return OwnerOf(block);
}

absl::string_view Rules::Model(const std::string& name) const {
  if (name == kUnspecifiedModel || config_.cluster.gpu_models.contains(name)) return name;
  return kOtherLabel;
}

absl::string_view Rules::Partition(const std::string& name) const {
  if (config_.groups.partitions.contains(name)) return name;
  return kOtherLabel;
}

absl::string_view Rules::Qos(const std::string& name) const {
  if (config_.groups.qos.contains(name)) return name;
  return kOtherLabel;
}

}  // namespace daybook::gate
