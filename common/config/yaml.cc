#include "common/config/yaml.h"

#include <algorithm>
#include <sstream>

#include <absl/strings/match.h>
#include <yaml-cpp/eventhandler.h>

#include "common/base/status.h"

namespace daybook {
namespace {

// Finds where a second document with content begins. YAML::LoadAll would, but never returns from
// some malformed files.
class ContentFinder : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                const std::string&) override {
    if (line == 0) line = mark.line + 1;
  }
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int line = 0;
};

absl::Status CheckOneDocument(const std::string& file_name, const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  ContentFinder finder;
  parser.HandleNextDocument(finder);
  finder.line = 0;
  for (int extra = 0; parser.HandleNextDocument(finder); ++extra) {
    if (finder.line != 0) {
      return UsageError(
          file_name, ":", finder.line,
          ": this would be ignored; remove the \"---\" above it, or check the indent");
    }
    if (extra == 10) return UsageError(file_name, ": not valid YAML; look for a stray comma");
  }
  return absl::OkStatus();
}

absl::Status AppendEntries(const YAML::Node& node, int depth, std::vector<YamlEntry>& entries,
                           size_t& budget) {
  if (node.IsNull()) return absl::OkStatus();
  if (!node.IsMap()) return UsageError("expected \"key: value\" entries; check colons and indent");
  std::vector<YAML::Node> merges;
  for (const auto& pair : node) {
    if (depth > 8 || budget-- == 0) return UsageError("too many entries; use fewer aliases");
    if (!pair.first.IsScalar()) return UsageError("a key is not plain text; put it in quotes");
    if (pair.first.Scalar() != "<<") {
      entries.push_back({pair.first.Scalar(), pair.first.Mark().line + 1, pair.second, depth > 0});
    } else if (pair.second.IsSequence()) {
      for (const auto& item : pair.second) merges.push_back(item);
    } else {
      merges.push_back(pair.second);
    }
  }
  for (const YAML::Node& merge : merges) {
    if (budget-- == 0) return UsageError("too many entries; use fewer aliases");
    RETURN_IF_ERROR(AppendEntries(merge, depth + 1, entries, budget));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<YAML::Node> ParseYaml(const std::string& file_name, const std::string& text) {
  std::string lines = text;
  // yaml-cpp does not end a line at a lone carriage return.
  if (!absl::StrContains(lines, '\n')) std::replace(lines.begin(), lines.end(), '\r', '\n');
  try {
    RETURN_IF_ERROR(CheckOneDocument(file_name, lines));
    return YAML::Load(lines);
  } catch (const YAML::Exception& error) {
    return UsageError(file_name, ":", error.mark.line + 1, ": not valid YAML (", error.msg,
                      "); check the quotes, the brackets and the indent, which takes no tabs, here "
                      "and just above");
  }
}

absl::Status ListEntries(const YAML::Node& node, std::vector<YamlEntry>& entries) {
  size_t budget = kMostYamlEntries;
  return AppendEntries(node, 0, entries, budget);
}

}  // namespace daybook
