// Reads the input as the format detected and as one that is forced, and studies what comes of it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "services/aggregate/workload/study.h"
#include "services/ingest/logs/log.h"
#include "services/ingest/text/line_reader.h"

namespace daybook {
namespace {

void ReadAndStudy(const std::string& text, std::optional<ingest::LogFormat> format) {
  absl::StatusOr<ingest::LineReader> lines = ingest::LineReader::OfText("log", text);
  if (!lines.ok()) return;
  RecordingReporter reporter;
  aggregate::JobTable table;
  const absl::StatusOr<ingest::LogSummary> log =
      ingest::ReadLog(*lines, {.format = format, .skip_bad_rows = true}, table, reporter);
  if (!log.ok()) return;
  table.Join();
  const absl::StatusOr<aggregate::Study> study =
      aggregate::StudyWorkload(table, {.calendar = log->calendar, .has_dates = log->has_dates});
  if (!study.ok()) std::abort();
  int64_t jobs = study->jobs_without_size + study->jobs_below_bins;
  for (const aggregate::SizeBin& bin : study->bins) jobs += bin.usage.jobs;
  if (jobs != table.jobs_found() || log->rows != table.rows()) std::abort();
}

}  // namespace
}  // namespace daybook

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr size_t kFormats = static_cast<size_t>(daybook::ingest::LogFormat::kCsv) + 1;
  const std::string text(reinterpret_cast<const char*>(data), size);
  daybook::ReadAndStudy(text, std::nullopt);
  daybook::ReadAndStudy(text, static_cast<daybook::ingest::LogFormat>(size % kFormats));
  return 0;
}
