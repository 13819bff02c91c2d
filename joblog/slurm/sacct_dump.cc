#include "joblog/slurm/sacct_dump.h"

#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/slurm/sacct_surplus.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr size_t kUsualFields = 14;
constexpr size_t kUsualStateField = 5;
constexpr int64_t kRowsBetweenReports = 1 << 16;

// In full, since two letters could be anything.
bool IsStateWord(absl::string_view text) { return text.size() > 5 && ParseState(text).has_value(); }

bool IsUsualRow(const Fields& fields) {
  if (fields.size() < kUsualFields || !ParseState(fields[kUsualStateField])) return false;
  for (size_t i = kUsualFields; i < fields.size(); ++i) {
    if (!fields[i].empty()) return false;
  }
  return true;
}

bool HasState(const Fields& fields) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (IsStateWord(fields[i])) return true;
  }
  return false;
}

// Whether a line that is no row can be more of the free text that ends the row above. What is left
// of a damaged row has an id, a state or a time, and one of sacct's errors has its name.
bool IsMoreFreeText(const Fields& fields, const SacctLayout& layout, TimeParser& times) {
  if (fields.size() == 0 || absl::StartsWith(fields[0], "sacct: ")) return false;
  if (const size_t id = layout.place(Column::kId);
      id < fields.size() && !fields[id].empty() &&
      fields[id].find_first_not_of("0123456789_+") == absl::string_view::npos) {
    return false;
  }
  for (size_t i = 0; i < fields.size() && fields.size() > 1; ++i) {
    const absl::string_view text = fields[i];
    if (IsStateWord(text) || (text.size() >= 10 && times.Parse(text).instant != kNoTime))
      return false;
  }
  return true;
}

// sacct's default output: columns padded with spaces, under a line of dashes or not.
bool IsFixedWidth(LineReader& lines) {
  for (const absl::string_view line :
       absl::StrSplit(lines.Head().substr(0, 4096), lines.line_end())) {
    if (line.find_first_of("|\t;\"") != absl::string_view::npos) continue;
    const std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \r"), absl::SkipEmpty());
    const std::string joined = absl::StrJoin(words, "|");
    Fields fields('|');
    fields.Split(joined);
    const bool padded = words.size() >= 3 && absl::StrContains(line, "  ");
    if (padded && (IsSacctHeader(fields) ? words.size() <= 8 || absl::StrContains(line, "JobID")
                                         : HasState(fields))) {
      return true;
    }
  }
  return false;
}

absl::Status ExplainUnknownFile(LineReader& lines) {
  if (const std::optional<FirstRecord> row = FindRecord(lines, HasState);
      row && row->separator != ',') {
    return Failure(
        lines.name(), ":", row->lines_above + 1, ": ", row->width,
        " fields, expected 14; is there a \"|\" in a field? If the file has other columns "
        "than the usual ones, put sacct's header on its first line or name them with "
        "--columns. ",
        DumpAdvice());
  }
  if (IsFixedWidth(lines)) {
    return Failure(lines.name(),
                   ": this is sacct's fixed-width output, which cuts values short; add "
                   "--parsable2. ",
                   DumpAdvice());
  }
  return Failure(lines.name(),
                 ":1: neither a header nor a row of sacct is here or in the 99 lines "
                 "that follow. ",
                 DumpAdvice());
}

}  // namespace

bool LooksLikeSacct(LineReader& lines) {
  const auto is_sacct = [](const Fields& fields) {
    return IsSacctHeader(fields) ||
           (fields.separator() == '|'
                ? HasState(fields)
                : IsUsualRow(fields) && IsStateWord(fields[kUsualStateField]));
  };
  return FindRecord(lines, is_sacct) || IsFixedWidth(lines);
}

SacctReader::SacctReader(SacctOptions options, JobSink& sink, Reporter& reporter)
    : options_(std::move(options)),
      sink_(sink),
      reporter_(reporter),
      parser_(options_.calendar.zone(), options_.for_accounting) {}

