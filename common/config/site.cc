#include "common/config/site.h"

#include <algorithm>
#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/string_view.h>

namespace daybook {
namespace {

bool IsHexColor(absl::string_view text) {
  return text.size() == 7 && text[0] == '#' &&
         std::all_of(text.begin() + 1, text.end(), absl::ascii_isxdigit);
}

bool IsLogoFile(const std::string& path) {
  const std::string kind = absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  return kind == ".svg" || kind == ".png" || kind == ".jpg" || kind == ".jpeg" || kind == ".webp";
}

// The contact becomes a link, so no other scheme, such as javascript:, may pass.
bool IsContact(absl::string_view text) {
  if (std::any_of(text.begin(), text.end(), absl::ascii_isspace)) return false;
  if (absl::StartsWith(text, "https://") || absl::StartsWith(text, "http://")) return true;
  const size_t at = text.find('@');
  return at != absl::string_view::npos && at > 0 && at + 1 < text.size() &&
         text.find_first_of(":?&<>") == absl::string_view::npos;
}

}  // namespace

SiteConfig ReadSiteConfig(ConfigSection section) {
  SiteConfig config;
  section.Read("title", config.title);
  section.ReadPath("logo", config.logo);
  section.Read("color", config.color);
  section.Read("contact", config.contact);
  absl::AsciiStrToLower(&config.color);

  if (!config.logo.empty() && !IsLogoFile(config.logo)) {
    section.Fail("logo", "not an image that browsers show; name an .svg, .png, .jpg or .webp file");
  }
  if (!config.color.empty() && !IsHexColor(config.color)) {
    section.Fail("color", "not a colour; write six hex digits in quotes, as in \"#1d4f91\"");
  }
  if (!config.contact.empty() && !IsContact(config.contact)) {
    section.Fail("contact", "neither an e-mail address nor an https:// URL; give one of the two");
  }
  return config;
}

}  // namespace daybook
