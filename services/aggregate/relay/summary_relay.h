// Aggregate's SummaryService. It passes ingest's messages on and keeps none, since a uid beside a
// person's hash would undo the hashing.
#pragma once

#include <memory>

#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "daybook/v1/summary.grpc.pb.h"

namespace daybook::aggregate {

class SummaryRelay final : public v1::SummaryService::Service {
 public:
  explicit SummaryRelay(const std::shared_ptr<grpc::Channel>& ingest)
      : ingest_(v1::SummaryService::NewStub(ingest)) {}

  grpc::Status SummarizeJobs(grpc::ServerContext* context, const v1::SummarizeJobsRequest* request,
                             grpc::ServerWriter<v1::SummarizeJobsResponse>* writer) override {
    StreamReporter<v1::SummarizeJobsResponse> stream(*context, *writer);
    const auto call = grpc::ClientContext::FromServerContext(*context);
    return ToRpc(
        ReadStream(*call, ingest_->SummarizeJobs(call.get(), *request), "daybook-ingest",
                   [&](const v1::SummarizeJobsResponse& message) { return stream.Send(message); }));
  }

 private:
  std::unique_ptr<v1::SummaryService::Stub> ingest_;
};

}  // namespace daybook::aggregate
