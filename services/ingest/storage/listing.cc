#include "services/ingest/storage/listing.h"

#include <array>
#include <optional>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/status.h"

namespace daybook::ingest {
namespace {

struct KnownComplaint {
  absl::string_view words;
  absl::string_view explanation;
};

// Standard error can name datasets, and so people. It is matched, and never repeated.
constexpr std::array<KnownComplaint, 11> kComplaints = {{
    {"Host key verification failed",
     "ssh does not know the host's key, or it has changed; check the key and add it to "
     "sources.storage.known_hosts_file"},
    {"Permission denied (",
     "ssh's key was refused; check sources.storage.ssh_user and ssh_key_file, whose mode must "
     "be 0600, and authorized_keys there"},
    {"Could not resolve hostname",
     "ssh cannot resolve the name; check `host` in cluster.yaml and sources.storage.ssh_via"},
    {"Connection refused", "the connection was refused; check that sshd runs, and on which port"},
    {"timed out", "ssh got no answer; check the route, or set sources.storage.ssh_via"},
    {"No route to host", "there is no route; check the network, or set sources.storage.ssh_via"},
    {"forwarding failed", "the jump host cannot reach it; check `host` and AllowTcpForwarding"},
    {"No user exists for uid", "ssh does not know our own uid; add it to /etc/passwd"},
    {"invalid option", "this zfs has no `list -p`; use OpenZFS"},
    {"not found", "there is no zfs program; set sources.storage.zfs_bin to its full path"},
    {"ermission denied", "zfs may not run; let sources.storage.ssh_user open /dev/zfs"},
}};

absl::Status ExplainExit(const CommandResult& result) {
  for (const KnownComplaint& complaint : kComplaints) {
    if (absl::StrContains(result.errors, complaint.words)) return Failure(complaint.explanation);
  }
  return Failure(result.exit_code == 255 ? "ssh" : "zfs", " ended with status ", result.exit_code,
                 "; run `zfs list -Hp` on that host as Daybook does, to see why");
}

std::string SshPath(const std::string& path) {
  return absl::StrCat(
      "\"", absl::StrReplaceAll(path, {{"\\", "\\\\"}, {"\"", "\\\""}, {"%", "%%"}}), "\"");
}

// Options on the command line would not apply to the jump host; those of a file do.
std::string SshOptions(const StorageConfig& config) {
  std::string text = absl::StrCat("BatchMode yes\nStrictHostKeyChecking yes\nUpdateHostKeys no\n",
                                  "RequestTTY no\nForwardAgent no\nControlMaster no\n",
                                  "ConnectTimeout ", config.timeout_seconds, "\n");
  if (!config.ssh_key_file.empty()) {
    absl::StrAppend(&text, "IdentitiesOnly yes\nIdentityFile ", SshPath(config.ssh_key_file), "\n");
  }
  if (!config.known_hosts_file.empty()) {
    absl::StrAppend(&text, "UserKnownHostsFile ", SshPath(config.known_hosts_file), "\n");
  }
  return text + "Include ~/.ssh/config\nInclude /etc/ssh/ssh_config\n";
}

// `zfs` is quoted for the shell that sshd hands it to.
std::vector<std::string> OverSsh(const StorageConfig& config, const std::string& host,
                                 const Path& options, std::vector<std::string> zfs) {
  std::vector<std::string> arguments = {config.ssh_bin, "-F", options.string()};
  if (!config.ssh_via.empty()) arguments.insert(arguments.end(), {"-J", config.ssh_via});
  if (config.ssh_port != 0)
    arguments.insert(arguments.end(), {"-p", absl::StrCat(config.ssh_port)});
  if (!config.ssh_user.empty() && !absl::StrContains(host, '@')) {
    arguments.insert(arguments.end(), {"-l", config.ssh_user});
  }
  if (zfs[0] != "zfs") zfs[0] = "'" + absl::StrReplaceAll(zfs[0], {{"'", "'\\''"}}) + "'";
  arguments.insert(arguments.end(), {"--", host, absl::StrJoin(zfs, " ")});
  return arguments;
}

}  // namespace

absl::StatusOr<Datasets> ListDatasets(const StorageConfig& config, const std::string& host,
                                      int depth, const std::function<bool()>& cancelled) {
  Command command{.arguments = {config.zfs_bin, "list", "-Hp", "-o", "name,used,available", "-t",
                                "filesystem,volume", "-d", absl::StrCat(depth)},
                  .timeout_seconds = config.timeout_seconds,
                  .cancelled = cancelled};
  std::optional<TemporaryFolder> scratch;
  if (!host.empty()) {
    ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make());
    const Path options = scratch.emplace(std::move(folder)).path() / "ssh_config";
    RETURN_IF_ERROR(WriteFile(options, SshOptions(config), 0600));
    // ssh starts the jump with $SHELL, which for a service's account is often nologin.
    command.environment["SHELL"] = "/bin/sh";
    command.arguments = OverSsh(config, host, options, command.arguments);
  }
  const absl::StatusOr<CommandResult> result = RunCommand(command);
  if (absl::IsDeadlineExceeded(result.status())) {
    return Failure("no answer in ", config.timeout_seconds,
                   " s; check the host, or raise sources.storage.timeout_seconds");
  }
  if (absl::IsNotFound(result.status())) {
    return Failure("cannot start ", command.arguments[0], "; install it, or set sources.storage.",
                   host.empty() ? "zfs_bin" : "ssh_bin");
  }
  RETURN_IF_ERROR(result.status());
  if (result->exit_code != 0) return ExplainExit(*result);
  return ParseZfsList(result->output);
}

}  // namespace daybook::ingest