absl::StatusOr<FirstRecord> SacctReader::FindFirst(LineReader& lines, bool& is_header) {
  const size_t named = options_.columns.size();
  std::optional<FirstRecord> first = FindRecord(lines, [&](const Fields& fields) {
    is_header = IsSacctHeader(fields);
    return is_header || (named == 0 ? IsUsualRow(fields) : fields.size() >= named);
  });
  if (!first && named > 0) {
    return Failure(lines.name(), ": --columns names ", named, " columns, but no row has so many");
  }
  if (!first) return ExplainUnknownFile(lines);
  if (is_header) return *std::move(first);
  // Only a header shows that what stands above it is a title and not a damaged row.
  first->lines_above = absl::StartsWith(lines.Head(), "sep=") ? 1 : 0;
  first->fields = options_.columns;
  if (named == 0) first->fields = absl::StrSplit(kUsualColumns, ',');
  first->width = first->fields.size();
  return *std::move(first);
}

absl::Status SacctReader::UseColumns(const std::vector<std::string>& names) {
  layout_ = SacctLayout(names);
  parser_.interner().SetGpusUnknown(!layout_.has(Column::kTres) && !layout_.has(Column::kGres));
  return layout_.CheckNeeded(options_.for_accounting);
}

[[gnu::always_inline]] inline SacctRowParser::Outcome SacctReader::ParseRecord(
    const TextTable& table) {
  const Fields& fields = table.fields();
  // A whole row's worth of surplus is two rows run together. Surplus commas could as well be those
  // of a TRES list.
  if (fields.size() > usual_fields_ && fields.size() < 2 * usual_fields_ - 1 &&
      !layout_.free_texts().empty() && fields.separator() != ',') {
    shifted_ = PlaceSurplus(fields, layout_, fields.size() - usual_fields_, parser_);
    if (shifted_) return parser_.Parse(fields, *shifted_, job_);
  }
  return table.fits() ? parser_.Parse(fields, layout_, job_) : SacctRowParser::Outcome::kBad;
}

absl::Status SacctReader::PassOpenJob(JobOutlet& outlet) {
  if (!open_job_) return absl::OkStatus();
  absl::Status status = outlet.Add(open_job_->job(), open_job_->line());
  open_job_.reset();
  return status;
}

[[gnu::always_inline]] inline absl::Status SacctReader::TakeParsed(SacctRowParser::Outcome outcome,
                                                                   const TextTable& table,
                                                                   JobOutlet& outlet,
                                                                   BadRows& bad_rows) {
  if (outcome == SacctRowParser::Outcome::kStep) {
    if (open_job_) parser_.AddStep(open_job_->job());
    return absl::OkStatus();
  }
  if (table.looks_cut_off() && options_.for_accounting && layout_.reads(usual_fields_ - 1)) {
    return bad_rows.Reject(table.line_number(), kCutOffCause);
  }
  parser_.Accept(job_);
  if (const char* fault = parser_.interner().fault()) {
    return bad_rows.Stop(table.line_number(), fault);
  }
  if (open_job_) RETURN_IF_ERROR(PassOpenJob(outlet));
  const bool steps_matter = (options_.saved && job_.used_cpu_seconds != kUnknown) ||
                            (!options_.for_accounting &&
                             (layout_.has(Column::kPeakMemory) || layout_.has(Column::kStepUsage)));
  if (!steps_matter) return outlet.Add(job_, table.line_number());
  open_job_.emplace(job_, table.line_number());
  return absl::OkStatus();
}

inline absl::Status SacctReader::TakeRecord(TextTable& table, JobOutlet& outlet,
                                            BadRows& bad_rows) {
  if (++rows_ == 1 && table.fits()) usual_fields_ = table.fields().size();
  const SacctRowParser::Outcome outcome = ParseRecord(table);
  return outcome == SacctRowParser::Outcome::kBad ? TakeOddRecord(table, outlet, bad_rows)
                                                  : TakeParsed(outcome, table, outlet, bad_rows);
}

