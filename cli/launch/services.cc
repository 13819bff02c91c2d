#include "cli/launch/services.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <absl/strings/match.h>

#include "common/base/memory_limit.h"
#include "common/base/status.h"
#include "common/rpc/client.h"

namespace daybook::cli {
namespace {

constexpr std::chrono::seconds kStartPatience(60);

bool Listening(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return connect(probe.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

// Keeps each credential in our environment from the services that have no use for it.
std::map<std::string, std::optional<std::string>> WithheldFrom(const std::string& program) {
  std::map<std::string, std::optional<std::string>> withheld;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    const bool for_git = absl::StartsWith(name, "DAYBOOK_GIT_");
    const bool for_sources = name == "SLURM_JWT" || absl::StartsWith(name, "DAYBOOK_LDAP_") ||
                             absl::StartsWith(name, "DAYBOOK_PROMETHEUS_");
    const bool for_both = name == "SSH_AUTH_SOCK";
    const bool ingest = program == "daybook-ingest";
    const bool publish = program == "daybook-publish";
    if ((for_git && !publish) || (for_sources && !ingest) || (for_both && !ingest && !publish)) {
      withheld[name] = std::nullopt;
    }
  }
  return withheld;
}

// A service that lacks memory is killed, aborts, or cannot start a thread, and cannot say why.
std::string MemoryAdvice() {
  const std::string limits = MemoryLimits();
  if (limits.empty()) return "";
  return absl::StrCat(". It may have run out of memory at the limit of ", limits,
                      "; then allow more, or give it fewer days at a time");
}

absl::Status Died(const std::string& program, int exit_code) {
  if (exit_code > 128) {
    return Failure(program, " was ended by signal ", exit_code - 128, " (",
                   strsignal(exit_code - 128), "); nothing is lost, so run again", MemoryAdvice());
  }
  const std::string message = absl::StrCat(program, " stopped, for the reason given above");
  return exit_code == 2 ? UsageError(message) : Failure(message);
}

absl::Status CheckChainFlags(const ChainFlags& flags) {
  const int tls_files = !flags.tls_cert.empty() + !flags.tls_key.empty() + !flags.tls_ca.empty();
  if (tls_files != (flags.ingest.empty() ? 0 : 3)) {
    return UsageError(
        "a remote ingest is reached only over mutual TLS: give --ingest, --tls-cert, "
        "--tls-key and --tls-ca together");
  }
  if (!flags.gate.empty() && !flags.ingest.empty()) {
    return UsageError("--ingest has no effect with --gate; give it to daybook-aggregate");
  }
  if ((!flags.gate.empty() || !flags.ingest.empty()) && !flags.ingest_arguments.empty()) {
    return UsageError(flags.ingest_arguments[0].substr(0, flags.ingest_arguments[0].find('=')),
                      " is read by ingest, which runs elsewhere; give it to daybook-ingest");
  }
  if (flags.gate.empty() && flags.state.empty()) {
    return UsageError("--state is required: a private folder, which is made on first use");
  }
  return absl::OkStatus();
}

}  // namespace

void ChainFlags::AddTo(Flags& flags) {
  flags.Add("--state", state, "Private state and keys; made on first use")
      .Value("DIR")
      .Environment("DAYBOOK_STATE");
  flags.Add("--gate", gate, "Use the gate that runs on this socket, and start none")
      .Value("SOCKET");
  flags.Add("--ingest", ingest, "Use a remote ingest, over mutual TLS").Value("HOST:PORT");
  flags.Add("--tls-cert", tls_cert, "Our certificate for --ingest").Value("FILE");
  flags.Add("--tls-key", tls_key, "Its private key").Value("FILE");
  flags.Add("--tls-ca", tls_ca, "The authority behind ingest's certificate").Value("FILE");
}

void PublishFlags::AddTo(Flags& flags) {
  flags.Add("--repo", repository, "A local path, made if missing, or a URL to push to")
      .Value("PATH|URL")
      .Environment("DAYBOOK_REPO");
  flags.Add("--outbox", outbox, "The signed releases; by default those in --state").Value("DIR");
  flags.Add("--gate-key", gate_key, "The gate's public key; by default the one in --state")
      .Value("FILE");
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Services::StartGate(const ChainFlags& flags) {
  RETURN_IF_ERROR(CheckChainFlags(flags));
  if (!flags.gate.empty()) {
    std::shared_ptr<grpc::Channel> channel = DialSocket(flags.gate);
    RETURN_IF_ERROR(At(flags.gate, CheckHealth(channel, "daybook-privacy-gate", kStartPatience)));
    return channel;
  }

  StateLayout state{flags.state};
  const bool stand_in =
      flags.read_only && !Exists(state.signing_key()) && !Exists(state.aggregate());
  if (stand_in) {
    ASSIGN_OR_RETURN(const Path scratch, Scratch());
    state.root = scratch / "state";
  }
  RETURN_IF_ERROR(Lock(state));
  if (stand_in || !flags.read_only) RETURN_IF_ERROR(PrepareState(state));

  std::vector<std::string> aggregate = {"--state", state.aggregate()};
  if (flags.ingest.empty()) {
    std::vector<std::string> ingest = flags.ingest_arguments;
    ingest.insert(ingest.end(), {"--secret", state.user_secret()});
    ASSIGN_OR_RETURN(const std::string socket, Start("daybook-ingest", ingest));
    aggregate.insert(aggregate.end(), {"--ingest", socket});
  } else {
    aggregate.insert(aggregate.end(), {"--ingest", flags.ingest, "--tls-cert", flags.tls_cert,
                                       "--tls-key", flags.tls_key, "--tls-ca", flags.tls_ca});
  }
  ASSIGN_OR_RETURN(const std::string socket, Start("daybook-aggregate", aggregate));
  RETURN_IF_ERROR(
      Start("daybook-privacy-gate", {"--state", state.gate(), "--signing-key", state.signing_key(),
                                     "--outbox", state.outbox(), "--aggregate", socket})
          .status());
  return AwaitAll();
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Services::StartPublish(const PublishFlags& flags,
                                                                      const std::string& state) {
  if (state.empty() && (flags.outbox.empty() || flags.gate_key.empty())) {
    return UsageError("give --state, or both --outbox and --gate-key");
  }
  RETURN_IF_ERROR(RefuseStateInRepository(state, flags.repository));
  ASSIGN_OR_RETURN(const Path scratch, Scratch());
  StateLayout layout{state};
  // The stand-in of a read-only run, if there is one, has the key that publish needs.
  if (Exists(scratch / "state")) layout.root = scratch / "state";
  Path work = scratch / "work";
  if (!layout.root.empty() && Exists(layout.publish())) {
    RETURN_IF_ERROR(Lock(layout));
    work = layout.publish();
  }
  RETURN_IF_ERROR(Start("daybook-publish",
                        {"--outbox", flags.OutboxIn(layout), "--gate-key", flags.GateKeyIn(layout),
                         "--work", work, "--repo", flags.repository})
                      .status());
  return AwaitAll();
}

void Services::Stop() {
  for (const Running& service : running_) service.child.Signal(SIGTERM);
  for (Running& service : running_) service.child.Wait(10'000);
  running_.clear();
}

absl::Status Services::Explain(const absl::Status& status) {
  if (!absl::IsUnavailable(status) && !absl::IsCancelled(status)) return status;
  for (Running& service : running_) {
    const std::optional<int> code = service.child.Wait(50);
    if (code && *code != 0) return Died(service.program, *code);
  }
  if (running_.empty() || absl::IsCancelled(status)) return status;
  return absl::UnavailableError(absl::StrCat(status.message(), MemoryAdvice()));
}

absl::Status Services::Lock(const StateLayout& state) {
  if (lock_.valid()) return absl::OkStatus();
  ASSIGN_OR_RETURN(lock_, LockFolder(state.root));
  return absl::OkStatus();
}

absl::StatusOr<Path> Services::Scratch() {
  if (!scratch_) {
    ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make());
    // A socket's path is limited to 107 bytes.
    if (folder.path().string().size() <= 70) return scratch_.emplace(std::move(folder)).path();
    ASSIGN_OR_RETURN(TemporaryFolder shorter, TemporaryFolder::Make("/tmp"));
    scratch_.emplace(std::move(shorter));
  }
  return scratch_->path();
}

absl::StatusOr<std::string> Services::Start(const std::string& program,
                                            std::vector<std::string> arguments) {
  ASSIGN_OR_RETURN(const Path scratch, Scratch());
  RETURN_IF_ERROR(MakeFolder(scratch / program, 0700));
  std::string socket = scratch / program / "socket";
  arguments.insert(arguments.begin(),
                   {ProgramFolder() / program, "--config", config_, "--listen", socket});
  const Command command{.arguments = std::move(arguments), .environment = WithheldFrom(program)};
  const int input = program == "daybook-ingest" ? STDIN_FILENO : -1;
  ASSIGN_OR_RETURN(Child child, Child::Start(command, {.input = input, .errors = STDERR_FILENO}));
  running_.push_back({program, socket, std::move(child)});
  return socket;
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Services::AwaitAll() {
  const auto deadline = std::chrono::steady_clock::now() + kStartPatience;
  std::shared_ptr<grpc::Channel> channel;
  for (Running& service : running_) {
    // In short turns, so that a child that dies is noticed at once.
    while (true) {
      if (const auto code = service.child.Wait(0)) return Died(service.program, *code);
      absl::Status health = absl::UnavailableError(service.program + " did not start in time");
      if (Listening(service.socket)) {
        channel = DialSocket(service.socket);
        health = CheckHealth(channel, service.program, std::chrono::seconds(1));
      }
      if (health.ok()) break;
      if (!absl::IsUnavailable(health) || std::chrono::steady_clock::now() > deadline) {
        return Failure(health.message(), MemoryAdvice());
      }
      usleep(3000);
    }
  }
  return channel;
}

}  // namespace daybook::cli
