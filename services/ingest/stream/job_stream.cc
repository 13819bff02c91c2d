#include "services/ingest/stream/job_stream.h"

#include <map>
#include <optional>

#include "common/base/status.h"
#include "common/base/text.h"

namespace daybook::ingest {
namespace {

constexpr int64_t kLongestWindowDays = 40'000;

void FillUsage(const GpuUsage& usage, v1::SreportDay& day) {
  day.set_allocated(usage.allocated);
  day.set_down(usage.down);
  day.set_idle(usage.idle);
  day.set_reported(usage.reported);
}

absl::Status SendUsage(const Sreport& report, const SendJobs& send) {
  v1::ReadJobsResponse message;
  for (const auto& [date, usage] : report.days) {
    message.mutable_sreport()->set_date(DayNumber(date));
    FillUsage(usage, *message.mutable_sreport());
    RETURN_IF_ERROR(send(message));
  }
  if (!report.undated) return absl::OkStatus();
  FillUsage(*report.undated, *message.mutable_sreport_every_day());
  return send(message);
}

v1::Inventory InventoryOf(const Nodes& nodes) {
  v1::Inventory sum;
  std::map<std::string, int32_t> by_model;
  for (const auto& [name, node] : nodes) {
    sum.set_nodes_total(sum.nodes_total() + 1);
    sum.set_nodes_online(sum.nodes_online() + node.online);
    sum.set_gpus_total(sum.gpus_total() + node.gpus.total);
    sum.set_gpus_online(sum.gpus_online() + (node.online ? node.gpus.total : 0));
    sum.set_cpus_total(sum.cpus_total() + node.cpus);
    int32_t untyped = node.gpus.total;
    for (const GpuMix::Typed& typed : node.gpus.typed) {
      by_model[typed.model] += typed.count;
      untyped -= typed.count;
    }
    if (untyped > 0) by_model["unspecified"] += untyped;
  }
  for (const auto& [model, count] : by_model) {
    v1::GpuCount& entry = *sum.add_gpus_by_model();
    entry.set_model(model);
    entry.set_count(count);
  }
  return sum;
}

}  // namespace

absl::Status StreamJobs(const v1::ReadJobsRequest& request, const Config& config,
                        const std::string& secret, JobSource& source, const SendJobs& send,
                        Reporter& reporter) {
  const JobQuery query{DateOfNumber(request.window().since()),
                       DateOfNumber(request.window().until()), request.now(),
                       request.skip_bad_rows()};
  const int64_t days = query.until - query.since;
  if (source.mode() == v1::MODE_LIVE &&
      (!request.has_window() || days < 0 || days > kLongestWindowDays)) {
    return UsageError("a live Slurm needs a window of at most 40,000 days");
  }
  const std::optional<Nodes> nodes = source.ReadNodes(query, reporter);
  std::optional<NodeModels> models;
  if (nodes) models.emplace(*nodes, config);

  JobBatcher batcher(secret, models ? &*models : nullptr, send);
  ASSIGN_OR_RETURN(const RowCounts counts, source.ReadJobs(query, batcher, reporter));
  RETURN_IF_ERROR(batcher.Flush());
  if (batcher.rows_without_user() > 0) {
    reporter.Warn(absl::StrCat("no user in ", Counted(batcher.rows_without_user(), "row"),
                               "; such rows count as one person's, in no group"));
  }
  RETURN_IF_ERROR(SendUsage(source.ReadUsage(query, reporter), send));

  v1::ReadJobsResponse message;
  if (nodes && request.want_inventory()) {
    *message.mutable_inventory() = InventoryOf(*nodes);
    RETURN_IF_ERROR(send(message));
  }
  message.mutable_row_counts()->set_read(counts.read);
  message.mutable_row_counts()->set_skipped(counts.skipped);
  return send(message);
}

}  // namespace daybook::ingest
