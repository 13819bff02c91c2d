#include "joblog/commands/commands.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_cat.h>

#include "common/base/text.h"
#include "joblog/slurm/sacct_layout.h"
#include "joblog/slurm/sacctmgr.h"
#include "joblog/slurm/sinfo.h"
#include "joblog/slurm/sreport.h"

namespace daybook {
namespace {

constexpr size_t kTypedLineWidth = 90;

// `ending` says where the output goes.
std::string TypedLine(const SlurmCommand& command, const std::string& ending) {
  std::vector<std::string> words = command.arguments;
  std::ranges::transform(words, words.begin(), ShellWord);
  words.push_back(ending);
  std::string text(SlurmToolName(command.tool));
  size_t line_start = 0;
  for (const std::string& word : words) {
    if (text.size() - line_start + word.size() >= kTypedLineWidth) {
      text += " \\\n ";
      line_start = text.size() - 1;
    }
    absl::StrAppend(&text, " ", word);
  }
  return text + "\n";
}

}  // namespace

SlurmSpan SlurmSpan::Between(Instant from, Instant to) {
  return {absl::StrCat("uts", from), absl::StrCat("uts", to)};
}

SlurmCommand JobsCommand(const SlurmSpan& span, bool cpu_time, absl::string_view more_columns) {
  SlurmCommand command{
      SlurmTool::kSacct,
      {"--allusers", "--duplicates", "--noconvert", "--parsable2", "--local",
       "--starttime=" + span.from, "--endtime=" + span.to,
       absl::StrCat("--format=", kUsualColumns, ",Eligible,TimelimitRaw,ReqTRES,NodeList,JobID",
                    more_columns, cpu_time ? ",TotalCPU" : "")}};
  // TotalCPU is zero unless sacct fetches the steps.
  if (!cpu_time) command.arguments.insert(command.arguments.begin(), "--allocations");
  return command;
}

SlurmCommand UsageCommand(const SlurmSpan& span) {
  return {SlurmTool::kSreport,
          {"--parsable2", "--noheader", "--local", "-t", "Seconds", "-T", "ALL", "cluster",
           "utilization", "start=" + span.from, "end=" + span.to, std::string(kSreportFormat)}};
}

SlurmCommand NodesCommand() {
  return {SlurmTool::kSinfo,
          {"--all", "--local", "--noheader", "--Node", absl::StrCat("--format=", kSinfoFormat)}};
}

SlurmCommand EventsCommand(const SlurmSpan& span) {
  return {
      SlurmTool::kSacctmgr,
      {"-nP", "show", "event", "start=" + span.from, "end=" + span.to, std::string(kEventsFormat)}};
}

SlurmCommand ReservationsCommand(const SlurmSpan& span) {
  return {SlurmTool::kSacctmgr,
          {"-nP", "show", "reservation", "start=" + span.from, "end=" + span.to,
           std::string(kReservationsFormat)}};
}

SlurmCommand AccountsCommand() {
  return {SlurmTool::kSacctmgr, {"-nP", "show", "assoc", std::string(kAccountsFormat)}};
}

std::string DumpCommands(absl::string_view zone, Date since, Date until) {
  const SlurmSpan span{FormatDate(since), FormatDate(until)};
  std::string text = absl::StrCat(
      "export TZ=", ShellWord(zone), " SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0\n",
      "mkdir -p -m 700 dump\n", TypedLine(JobsCommand(span, true, ",Cluster"), "> dump/sacct.txt"));
  for (Date date = since; date < until; ++date) {
    const SlurmSpan day{FormatDate(date), FormatDate(date + 1)};
    text +=
        TypedLine(UsageCommand(day), absl::StrCat("| sed 's/^/", day.from, "|/' ",
                                                  date == since ? ">" : ">>", " dump/sreport.txt"));
  }
  return absl::StrCat(text, TypedLine(NodesCommand(), "> dump/sinfo.txt"),
                      TypedLine(EventsCommand(span), "> dump/events.txt"),
                      TypedLine(ReservationsCommand(span), "> dump/reservations.txt"),
                      TypedLine(AccountsCommand(), "> dump/accounts.txt"));
}

}  // namespace daybook
