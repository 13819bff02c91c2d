#include "services/publish/server/service.h"

#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "services/publish/publisher/diagnosis.h"

namespace daybook::publish {
namespace {

// For a call that has no stream of events.
class CancellableReporter : public RecordingReporter {
 public:
  explicit CancellableReporter(const grpc::ServerContext& context) : context_(context) {}
  bool Cancelled() const override { return context_.IsCancelled(); }

 private:
  const grpc::ServerContext& context_;
};

}  // namespace

grpc::Status Service::Publish(grpc::ServerContext* context, const v1::PublishRequest* request,
                              grpc::ServerWriter<v1::PublishResponse>* writer) {
  const std::lock_guard lock(turn_);
  StreamReporter<v1::PublishResponse> reporter(*context, *writer);
  const Instant now = request->now() == 0 ? Now() : request->now();
  const absl::StatusOr<Outcome> outcome =
      publish::Publish(settings_, now, request->dry_run(), reporter);
  if (!outcome.ok()) return ToRpc(outcome.status());
  v1::PublishResponse response;
  v1::CommitReport& report = *response.mutable_report();
  report.set_sequence(outcome->sequence);
  report.set_commit(outcome->commit);
  report.set_changed(outcome->changed);
  report.set_branch(settings_.config.branch);
  return ToRpc(reporter.Send(response));
}

grpc::Status Service::CheckRemote(grpc::ServerContext* context, const v1::CheckRemoteRequest*,
                                  v1::CheckRemoteResponse* response) {
  const std::lock_guard lock(turn_);
  CancellableReporter reporter(*context);
  for (v1::Finding& finding : Diagnose(settings_, reporter)) {
    *response->add_findings() = std::move(finding);
  }
  return grpc::Status::OK;
}

}  // namespace daybook::publish
