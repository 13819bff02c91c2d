// Aggregate over gRPC, for the length of one call to the gate, whose deadline it shares.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include <grpcpp/channel.h>
#include <grpcpp/server_context.h>

#include "common/base/status.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "daybook/v1/aggregate.grpc.pb.h"
#include "daybook/v1/summary.grpc.pb.h"
#include "services/privacy-gate/collect/gate.h"

namespace daybook::gate {

inline constexpr char kAggregate[] = "daybook-aggregate";
// Containers of one pod start in no set order.
inline constexpr std::chrono::seconds kPatience(30);

class AggregateLink : public Upstream {
 public:
  AggregateLink(std::shared_ptr<grpc::Channel> channel, grpc::ServerContext& call)
      : channel_(std::move(channel)), stub_(channel_), call_(call) {}

  absl::StatusOr<v1::Snapshot> Update(const v1::UpdateRequest& request, TakeRecord take,
                                      Reporter& reporter) override {
    RETURN_IF_ERROR(CheckHealth(channel_, kAggregate, kPatience));
    const auto context = grpc::ClientContext::FromServerContext(call_);
    std::optional<v1::Snapshot> snapshot;
    RETURN_IF_ERROR(ReadStream(*context, stub_.Update(context.get(), request), kAggregate,
                               [&](v1::UpdateResponse& message) {
                                 for (const std::string& record : message.days().records())
                                   RETURN_IF_ERROR(take(record));
                                 if (message.has_event()) Relay(message.event(), reporter);
                                 if (message.has_snapshot()) {
                                   snapshot = std::move(*message.mutable_snapshot());
                                 }
                                 return absl::OkStatus();
                               }));
    if (!snapshot) return Failure(kAggregate, " ended its answer early; run again");
    return *std::move(snapshot);
  }

  absl::Status SummarizeJobs(const v1::SummarizeJobsRequest& request, const TakeSummaries& take,
                             Reporter& reporter) override {
    const auto stub = v1::SummaryService::NewStub(channel_);
    const auto context = grpc::ClientContext::FromServerContext(call_);
    return ReadStream(*context, stub->SummarizeJobs(context.get(), request), kAggregate,
                      [&](const v1::SummarizeJobsResponse& message) {
                        if (message.has_event()) Relay(message.event(), reporter);
                        return take(message);
                      });
  }

  absl::StatusOr<v1::RestartResponse> Restart(const v1::RestartRequest& request) override {
    RETURN_IF_ERROR(CheckHealth(channel_, kAggregate, kPatience));
    const auto context = grpc::ClientContext::FromServerContext(call_);
    v1::RestartResponse response;
    RETURN_IF_ERROR(FromRpc(stub_.Restart(context.get(), request, &response), kAggregate));
    return response;
  }

  absl::StatusOr<v1::CheckStateResponse> CheckState(Instant now) {
    RETURN_IF_ERROR(CheckHealth(channel_, kAggregate, kPatience));
    const auto context = grpc::ClientContext::FromServerContext(call_);
    v1::CheckStateRequest request;
    request.set_now(now);
    v1::CheckStateResponse response;
    RETURN_IF_ERROR(FromRpc(stub_.CheckState(context.get(), request, &response), kAggregate));
    return response;
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  v1::AggregateV2Service::Stub stub_;
  grpc::ServerContext& call_;
};

}  // namespace daybook::gate
