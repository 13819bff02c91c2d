#include "common/config/publish.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace daybook {
namespace {

// The rules of git-check-ref-format.
bool IsBranchName(const std::string& name) {
  const auto forbidden = [](char c) {
    return absl::ascii_iscntrl(c) || absl::StrContains(" ~^:?*[\\", c);
  };
  if (std::any_of(name.begin(), name.end(), forbidden) || absl::StrContains(name, "..") ||
      absl::StrContains(name, "@{") || absl::EndsWith(name, ".") || absl::StartsWith(name, "-") ||
      name == "HEAD" || name == "@") {
    return false;
  }
  for (absl::string_view part : absl::StrSplit(name, '/')) {
    if (part.empty() || part[0] == '.' || absl::EndsWith(part, ".lock")) return false;
  }
  return true;
}

void ReadCommitAuthor(ConfigSection& section, PublishConfig& config) {
  std::string author = absl::StrCat(config.author_name, " <", config.author_address, ">");
  section.Read("commit_author", author);
  const std::vector<std::string> parts = absl::StrSplit(author, absl::ByAnyChar("<>"));
  if (parts.size() == 3 && author.find('<') < author.find('>') &&
      absl::StripAsciiWhitespace(parts[2]).empty()) {
    config.author_name = std::string(absl::StripAsciiWhitespace(parts[0]));
    config.author_address = std::string(absl::StripAsciiWhitespace(parts[1]));
    const std::string both = config.author_name + config.author_address;
    if (!config.author_name.empty() && !config.author_address.empty() &&
        std::none_of(both.begin(), both.end(), absl::ascii_iscntrl)) {
      return;
    }
  }
  section.Fail("commit_author", "write it as \"Name <address>\"");
}

// cluster-impact lets these be moved. Writing elsewhere than a site reads would go unnoticed.
void RequireFixedPath(ConfigSection& section, const std::string& key, const std::string& fixed) {
  std::string path = fixed;
  section.Read(key, path);
  const std::string normal = std::filesystem::path(path).lexically_normal();
  if (normal != fixed && normal != fixed + "/") {
    section.Fail(key, absl::StrCat("Daybook always writes ", fixed, "; remove this key"));
  }
}

}  // namespace

PublishConfig ReadPublishConfig(ConfigSection section) {
  PublishConfig config;
  RequireFixedPath(section, "data_dir", "data");
  RequireFixedPath(section, "summary_path", "_data/summary.json");
  section.Read("branch", config.branch);
  if (!IsBranchName(config.branch)) section.Fail("branch", "git allows no branch of this name");
  ReadCommitAuthor(section, config);
  section.Read("rebase_retries", config.rebase_retries, 0, 100);
  section.ReadSpan("timeout_seconds", config.timeout_seconds, 1, kSecondsPerDay);
  section.ReadPath("ssh_key_file", config.ssh_key_file);
  section.ReadPath("known_hosts_file", config.known_hosts_file);
  section.ReadPath("token_file", config.token_file);
  section.ReadPath("ca_file", config.ca_file);
  section.Read("token_user", config.token_user);
  return config;
}

}  // namespace daybook
