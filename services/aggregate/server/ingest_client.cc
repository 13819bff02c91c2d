#include "services/aggregate/server/ingest_client.h"

#include <chrono>

#include "common/base/status.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "common/tls/tls.h"

namespace daybook::aggregate {
namespace {

constexpr absl::string_view kIngest = "daybook-ingest";
// In a pod, ingest may still be starting.
constexpr std::chrono::seconds kStartPatience(30);
constexpr std::chrono::seconds kRemotePatience(5);

}  // namespace

IngestClient::IngestClient(const IngestLink& link, const grpc::ServerContext& call,
                           Reporter& reporter)
    : link_(link), stub_(link.channel), call_(call), reporter_(reporter) {}

absl::StatusOr<v1::DescribeResponse> IngestClient::Describe() {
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

absl::Status IngestClient::ReadJobs(
    const v1::ReadJobsRequest& request,
    absl::FunctionRef<absl::Status(const v1::ReadJobsResponse&)> take) {
  const auto context = grpc::ClientContext::FromServerContext(call_);
  return ReadStream(*context, stub_.ReadJobs(context.get(), request), kIngest,
                    [&](const v1::ReadJobsResponse& part) {
                      if (!part.has_event()) return take(part);
                      Relay(part.event(), reporter_);
                      return absl::OkStatus();
                    });
}

absl::StatusOr<v1::Readings> IngestClient::ReadSources(const v1::ReadSourcesRequest& request) {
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

absl::StatusOr<v1::CheckSourcesResponse> IngestClient::CheckSources(int64_t now) {
  const auto context = grpc::ClientContext::FromServerContext(call_);
  v1::CheckSourcesRequest request;
  request.set_now(now);
  v1::CheckSourcesResponse response;
  RETURN_IF_ERROR(FromRpc(stub_.CheckSources(context.get(), request, &response), kIngest));
  return response;
}

}  // namespace daybook::aggregate
