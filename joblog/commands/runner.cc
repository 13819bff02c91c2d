#include "joblog/commands/runner.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/status.h"

namespace daybook {
namespace {

// sacct itself needs about nine times the size of its answer.
constexpr size_t kLargestAnswer = size_t{256} << 20;

struct KnownTrouble {
  absl::string_view sign;
  absl::StatusCode code;
  absl::string_view advice;
  // The line with the sign names what is wrong, so it is quoted in place of the last.
  bool quoted = false;
  // The sign means this only when SLURM_JWT is set.
  bool with_token = false;
};

constexpr absl::string_view kOldClient =
    "the client's version may be too old for slurmdbd; use the cluster's own Slurm programs";
constexpr absl::string_view kForeignLine =
    "remove that line from this client's slurm.conf, which needs only the four in docs/slurm.md";
constexpr absl::string_view kBadToken =
    "SLURM_JWT may have expired; make a new one with scontrol token, and check that slurmctld and "
    "slurmdbd have AuthAltTypes=auth/jwt";
constexpr absl::StatusCode kFailed = absl::StatusCode::kFailedPrecondition;

// Any of these on standard error spoils the answer, whatever the exit code. The first one counts.
constexpr KnownTrouble kKnownTroubles[] = {
    {"Too wide of a date range", absl::StatusCode::kOutOfRange, "raise MaxQueryTimeRange"},
    {"exceeds size limit", absl::StatusCode::kOutOfRange, "lower backfill_chunk_days"},
    {"Access/permission denied", absl::StatusCode::kPermissionDenied,
     "give this user AdminLevel=Operator"},
    {"Incompatible versions", kFailed, kOldClient},
    {"Protocol version", kFailed, kOldClient},
    {"unrecognized key", kFailed,
     "the key is misspelt, or from another release of Slurm: remove it from this client's "
     "slurm.conf, which needs only the four lines in docs/slurm.md",
     true},
    {"Invalid user for SlurmUser", kFailed, kForeignLine, true},
    {"cannot stat file", kFailed, kForeignLine, true},
    {"Can't find plugin", kFailed, kForeignLine, true},
    {"cannot find auth plugin", kFailed,
     "install that plugin; auth/slurm needs a client of Slurm 23.11 or later", true},
    {"accounting storage is disabled", kFailed,
     "add AccountingStorageType=accounting_storage/slurmdbd to slurm.conf"},
    {.sign = "authentication error", .code = kFailed, .advice = kBadToken, .with_token = true},
    {"authentication error", kFailed,
     "check that munged, or sackd for auth/slurm, runs here with the cluster's key"},
    {.sign = "Header lengths", .code = kFailed, .advice = kBadToken, .with_token = true},
    {"Failed to unpack", kFailed,
     "the client may be newer than slurmdbd, or have the wrong key; use the cluster's own Slurm "
     "programs and key"},
    {"Unable to connect to database", kFailed, "check slurmdbd's database server"},
    {"Problem talking to the database", kFailed, "check that slurmdbd runs and can be reached"},
    {"Problem connecting to the database", kFailed, "check that slurmdbd runs and can be reached"},
    {"DBD_GET_", kFailed, "slurmdbd broke off its answer; see its log"},
    {"Unable to contact slurm controller", kFailed, "check that slurmctld runs"},
    {"configuration source", kFailed, "set SLURM_CONF to the cluster's slurm.conf"},
    {"Invalid time specification", kFailed, "use Slurm 20.02 or later"},
};

// The first line that has `sign`, or without one the last line.
std::string QuotedLine(absl::string_view text, absl::string_view sign) {
  if (!sign.empty()) text = text.substr(0, text.find('\n', text.find(sign)));
  text = absl::StripAsciiWhitespace(text);
  return absl::Utf8SafeCHexEscape(text.substr(text.rfind('\n') + 1, 200));
}

absl::Status Judge(absl::string_view tool, const CommandResult& result) {
  const bool has_token = std::getenv("SLURM_JWT") != nullptr;
  const auto* trouble = std::ranges::find_if(kKnownTroubles, [&](const KnownTrouble& known) {
    return (has_token || !known.with_token) && absl::StrContains(result.errors, known.sign);
  });
  const bool known = trouble != std::end(kKnownTroubles);
  if (result.exit_code == 0 && !known) return absl::OkStatus();
  const std::string said = QuotedLine(result.errors, known && trouble->quoted ? trouble->sign : "");
  return {known ? trouble->code : kFailed,
          absl::StrCat(tool, " failed with exit code ", result.exit_code,
                       said.empty() ? "" : absl::StrCat(" (", said, ")"), "; ",
                       known ? trouble->advice : "try it by hand as the same user")};
}

struct ToolTerms {
  absl::string_view name;
  // The setting that names the program, or one in the same folder.
  absl::string_view key;
  std::string SlurmConfig::*setting;
  bool lies_beside = false;
};

// In the order of SlurmTool.
constexpr ToolTerms kToolTerms[] = {{"sacct", "sacct_bin", &SlurmConfig::sacct_bin},
                                    {"sacctmgr", "sacctmgr_bin", &SlurmConfig::sacctmgr_bin},
                                    {"sreport", "sreport_bin", &SlurmConfig::sreport_bin},
                                    {"sinfo", "sinfo_bin", &SlurmConfig::sinfo_bin},
                                    {"squeue", "sinfo_bin", &SlurmConfig::sinfo_bin, true},
                                    {"scontrol", "sinfo_bin", &SlurmConfig::sinfo_bin, true}};

// People set these for their own convenience, and each would change the answer without a sign.
void DropPreferences(Command& command) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    for (const char* prefix :
         {"SACCT_", "SCONTROL_", "SINFO_", "SQUEUE_", "SREPORT_", "SLURM_CLUSTERS"}) {
      if (absl::StartsWith(name, prefix)) command.environment[name] = std::nullopt;
    }
  }
}

}  // namespace

