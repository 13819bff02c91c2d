// Asks aggregate for job summaries. Only the server includes this, since it brings in gRPC.
#pragma once

#include <memory>

#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "daybook/v1/summary.grpc.pb.h"
#include "services/privacy-gate/summaries/filing.h"

namespace daybook::gate {

// The arguments must outlive the result.
inline AskForSummaries AskAggregate(const std::shared_ptr<grpc::Channel>& aggregate,
                                    const grpc::ServerContext& context, Reporter& reporter) {
  return [&](const v1::SummarizeJobsRequest& request, const TakeSummaries& take) {
    const auto stub = v1::SummaryService::NewStub(aggregate);
    const auto call = grpc::ClientContext::FromServerContext(context);
    return ReadStream(*call, stub->SummarizeJobs(call.get(), request), "daybook-aggregate",
                      [&](const v1::SummarizeJobsResponse& message) {
                        if (message.has_event()) Relay(message.event(), reporter);
                        return take(message);
                      });
  };
}

}  // namespace daybook::gate