// A new header, a piece of a row with a line break in its free text, or a bad row.
absl::Status SacctReader::TakeOddRecord(TextTable& table, JobOutlet& outlet, BadRows& bad_rows) {
  const Fields& fields = table.fields();
  if (IsSacctHeader(fields)) {
    --rows_;
    table.SetHeader(fields);
    usual_fields_ = fields.size();
    const absl::Status status = UseColumns(table.header());
    return status.ok() ? status : bad_rows.Stop(table.line_number(), status.message());
  }
  const std::string cause = table.fits() ? parser_.cause() : table.Misfit();
  const std::vector<size_t>& texts = layout_.free_texts();
  const bool may_go_on = !texts.empty() && fields.size() > texts.front();
  const auto stands_alone = [&](const Fields& next) {
    return IsSacctHeader(next) || ParseRecord(table) != SacctRowParser::Outcome::kBad;
  };
  while (may_go_on && table.JoinNextLine(stands_alone)) {
    const SacctRowParser::Outcome outcome = ParseRecord(table);
    if (outcome != SacctRowParser::Outcome::kBad) {
      return TakeParsed(outcome, table, outlet, bad_rows);
    }
  }
  if (rows_ > 1 && layout_.ends_in_free_text() &&
      IsMoreFreeText(fields, layout_, parser_.times())) {
    --rows_;
    return absl::OkStatus();
  }
  return bad_rows.Reject(table.line_number(), cause);
}

absl::StatusOr<RowCounts> SacctReader::Read(LineReader& lines) {
  const absl::string_view head = lines.Head();
  RETURN_IF_ERROR(lines.status());
  if (absl::StripAsciiWhitespace(head).empty() && lines.head_is_all()) return RowCounts();
  bool is_header = false;
  ASSIGN_OR_RETURN(const FirstRecord first, FindFirst(lines, is_header));
  BadRows bad_rows(lines.name(), options_.skip_bad_rows, reporter_);
  if (const absl::Status status = UseColumns(first.fields); !status.ok()) {
    return bad_rows.Stop(first.lines_above + 1, status.message());
  }
  parser_.times().LearnDateOrder(lines.Head());
  usual_fields_ = first.width;
  rows_ = 0;
  const LogUse days = options_.saved ? LogUse::kDaysFromFile : LogUse::kDaysFromSlurm;
  JobOutlet outlet(options_.for_accounting ? days : LogUse::kStudy, parser_.interner().names(),
                   sink_, bad_rows);
  TextTable table(lines, first, is_header);
  while (table.Next()) {
    RETURN_IF_ERROR(TakeRecord(table, outlet, bad_rows));
    if ((rows_ + 1) % kRowsBetweenReports != 0) continue;
    if (reporter_.Cancelled()) return absl::CancelledError("the run was stopped");
    if (lines.size() > 0) reporter_.Progress("reading jobs", lines.bytes_read(), lines.size());
  }
  RETURN_IF_ERROR(lines.status());
  RETURN_IF_ERROR(PassOpenJob(outlet));
  RETURN_IF_ERROR(outlet.Finish(lines.name(), reporter_));
  RETURN_IF_ERROR(bad_rows.Finish(rows_));
  if (rows_ > 0 && layout_.reads(usual_fields_ - 1)) WarnIfCutOff(lines, reporter_);
  return RowCounts{rows_ + outlet.further_tasks(), bad_rows.skipped()};
}

void SacctReader::Finish(absl::string_view name) {
  const std::string advice = absl::StrCat("; check that its times are those of ",
                                          options_.calendar.name(), ", the configured time zone");
  if (const int64_t count = parser_.times().skipped_times(); count > 0) {
    reporter_.Warn(absl::StrCat(name, " has ", Counted(count, "time"),
                                " in an hour that the clocks skipped", advice));
  }
  if (const int64_t count = parser_.doubts().overlong; count > 0) {
    reporter_.Warn(absl::StrCat(name, " has ", Counted(count, "run"),
                                " with more elapsed time than lies between Start and End", advice));
  }
  if (const int64_t count = parser_.doubts().without_seconds; count > 0) {
    reporter_.Warn(absl::StrCat(name, " has ", Counted(count, "row"),
                                " whose times lack seconds; if a spreadsheet dropped them, use "
                                "sacct's own file"));
  }
}

absl::StatusOr<RowCounts> ReadSacct(LineReader& lines, const SacctOptions& options, JobSink& sink,
                                    Reporter& reporter) {
  SacctReader reader(options, sink, reporter);
  ASSIGN_OR_RETURN(const RowCounts counts, reader.Read(lines));
  reader.Finish(lines.name());
  return counts;
}

}  // namespace daybook
