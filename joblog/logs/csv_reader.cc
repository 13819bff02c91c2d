#include <algorithm>
#include <optional>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/logs/csv_row.h"
#include "joblog/logs/csv_sample.h"
#include "joblog/logs/reading.h"
#include "joblog/logs/written_number.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr absl::string_view kMapAdvice =
    "say which column is which, as in --columns submit=queued,start=began,end=ended,cpus=cores";

struct CsvStart {
  FirstRecord record;
  bool is_header = true;
};

// Of a file whose columns --columns names or numbers.
std::optional<CsvStart> FindFirstRow(LineReader& lines, const ColumnChoice& choice) {
  size_t needed = choice.names.size();
  for (const ColumnChoice::Mapped& mapped : choice.mapped) {
    needed = std::max<size_t>(needed, ParseDigits(mapped.column).value_or(0));
  }
  if (needed == 0) return std::nullopt;
  size_t width = 0;
  std::optional<FirstRecord> first = FindRecord(lines, [&](const Fields& fields) {
    width = fields.size();
    return width >= needed;
  });
  if (!first) return std::nullopt;
  const bool is_header = std::ranges::none_of(first->fields, [](const std::string& text) {
    return !text.empty() && absl::ascii_isdigit(text.front());
  });
  if (is_header) return CsvStart{*std::move(first)};
  // A row's cells must never pass for names of columns: they would be shown.
  first->fields = choice.names.empty() ? std::vector<std::string>(width) : choice.names;
  first->width = first->fields.size();
  // Only a header shows that what stands above it is a title and not a damaged row.
  first->lines_above = absl::StartsWith(lines.Head(), "sep=") ? 1 : 0;
  return CsvStart{*std::move(first), false};
}

absl::StatusOr<CsvStart> FindCsvStart(LineReader& lines, const ColumnChoice& choice) {
  if (choice.names.empty()) {
    std::optional<FirstRecord> header = FindCsvHeader(lines, choice);
    if (header) return CsvStart{*std::move(header)};
  }
  if (std::optional<CsvStart> start = FindFirstRow(lines, choice)) return *std::move(start);
  RETURN_IF_ERROR(lines.status());
  if (!choice.mapped.empty() || !choice.names.empty()) {
    return UsageError(lines.name(), ": none of the first 100 lines has the columns of --columns");
  }
  return Failure(lines.name(), ":1: no header with known names for a job's times; ", kMapAdvice);
}

absl::StatusOr<CsvLayout> MakeLayout(Reading& reading, const CsvStart& start,
                                     const ColumnChoice& choice, const TimeParser& times,
                                     char decimal_mark) {
  using enum CsvField;
  const std::vector<std::string>& names = choice.names.empty() ? start.record.fields : choice.names;
  ASSIGN_OR_RETURN(CsvLayout layout, CsvLayout::Of(names, choice));
  if (const std::string missing = layout.Missing(); !missing.empty()) {
    return Failure(reading.lines().name(), ":", start.record.lines_above + 1,
                   ": no column is known for: ", missing, "; ", kMapAdvice);
  }
  const CsvSample sample =
      SampleCsv(reading.lines(), start.record, start.is_header, layout, times, decimal_mark);
  if (sample.queue_is_wait && !layout[kQueue]->chosen) layout.Drop(kQueue);
  layout.SetUnit(kCpuEfficiency, sample.cpu_efficiency_in_percent ? "percent" : "ratio");
  layout.SetUnit(kMemoryEfficiency, sample.memory_efficiency_in_percent ? "percent" : "ratio");
  const auto zero_if_empty = [&layout](CsvField field) {
    return layout[field] && !layout[field]->unit.empty();
  };
  reading.names().SetGpusUnknown(!sample.has_gpu_counts && !zero_if_empty(kGpus) &&
                                 !zero_if_empty(kRequestedGpus) &&
                                 (!layout[kTres] || layout.is_slurm_table()));
  LogSummary& summary = reading.summary();
  summary.columns = layout.Describe();
  summary.has_dates = layout[kSubmit]->unit.empty();
  summary.has_own_durations = layout[kRun] && layout[kEnd] && (layout[kStart] || layout[kWait]);
  for (size_t place = 0; place < names.size(); ++place) {
    if (layout.Reads(place) || names[place].empty()) continue;
    reading.Unread(absl::StrCat("column ", Quoted(names[place])));
  }
  if (!layout[kUser]) RETURN_IF_ERROR(reading.Lacks("users"));
  return layout;
}

