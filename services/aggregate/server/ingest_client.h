// Ingest, called on behalf of one call of ours, whose deadline and cancellation it shares.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <grpcpp/channel.h>
#include <grpcpp/server_context.h>

#include "common/base/reporter.h"
#include "common/base/status.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "common/tls/tls.h"
#include "daybook/v1/ingest.grpc.pb.h"
#include "services/aggregate/known/source.h"

namespace daybook::aggregate {

inline constexpr absl::string_view kIngest = "daybook-ingest";
// In a pod, ingest may still be starting.
inline constexpr std::chrono::seconds kStartPatience(30);
inline constexpr std::chrono::seconds kRemotePatience(5);

struct IngestLink {
  std::shared_ptr<grpc::Channel> channel;
  // HOST:PORT if it is remote.
  std::string remote_address;
};

class IngestClient : public Source {
 public:
  IngestClient(const IngestLink& link, const grpc::ServerContext& call, Reporter& reporter)
      : link_(link), stub_(link.channel), call_(call), reporter_(reporter) {}

  absl::StatusOr<v1::DescribeResponse> Describe() override {
    if (!link_.remote_address.empty()) {
      RETURN_IF_ERROR(CheckTlsLink(link_.channel, link_.remote_address, kRemotePatience));
    }
    const auto context = grpc::ClientContext::FromServerContext(call_);
    context->set_deadline(std::chrono::system_clock::now() + kStartPatience);
    context->set_wait_for_ready(true);
    v1::DescribeResponse response;
    const grpc::Status status = stub_.Describe(context.get(), {}, &response);
    if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
      return absl::UnavailableError("daybook-ingest does not answer; check that it is running");
    }
    RETURN_IF_ERROR(FromRpc(status, kIngest));
    return response;
  }

  absl::Status ReadJobs(
      const v1::ReadJobsRequest& request,
      absl::FunctionRef<absl::Status(const v1::ReadJobsResponse&)> take) override {
    const auto context = grpc::ClientContext::FromServerContext(call_);
    return ReadStream(*context, stub_.ReadJobs(context.get(), request), kIngest,
                      [&](const v1::ReadJobsResponse& part) {
                        if (!part.has_event()) return take(part);
                        Relay(part.event(), reporter_);
                        return absl::OkStatus();
                      });
  }

  absl::StatusOr<v1::Readings> ReadSources(const v1::ReadSourcesRequest& request) override {
    const auto context = grpc::ClientContext::FromServerContext(call_);
    v1::Readings readings;
    RETURN_IF_ERROR(ReadStream(*context, stub_.ReadSources(context.get(), request), kIngest,
                               [&](const v1::ReadSourcesResponse& part) {
                                 if (part.has_event()) Relay(part.event(), reporter_);
                                 readings.MergeFrom(part.readings());
                                 return absl::OkStatus();
                               }));
    return readings;
  }

  absl::StatusOr<v1::CheckSourcesResponse> CheckSources(int64_t now) override {
    const auto context = grpc::ClientContext::FromServerContext(call_);
    v1::CheckSourcesRequest request;
    request.set_now(now);
    v1::CheckSourcesResponse response;
    RETURN_IF_ERROR(FromRpc(stub_.CheckSources(context.get(), request, &response), kIngest));
    return response;
  }

 private:
  const IngestLink& link_;
  v1::IngestV2Service::Stub stub_;
  const grpc::ServerContext& call_;
  Reporter& reporter_;
};

}  // namespace daybook::aggregate
