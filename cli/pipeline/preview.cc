#include "cli/pipeline/preview.h"

#include <filesystem>
#include <system_error>

#include "cli/launch/state.h"
#include "common/base/status.h"
#include "format/release/listing.h"
#include "format/release/paths.h"

namespace daybook::cli {

absl::Status PreparePreview(const Path& out, const std::string& repository) {
  namespace fs = std::filesystem;
  RETURN_IF_ERROR(RefusePrivateOutput("--preview", out, repository));
  RETURN_IF_ERROR(MakeFolder(out, 0700));
  std::error_code error;
  if (fs::is_empty(out, error)) fs::permissions(out, fs::perms::owner_all, error);
  if ((fs::status(out, error).permissions() & (fs::perms::group_all | fs::perms::others_all)) !=
      fs::perms::none) {
    return UsageError("--preview: others can read ", out.string(), "; give a new folder");
  }
  return absl::OkStatus();
}

absl::Status KeepPreviewFile(const v1::PreviewFile& file, const Path& data) {
  if (!IsReleasePath(file.path())) return Failure("the gate sent a file that no release holds");
  const Path path = data / file.path();
  RETURN_IF_ERROR(MakeFolder(path.parent_path()));
  return WriteFile(path, ReadPublishedFile(path).value_or("") + file.content());
}

}  // namespace daybook::cli