// As sacct lists "7.batch" and "7.0" below job 7.
bool IsStepOf(absl::string_view job, absl::string_view id) {
  if (job.empty() || !absl::ConsumePrefix(&id, job) || !absl::ConsumePrefix(&id, ".")) return false;
  return id == "batch" || id == "extern" || id == "interactive" || ParseDigits(id);
}

absl::Status EmitCsvRow(Reading& reading, const CsvLayout& layout, JobIds& ids, Job& job) {
  if (reading.for_days() && job.start != kNoTime &&
      (job.requested_gpus == kUnknown) != reading.names().names().gpus_unknown) {
    return reading.Reject(
        "some runs have a count of GPUs and others have none; if an empty cell means 0, say "
        "--columns gpus=COLUMN:or0");
  }
  const absl::AlphaNum row_number(reading.summary().records);
  const bool named = !job.id_text.empty();
  if (!named) job.id_text = row_number.Piece();
  // Slurm's own rows with one id are the runs of one job.
  job.id = layout.is_slurm_table() && named ? JobId(job.id_text) : ids.Unique(JobId(job.id_text));
  if (!named || layout.is_slurm_table() || layout.is_nrel_table()) return reading.Emit(job);
  return reading.EmitUnlessRepeated(job, ", or say --columns id= if each row is a job");
}

}  // namespace

absl::Status ReadCsv(Reading& reading) {
  LineReader& lines = reading.lines();
  ASSIGN_OR_RETURN(const ColumnChoice choice, ParseColumnChoice(reading.options().columns));
  ASSIGN_OR_RETURN(const CsvStart start, FindCsvStart(lines, choice));
  TimeParser times(reading.summary().calendar.zone(), reading.for_days());
  times.LearnDateOrder(lines.Head());
  const char decimal_mark = DecimalMarkOf(lines.Head(), start.record.separator);
  ASSIGN_OR_RETURN(const CsvLayout layout, MakeLayout(reading, start, choice, times, decimal_mark));
  CsvRowParser parser(times, reading.names(), decimal_mark);
  const bool reads_last = layout.Reads(start.record.width - 1);
  JobIds ids;
  TextTable table(lines, start.record, start.is_header);
  Job job;
  std::string last_id;
  while (table.Next()) {
    RETURN_IF_ERROR(reading.BeginRecord(table.line_number()));
    if (const auto& id = layout[CsvField::kId]; id && table.fits()) {
      if (IsStepOf(last_id, table.fields()[id->place])) {
        reading.Unread("job steps");
        continue;
      }
      last_id = std::string(table.fields()[id->place]);
    }
    if (!table.fits() || !parser.Parse(table.fields(), layout, job)) {
      RETURN_IF_ERROR(reading.Reject(table.fits() ? parser.cause() : table.Misfit()));
      continue;
    }
    RETURN_IF_ERROR(table.looks_cut_off() && reads_last && reading.for_days()
                        ? reading.Reject(kCutOffCause)
                        : EmitCsvRow(reading, layout, ids, job));
  }
  if (parser.limits_look_too_short()) {
    return Failure(lines.name(),
                   ": many jobs ran far longer than their time limit, if that counts seconds; give "
                   "its unit, as in --columns limit=COLUMN:min or limit=COLUMN:s");
  }
  if (parser.runs_look_misread()) {
    return Failure(lines.name(),
                   ": most run times are far from end less start, if they count seconds; give "
                   "their unit, as in --columns run=COLUMN:min, or read none with --columns run=");
  }
  reading.Warn(ids.repeats(), "row",
               "with an earlier row's id: each counts as a job, as the tasks of an array do");
  reading.Warn(parser.unknown_states(), "row",
               "with a state that is not known: counted as OTHER (for exit codes, use --columns "
               "exit=COLUMN)");
  if (reads_last) WarnIfCutOff(lines, reading.reporter());
  reading.Warn(times.skipped_times(), "time", "in an hour that the clocks skipped: check the zone");
  return absl::OkStatus();
}

}  // namespace daybook
