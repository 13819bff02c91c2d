#include "joblog/logs/log.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/logs/csv_columns.h"
#include "joblog/logs/reading.h"
#include "joblog/slurm/sacct_dump.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

// In the order of LogFormat.
constexpr std::array<absl::string_view, 6> kFormatNames = {"sacct",       "swf",  "pbs",
                                                           "metacentrum", "moab", "csv"};
// In the same order. sacct has a reader of its own, which takes other arguments.
constexpr std::array<absl::Status (*)(Reading&), 6> kReaders = {nullptr,         ReadSwf,  ReadPbs,
                                                                ReadMetaCentrum, ReadMoab, ReadCsv};
constexpr int kLinesToDetect = 1000;

std::optional<LogFormat> DetectByLines(LineReader& lines) {
  int looked_at = 0;
  for (absl::string_view line : absl::StrSplit(lines.Head(), lines.line_end())) {
    line = absl::StripSuffix(line, "\r");
    if (IsPbsLine(line)) return LogFormat::kPbs;
    if (IsMoabLine(line)) return LogFormat::kMoab;
    if (IsSwfLine(line)) return LogFormat::kSwf;
    if (IsMetaCentrumLine(line)) return LogFormat::kMetaCentrum;
    if (++looked_at == kLinesToDetect) break;
  }
  return std::nullopt;
}

// Open XDMoD tells sites to save these columns, without a header.
std::vector<std::string> XdmodColumns(LineReader& lines) {
  const std::vector<std::string> names = absl::StrSplit(
      "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"
      "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"
      "JobName",
      ',');
  const auto fits = [&names](const Fields& row) {
    const auto cell = [&](absl::string_view name) {
      return row[std::ranges::find(names, name) - names.begin()];
    };
    return row.size() >= names.size() && ParseDigits(cell("JobIDRaw")) &&
           ParseDigits(cell("GID")) && ParseDigits(cell("UID")) &&
           absl::StrContains(cell("Elapsed"), ':') && absl::StrContains(cell("ExitCode"), ':') &&
           ParseState(cell("State")) && ParseCount(cell("NCPUS")) &&
           (cell("AllocTRES").empty() || absl::StrContains(cell("AllocTRES"), '='));
  };
  const bool has_header = FindRecord(lines, IsSacctHeader).has_value();
  return !has_header && FindRecord(lines, fits) ? names : std::vector<std::string>();
}

absl::StatusOr<LogFormat> DetectFormat(LineReader& lines, const LogOptions& options,
                                       const ColumnChoice& columns) {
  if (!columns.mapped.empty()) return LogFormat::kCsv;
  if (!columns.names.empty()) {
    return AreSacctColumns(columns.names) ? LogFormat::kSacct : LogFormat::kCsv;
  }
  // A header says more than the look of a row: a table of numbers can pass for SWF.
  const std::optional<FirstRecord> header = FindCsvHeader(lines, columns);
  if (header && !AreSacctColumns(header->fields)) {
    const bool in_comment = header->separator == ';' || absl::StartsWith(header->fields[0], ";");
    const std::optional<LogFormat> other = DetectByLines(lines);
    const bool lists_clusters =
        header->fields.size() > 4 && absl::StrContains(ColumnKey(header->fields[4]), "cluster");
    const bool outweighs =
        other && (other == LogFormat::kMetaCentrum ? lists_clusters : in_comment);
    return outweighs ? *other : LogFormat::kCsv;
  }
  if (header) return LogFormat::kSacct;
  if (const std::optional<LogFormat> format = DetectByLines(lines)) return *format;
  if (LooksLikeSacct(lines) || !XdmodColumns(lines).empty()) return LogFormat::kSacct;
  RETURN_IF_ERROR(lines.status());
  // The sacct reader knows what to say of an empty dump, and of a damaged one.
  const bool barred = absl::StrContains(lines.Head().substr(0, 4096), '|');
  const bool blank = absl::StripAsciiWhitespace(lines.Head()).empty();
  if (blank || (barred && options.need_users_and_dates)) return LogFormat::kSacct;
  return Failure(lines.name(), ":1: this is not a job log of a known format (",
                 absl::StrJoin(kFormatNames, ", "),
                 "). Name its format with --format; for a CSV file, say which column is which, as "
                 "in --columns submit=queued,start=began,end=ended,cpus=cores");
}

absl::Status ReadSacctLog(Reading& reading, const ColumnChoice& columns) {
  LogSummary& summary = reading.summary();
  std::vector<std::string> names = columns.names;
  if (names.empty()) {
    names = XdmodColumns(reading.lines());
    summary.columns = absl::StrJoin(names, ",");
  }
  const SacctOptions options{.calendar = summary.calendar,
                             .skip_bad_rows = reading.options().skip_bad_rows,
                             .columns = std::move(names),
                             .for_accounting = reading.options().need_users_and_dates,
                             .saved = true};
  ASSIGN_OR_RETURN(const RowCounts counts,
                   ReadSacct(reading.lines(), options, reading.sink(), reading.reporter()));
  summary.records = counts.read;
  summary.bad_rows = counts.skipped;
  if (counts.read > summary.rows + counts.skipped) reading.Unread("job steps");
  return absl::OkStatus();
}

}  // namespace

absl::string_view LogFormatName(LogFormat format) {
  return kFormatNames[static_cast<size_t>(format)];
}

absl::StatusOr<std::optional<LogFormat>> ParseLogFormat(absl::string_view name) {
  const std::string word = absl::AsciiStrToLower(name);
  if (word.empty() || word == "auto") return std::optional<LogFormat>();
  if (word == "slurm") return LogFormat::kSacct;
  if (word == "torque") return LogFormat::kPbs;
  if (word == "eagle" || word == "kestrel") return LogFormat::kCsv;
  const auto* found = std::ranges::find(kFormatNames, word);
  if (found != kFormatNames.end()) return static_cast<LogFormat>(found - kFormatNames.begin());
  return UsageError("--format: ", Quoted(name), " is not a format; choose from ",
                    absl::StrJoin(kFormatNames, ", "));
}

absl::StatusOr<LogSummary> ReadLog(const std::string& path, const LogOptions& options,
                                   JobSink& sink, Reporter& reporter) {
  ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(path));
  return ReadLog(lines, options, sink, reporter);
}

absl::StatusOr<LogSummary> ReadLog(LineReader& lines, const LogOptions& options, JobSink& sink,
                                   Reporter& reporter) {
  ASSIGN_OR_RETURN(const ColumnChoice columns, ParseColumnChoice(options.columns));
  Reading reading(lines, options, sink, reporter);
  LogFormat& format = reading.summary().format;
  ASSIGN_OR_RETURN(format,
                   options.format ? *options.format : DetectFormat(lines, options, columns));
  if (format == LogFormat::kSacct && columns.mapped.empty()) {
    RETURN_IF_ERROR(ReadSacctLog(reading, columns));
  } else if (format != LogFormat::kCsv && !options.columns.empty()) {
    return UsageError("--columns of this kind do not apply to --format ", LogFormatName(format),
                      "; a map is for csv, and a list of names for csv or sacct");
  } else {
    RETURN_IF_ERROR(kReaders[static_cast<size_t>(format)](reading));
    RETURN_IF_ERROR(reading.Finish());
  }
  for (const std::string& queue : reading.sink().UnusedQueueLimits()) {
    reporter.Warn(
        absl::StrCat("--queue-limits: no job without a limit is in the queue ", Quoted(queue)));
  }
  return std::move(reading.summary());
}

}  // namespace daybook
