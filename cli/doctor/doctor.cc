#include <csignal>
#include <set>
#include <string>

#include "cli/doctor/findings.h"
#include "cli/doctor/local_checks.h"
#include "cli/launch/services.h"
#include "cli/verb/console.h"
#include "cli/verb/verb.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/findings/finding.h"
#include "common/rpc/client.h"
#include "daybook/v1/gate.grpc.pb.h"
#include "daybook/v1/publish.grpc.pb.h"

namespace daybook::cli {
namespace {

// Each source has a shorter timeout of its own.
constexpr int64_t kDoctorPatience = 2 * kSecondsPerHour;

// Such a finding is dropped while a temporary folder stands in for the state.
bool IsAboutState(const v1::Finding& finding) {
  return std::set<std::string>{"state", "ledger", "signing key", "user secret", "outbox", "release"}
      .contains(finding.subject());
}

class Doctor : public Verb {
 public:
  void Define(Flags& flags) override {
    flags.Add("--config", config_, "Holds cluster.yaml, groups.yaml and sources.yaml")
        .Value("DIR")
        .Environment("DAYBOOK_CONFIG");
    chain_.AddTo(flags);
    flags.Add("--from-dump", dump_, "This job log stands in for Slurm, which is not tried")
        .Value("PATH");
    publish_.AddTo(flags);
    flags.Add("--config-only", config_only_, "Check the configuration, and try nothing");
    flags.Add("--strict", strict_, "An unknown key is a fault, not a warning");
    flags.Add("--now", now_, "The snapshot time, local or with an offset").Value("TIME");
    flags.Add("--json", json_, "Print the result as JSON");
  }

  absl::Status Run() override {
    signal(SIGPIPE, SIG_IGN);
    const absl::StatusOr<Config> config = LoadConfig(config_);
    if (!config.ok()) {
      findings_.Add(finding::Fault("configuration", config.status(),
                                   "correct it, or start from `daybook init DIR`"));
      RETURN_IF_ERROR(PrintFindings());
      return UsageError(config.status().message());
    }
    ASSIGN_OR_RETURN(const Instant now, ParseNow(now_, config->calendar));
    CheckConfiguration(*config, strict_, findings_);
    if (!config_only_) RETURN_IF_ERROR(CheckServices(now));
    RETURN_IF_ERROR(PrintFindings());
    const int64_t faults = findings_.Count(v1::Finding::LEVEL_FAULT);
    return faults == 0 ? absl::OkStatus() : Failure("found ", Counted(faults, "fault"));
  }

 private:
  absl::Status PrintFindings() const { return Print(json_ ? findings_.Json() : findings_.Text()); }

  // Fails only on a wrong call or an interrupt.
  absl::Status CheckServices(Instant now) {
    ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Make());
    const bool only_publish = chain_.state.empty() && chain_.gate.empty() &&
                              chain_.ingest.empty() && !publish_.outbox.empty();
    if (!only_publish && chain_.gate.empty() && !CanUseState()) {
      // The sources and the remote are still tried.
      standing_in_ = true;
      chain_.state = scratch.path() / "state";
    }
    Services services(config_);
    if (!only_publish) {
      RETURN_IF_ERROR(Record("services", services.Explain(CheckChain(services, now))));
      services.Stop();
    }
    if (publish_.repository.empty()) {
      findings_.Add(finding::Off("remote", "not tried without --repo"));
      return absl::OkStatus();
    }
    return Record("remote", services.Explain(CheckRemote(services)));
  }

  bool CanUseState() {
    if (chain_.state.empty()) {
      findings_.Add(finding::Off("state", "not tried without --state"));
      return false;
    }
    const StateLayout state{chain_.state};
    if (!CheckStateFolder(state, publish_.repository, findings_)) return false;
    const Path lock = state.root / "lock";
    if (!Exists(lock) || !absl::IsAborted(LockFile(lock).status())) return true;
    findings_.Add(finding::Warning("state", "a run is using it, so it was not checked",
                                   "try again when that has ended"));
    return false;
  }

  absl::Status Record(absl::string_view subject, const absl::Status& status) {
    if (status.ok() || absl::IsCancelled(status) || absl::IsInvalidArgument(status)) return status;
    findings_.Add(
        finding::Fault(subject, status, "see the service's own message on standard error"));
    return absl::OkStatus();
  }

  template <typename Response>
  void AddAll(const Response& response) {
    for (const v1::Finding& finding : response.findings()) {
      if (!standing_in_ || !IsAboutState(finding)) findings_.Add(finding);
    }
  }

  absl::Status CheckChain(Services& services, Instant now) {
    chain_.read_only = true;
    if (!dump_.empty()) chain_.ingest_arguments.push_back("--from-dump=" + dump_);
    ASSIGN_OR_RETURN(const auto channel, services.StartGate(chain_));
    v1::CheckGateRequest request;
    request.set_now(now);
    v1::CheckGateResponse response;
    Call call(kDoctorPatience);
    const grpc::Status status =
        v1::GateV2Service::NewStub(channel)->CheckGate(&call.context(), request, &response);
    AddAll(response);
    return FromRpc(status, "daybook-privacy-gate");
  }

  absl::Status CheckRemote(Services& services) {
    ASSIGN_OR_RETURN(const auto channel, services.StartPublish(publish_, chain_.state));
    v1::CheckRemoteResponse response;
    Call call(kDoctorPatience);
    const grpc::Status status = v1::PublishService::NewStub(channel)->CheckRemote(
        &call.context(), v1::CheckRemoteRequest(), &response);
    AddAll(response);
    return FromRpc(status, "daybook-publish");
  }

  std::string config_ = "config";
  ChainFlags chain_;
  PublishFlags publish_;
  std::string dump_;
  std::string now_;
  bool config_only_ = false;
  bool strict_ = false;
  bool json_ = false;

  DoctorFindings findings_;
  bool standing_in_ = false;
};

const RegisterVerb<Doctor> kDoctor(
    {"doctor", "Try the configuration, state, sources and remote, and say what to fix",
     "daybook doctor --config config --state state --repo git@example.org:cluster/data.git"});

}  // namespace
}  // namespace daybook::cli
