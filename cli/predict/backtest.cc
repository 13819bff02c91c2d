#include "prediction/training/backtest.h"

#include <unistd.h>

#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "cli/logs/log_flags.h"
#include "cli/verb/console.h"
#include "cli/verb/verb.h"
#include "common/base/memory_limit.h"
#include "common/base/shown.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "prediction/report/scorecard.h"
#include "site/page/report.h"

namespace daybook::cli {
namespace {

// Keeps each row's id as the log spells it.
class IdKeeper : public prediction::JobHistoryBuilder {
 public:
  absl::Status Add(const Job& job, const JobNames& names) override {
    ids.push_back(job.id_text.empty() ? absl::StrCat(job.id) : std::string(job.id_text));
    return JobHistoryBuilder::Add(job, names);
  }

  std::vector<std::string> ids;
};

std::string PredictionsCsv(const prediction::Backtest& backtest,
                           const prediction::JobHistory& history,
                           const std::vector<std::string>& ids) {
  std::string csv =
      "job,wait_p50,wait_p90,runtime_p50,wait_lower,wait_upper,runtime_lower,runtime_upper\n";
  for (const prediction::ScoredJob& job : backtest.jobs) {
    absl::StrAppend(&csv, CsvText(ids[history.jobs[job.index].row]), ",", job.wait.likely, ",",
                    job.wait_p90, ",", job.runtime.likely, ",", job.wait.lower, ",", job.wait.upper,
                    ",", job.runtime.lower, ",", job.runtime.upper, "\n");
  }
  return csv;
}

// Before minutes of work, not after.
absl::Status CheckOutput(absl::string_view flag, const std::string& path, const std::string& log) {
  if (path.empty()) return absl::OkStatus();
  if (std::error_code ignored; std::filesystem::equivalent(path, log, ignored)) {
    return UsageError(flag, " names the log itself; choose another file");
  }
  const Path target = Exists(path) ? Path(path) : Path(path).parent_path() / ".";
  return access(target.c_str(), W_OK) == 0 ? absl::OkStatus() : SystemError(path, "write", errno);
}

class BacktestVerb : public Verb {
 public:
  void Define(Flags& flags) override {
    log_.Define(flags);
    flags.Add("--confidence", confidence_, "Of the bounds, from 0.6 to 0.99; by default 0.9");
    flags.Add("--predictions", predictions_, "Write each scored job's predictions as CSV")
        .Value("FILE");
    flags.Add("--html", html_, "Write a self-contained report with charts").Value("FILE");
    flags.Add("--json", json_, "Print JSON");
  }

  absl::Status Run() override {
    return WithinMemory(
        "a back-test takes about 600 MiB for a million jobs. Run it where there is more, such as "
        "in a job, or split the log by date",
        [this] { return Score(); });
  }

 private:
  absl::Status Score() {
    if (!(confidence_ >= 0.6 && confidence_ <= 0.99)) {
      return UsageError("--confidence must be from 0.6 to 0.99, such as 0.95");
    }
    RETURN_IF_ERROR(CheckOutput("--predictions", predictions_, log_.path()));
    RETURN_IF_ERROR(CheckOutput("--html", html_, log_.path()));
    Console console;
    IdKeeper rows;
    ASSIGN_OR_RETURN(const LogSummary summary, log_.Read(rows, console));
    const std::vector<std::string> ids = std::move(rows.ids);
    const prediction::JobHistory history = std::move(rows).Finish();
    if (history.rows_left_out > 0) {
      console.Note(absl::StrCat("left out ", Counted(history.rows_left_out, "row"),
                                ": repeated, or with times missing or out of order"));
    }
    ASSIGN_OR_RETURN(const prediction::Backtest backtest,
                     RunBacktest(history, summary.calendar, confidence_, console));
    console.ClearBar();
    if (!predictions_.empty())
      RETURN_IF_ERROR(WriteFile(predictions_, PredictionsCsv(backtest, history, ids)));
    if (!html_.empty()) RETURN_IF_ERROR(page::WriteReport(ScorecardReport(backtest), html_));
    return Print(json_ ? ScorecardJson(backtest) : ScorecardText(backtest));
  }

  LogFlags log_;
  double confidence_ = 0.9;
  std::string predictions_;
  std::string html_;
  bool json_ = false;
};

const RegisterVerb<BacktestVerb> kBacktest({"backtest",
                                            "Replay a job log, and score the wait predictor on it",
                                            "daybook backtest jobs.swf --html backtest.html"});

}  // namespace
}  // namespace daybook::cli
