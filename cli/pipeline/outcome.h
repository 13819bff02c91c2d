// What a run tells the operator at its end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "daybook/v1/gate.pb.h"
#include "daybook/v1/publish.pb.h"

namespace daybook::cli {

struct RunOutcome {
  bool dry_run = false;
  bool retraction = false;
  std::optional<v1::ReleaseReport> release;
  std::optional<v1::CommitReport> commit;
  std::vector<std::string> warnings;
  // The first page of `--preview`; empty without it.
  std::string preview;
  // The first page of `--site`, or why it was not rebuilt; none without the flag or a commit.
  std::optional<absl::StatusOr<Path>> site;
};

std::string OutcomeText(const RunOutcome& outcome);
std::string OutcomeJson(const RunOutcome& outcome);

}  // namespace daybook::cli
