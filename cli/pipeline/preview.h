// `--preview`: the site of a release that is not made, in a folder that only its owner can read.
#pragma once

#include <string>

#include "common/base/files.h"
#include "daybook/v1/gate.pb.h"

namespace daybook::cli {

// Makes the folder. Refuses one in the `repository`, and one with files that others can read.
absl::Status PreparePreview(const Path& out, const std::string& repository);

// Appends a piece of a file that the gate sent to that file under `data`.
absl::Status KeepPreviewFile(const v1::PreviewFile& file, const Path& data);

}  // namespace daybook::cli