absl::string_view SlurmToolName(SlurmTool tool) {
  return kToolTerms[static_cast<size_t>(tool)].name;
}

absl::StatusOr<std::string> RunSlurm(const SlurmConfig& config, const SlurmCommand& command,
                                     const SlurmCaller& caller) {
  const ToolTerms& tool = kToolTerms[static_cast<size_t>(command.tool)];
  Path program = config.*tool.setting;
  if (tool.lies_beside) program.replace_filename(std::string(tool.name));
  Command call{
      .arguments = command.arguments,
      .environment = {{"SLURM_TIME_FORMAT", "%s"}, {"SLURM_BITSTR_LEN", "0"}, {"LC_ALL", "C"}},
      .timeout_seconds = config.timeout_seconds,
      .cancelled = caller.cancelled};
  call.arguments.insert(call.arguments.begin(), program.string());
  if (!caller.zone.empty()) call.environment["TZ"] = caller.zone;
  DropPreferences(call);

  std::string output;
  const absl::StatusOr<CommandResult> result = RunCommand(call, [&](absl::string_view piece) {
    output.append(piece.data(), piece.size());
    if (output.size() <= kLargestAnswer) return absl::OkStatus();
    return absl::OutOfRangeError(
        absl::StrCat(tool.name, " printed more than the limit of 256 MiB"));
  });
  if (absl::IsNotFound(result.status())) {
    return Failure("cannot run ", program.string(),
                   "; install Slurm's client programs, or set sources.slurm.", tool.key);
  }
  if (absl::IsDeadlineExceeded(result.status())) {
    return absl::DeadlineExceededError(
        absl::StrCat(tool.name, " timed out after ", config.timeout_seconds,
                     " s; check Slurm's daemons, or raise sources.slurm.timeout_seconds"));
  }
  RETURN_IF_ERROR(result.status());
  RETURN_IF_ERROR(Judge(tool.name, *result));
  if (!output.empty() && output.back() != '\n') {
    return Failure(tool.name,
                   "'s output is cut off in mid-line; run again, and see slurmdbd's log");
  }
  return output;
}

}  // namespace daybook
