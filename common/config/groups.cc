#include "common/config/groups.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "common/base/text.h"

namespace daybook {
namespace {

constexpr size_t kLongestGroupText = 200;

// Without a display name, a group needs no type.
Group ReadGroup(ConfigSection section, Group group) {
  for (const auto& [key, text] :
       {std::pair{"display_name", &group.name}, std::pair{"department", &group.department},
        std::pair{"division", &group.division}, std::pair{"type", &group.type}}) {
    section.Read(key, *text);
    const bool optional =
        text == &group.name ? !section.Has(key) : text == &group.type && group.name.empty();
    if (text->empty() && !optional) {
      section.Fail(key,
                   "missing; an account needs department and division and, to be named itself, "
                   "display_name and type");
    } else if (text->size() > kLongestGroupText ||
               std::any_of(text->begin(), text->end(), absl::ascii_iscntrl)) {
      section.Fail(key, absl::StrCat("use one line of at most ", kLongestGroupText, " bytes"));
    }
  }
  return group;
}

std::set<std::string> ReadLabels(ConfigSection file, const std::string& key) {
  std::vector<std::string> labels;
  file.Read(key, labels);
  for (const std::string& label : labels) {
    if (!IsToken(label)) {
      file.Fail(key, absl::StrCat(Quoted(label), " cannot be published; a name has up to 64 ",
                                  "letters, digits and _.:+/-, and commas go between names"));
    }
  }
  return {labels.begin(), labels.end()};
}

}  // namespace

GroupsConfig ReadGroupsConfig(ConfigSection file) {
  GroupsConfig config;
  config.fallback = ReadGroup(file.Child("fallback"), config.fallback);
  config.partitions = ReadLabels(file, "partitions");
  config.qos = ReadLabels(file, "qos");

  ConfigSection accounts = file.Child("accounts");
  std::map<std::string, Group> groups;
  std::map<std::string, std::string> name_of_account;
  for (const std::string& key : accounts.Keys()) {
    ConfigSection entry = accounts.Child(key);
    std::string display_name;
    entry.Read("display_name", display_name);
    const Group group =
        ReadGroup(entry, display_name == config.fallback.name ? config.fallback : Group());
    const std::string account = absl::AsciiStrToLower(absl::StripAsciiWhitespace(key));
    if (account.empty()) accounts.Fail(key, "an account needs a name");
    if (!name_of_account.emplace(account, group.name).second) {
      accounts.Fail(key, "given twice, as case is ignored; remove one");
    }
    if (group.name.empty()) {
      config.unnamed_accounts[account] = group;
    } else if (group.name == config.fallback.name) {
      // It asks to be in the fallback row, so it must not bring a department into view.
      config.unnamed_accounts[account] = Group();
    } else if (groups.try_emplace(group.name, group).first->second != group) {
      accounts.Fail(key, absl::StrCat("another account of ", Quoted(group.name),
                                      " has a different department, division or type; make them "
                                      "the same"));
    }
  }

  std::map<std::string, size_t> places;
  for (const auto& [name, group] : groups) {
    places[name] = config.groups.size();
    config.groups.push_back(group);
  }
  for (const auto& [account, name] : name_of_account) {
    if (places.contains(name)) config.accounts[account] = places[name];
  }
  return config;
}

bool IsToken(absl::string_view text) {
  return !text.empty() && text.size() <= 64 && std::all_of(text.begin(), text.end(), [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_.:+/-", c);
  });
}

}  // namespace daybook
