// Every published file but the manifest and those of period_files.h. docs/published-files.md has
// their keys.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "daybook/v1/aggregate.pb.h"
#include "format/verify/policy.h"
#include "services/privacy-gate/rules/released/history.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

// What one collection found beside the days.
struct RunFindings {
  v1::Snapshot snapshot;
  // What may be published of the predictor's results.
  v1::Prediction prediction;
  v1::SourceState job_summaries = v1::SOURCE_STATE_DISABLED;
};

// All that the files are made from.
struct ReleaseContent {
  const Rules& rules;
  // All that the configuration allows, and the adopted ranges.
  const Policy& policy;
  const History& history;
  const RunFindings& night;
  // The readings of the last day.
  const v1::DayReadings& readings;
  std::string generated;
  int64_t warnings = 0;
};

struct RenderedFile {
  std::string path;
  std::string bytes;
};

std::vector<RenderedFile> RenderFiles(const ReleaseContent& content);

}  // namespace daybook::gate
