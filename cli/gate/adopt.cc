#include <optional>
#include <string>
#include <utility>

#include "cli/gate/adoption_report.h"
#include "cli/launch/services.h"
#include "cli/verb/console.h"
#include "cli/verb/verb.h"
#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "common/rpc/client.h"
#include "daybook/v1/gate.grpc.pb.h"
#include "format/history/checkout.h"
#include "format/history/private_state.h"

namespace daybook::cli {
namespace {

constexpr int64_t kAdoptionSeconds = 3600;

absl::StatusOr<v1::AdoptionReport> SendHistory(const std::shared_ptr<grpc::Channel>& channel,
                                               PublishedHistory& history) {
  Call call(kAdoptionSeconds);
  v1::AdoptResponse response;
  const auto stub = v1::GateV2Service::NewStub(channel);
  const auto writer = stub->Adopt(&call.context(), &response);
  v1::AdoptRequest request;
  // A write fails when the gate has refused; Finish then says why.
  bool open = true;
  for (v1::AdoptedDay& day : history.days) {
    *request.mutable_day() = std::move(day);
    open = open && writer->Write(request);
  }
  // One message would not hold the rows of all periods.
  for (v1::Figures& month : std::exchange(*history.rest.mutable_months(), {})) {
    request.Clear();
    *request.mutable_history()->add_months() = std::move(month);
    open = open && writer->Write(request);
  }
  for (v1::Figures& year : std::exchange(*history.rest.mutable_years(), {})) {
    request.Clear();
    *request.mutable_history()->add_years() = std::move(year);
    open = open && writer->Write(request);
  }
  *request.mutable_history() = history.rest;
  if (open && writer->Write(request)) writer->WritesDone();
  RETURN_IF_ERROR(FromRpc(writer->Finish(), "daybook-privacy-gate"));
  return response.report();
}

class AdoptVerb : public Verb {
 public:
  void Define(Flags& flags) override {
    flags.Add("DIR", checkout_, "A clean, up-to-date checkout of the data repository").Required();
    flags.Add("--config", config_, "The configuration folder")
        .Value("DIR")
        .Environment("DAYBOOK_CONFIG");
    chain_.AddTo(flags);
    flags.Add("--private-state", private_state_, "cluster-impact's state, to keep counting people")
        .Value("DIR");
    flags.Add("--gate-key", gate_key_, "Adopt only a history that this public key has signed")
        .Value("FILE");
    flags.Add("--now", now_, "The present time; by default the clock's").Value("TIME");
    flags.Add("--json", json_, "Print the result as JSON");
  }

  absl::Status Run() override {
    Console console;
    ASSIGN_OR_RETURN(const Config config, LoadAndWarn(config_, console));
    RETURN_IF_ERROR(RefuseStateInRepository(chain_.state, checkout_));
    ASSIGN_OR_RETURN(const Instant now, ParseNow(now_, config.calendar));
    ASSIGN_OR_RETURN(PublishedHistory history, Read(config));
    history.rest.set_now(now);
    WarnOfDifferences(history, config, console);

    const StateLayout state{chain_.state};
    const bool had_secret = Exists(state.user_secret());
    Services services(config_);
    ASSIGN_OR_RETURN(const auto channel, services.StartGate(chain_));
    absl::StatusOr<v1::AdoptionReport> report = SendHistory(channel, history);
    if (!report.ok()) return services.Explain(report.status());
    services.Stop();

    AdoptionOutcome outcome{*std::move(report), history.key_sha256.empty()};
    const bool local_ingest = chain_.gate.empty() && chain_.ingest.empty();
    if (secret_ && local_ingest) RETURN_IF_ERROR(InstallSecret(state, had_secret, outcome.report));
    if (secret_ && !local_ingest) outcome.secret_to_install = SecretFileIn(private_state_).string();
    if (chain_.gate.empty() && !history.key_sha256.empty()) {
      ASSIGN_OR_RETURN(const PublicKey key, PublicKey::Read(state.gate_key()));
      if (key.Fingerprint() != history.key_sha256) outcome.key_to_pin = state.gate_key().string();
    }
    return Print(json_ ? AdoptionJson(outcome) : AdoptionText(outcome));
  }

 private:
  absl::StatusOr<PublishedHistory> Read(const Config& config) {
    std::optional<PublicKey> key;
    if (!gate_key_.empty()) {
      ASSIGN_OR_RETURN(key, PublicKey::Read(gate_key_));
    }
    ASSIGN_OR_RETURN(PublishedHistory history,
                     ReadCheckout(checkout_, config.groups.fallback.name, key ? &*key : nullptr));
    if (!private_state_.empty()) {
      ASSIGN_OR_RETURN(secret_, AddPrivateState(private_state_, history.days));
    }
    return history;
  }

  static void WarnOfDifferences(const PublishedHistory& history, const Config& config,
                                Reporter& reporter) {
    if (!history.timezone.empty() && history.timezone != config.calendar.name()) {
      reporter.Warn(absl::StrCat("the history's days are not those of ", config.calendar.name(),
                                 ": hours at the seam will be missed or counted twice"));
    }
    // cluster-impact names no zone, but stamps its files with the local offset.
    if (history.timezone.empty() && history.rest.files_size() > 0) {
      const std::string& stamp = history.rest.files(0).generated();
      const std::optional<Instant> time = config.calendar.Parse(stamp);
      if (time && config.calendar.Format(*time) != stamp) {
        reporter.Warn(absl::StrCat("the history was not written in ", config.calendar.name(),
                                   ": set timezone in sources.yaml before the first run, or hours "
                                   "at the seam will be missed or counted twice"));
      }
    }
    if (history.unknown_files > 0) {
      reporter.Warn(
          absl::StrCat("data/ has ", history.unknown_files,
                       " file(s) that no release holds. The next commit removes those that are "
                       "committed; delete any others, and adopt again"));
    }
  }

  // The adopted people's hashes can be compared only with those that the same secret makes.
  absl::Status InstallSecret(const StateLayout& state, bool had_secret,
                             v1::AdoptionReport& report) const {
    ASSIGN_OR_RETURN(const std::string present, ReadUserSecret(state.user_secret()));
    if (present == *secret_) return absl::OkStatus();
    if (had_secret) {
      const Path aside = UnusedPath(state.user_secret() += ".set-aside-");
      RETURN_IF_ERROR(ReplaceFile(aside, present + "\n", 0600));
      report.add_set_aside(aside.string());
    }
    return ReplaceFile(state.user_secret(), *secret_ + "\n", 0600);
  }

  std::string checkout_;
  std::string config_ = "config";
  ChainFlags chain_;
  std::string private_state_;
  std::string gate_key_;
  std::string now_;
  bool json_ = false;

  std::optional<std::string> secret_;
};

const RegisterVerb<AdoptVerb> kAdopt({"adopt", "Take a published history into fresh state",
                                      "daybook adopt data-repo --config config --state state"});

}  // namespace
}  // namespace daybook::cli
