#include "services/privacy-gate/schema/files.h"

#include <utility>

#include "common/release/paths.h"

namespace daybook::gate {

Shape shapes::File(std::vector<ShapeField> fields) {
  fields.insert(fields.begin(),
                {"generated", Text(Words::kTimestamp), "When the file's content last changed"});
  return Object(std::move(fields));
}

const std::vector<FileKind>& FileKinds() {
  static const std::vector<FileKind> kKinds = [] {
    std::vector<FileKind> kinds;
    for (const auto part : {shapes::UsageFiles, shapes::ClusterFiles, shapes::ReleaseFiles}) {
      for (FileKind& kind : part()) kinds.push_back(std::move(kind));
    }
    return kinds;
  }();
  return kKinds;
}

const FileKind* KindOfFile(absl::string_view path) {
  if (path == kDailyPattern) return nullptr;
  if (MonthOfDailyPath(path)) path = kDailyPattern;
  for (const FileKind& kind : FileKinds()) {
    if (kind.path == path) return &kind;
  }
  return nullptr;
}

}  // namespace daybook::gate
