#include "services/ingest/summaries/node_scan.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include <absl/strings/str_join.h>

#include "common/base/status.h"
#include "services/ingest/prometheus/promql.h"
#include "services/ingest/prometheus/turnout.h"

namespace daybook::ingest {
namespace {

// Keeps the samples held at one time to some tens of megabytes, even for nodes with eight GPUs.
constexpr int64_t kNodeSecondsPerBatch = 25 * kSecondsPerDay;
constexpr size_t kNodesPerBatch = 50;

struct NodeNeed {
  uint32_t node = 0;
  Instant from = std::numeric_limits<Instant>::max();
  Instant to = 0;
  std::vector<size_t> runs;
};

// In order of `from`, so that a long run widens the queries of few nodes.
std::vector<NodeNeed> NeedsOf(const DayWork& work, const std::vector<WhyNot>& reasons) {
  std::map<uint32_t, NodeNeed> by_node;
  for (size_t place = 0; place < reasons.size(); ++place) {
    if (reasons[place]) continue;
    const Run& run = *work.runs[place];
    for (const uint32_t node : run.nodes) {
      NodeNeed& need = by_node[node];
      need.node = node;
      need.from = std::min(need.from, run.start);
      need.to = std::max(need.to, run.end);
      need.runs.push_back(place);
    }
  }
  std::vector<NodeNeed> needs;
  needs.reserve(by_node.size());
  for (auto& need : by_node) needs.push_back(std::move(need.second));
  std::ranges::stable_sort(needs, {}, &NodeNeed::from);
  return needs;
}

// The place of the longest of `names` that is `value`, less any domain or port.
std::optional<size_t> PlaceOfHost(const std::map<std::string, size_t>& names,
                                  absl::string_view value) {
  for (size_t end = value.size(); end != 0 && end != absl::string_view::npos;
       end = value.find_last_of(".:", end - 1)) {
    const auto name = names.find(std::string(value.substr(0, end)));
    if (name != names.end()) return name->second;
  }
  return std::nullopt;
}

// A series for each value of `label`: the sum of those of `selector`, at the times when the usual
// number of them reported.
absl::StatusOr<std::vector<TimeSeries>> WholeSums(Prometheus& prometheus,
                                                  const std::string& selector,
                                                  const std::string& label, Instant after,
                                                  Instant last) {
  const PrometheusConfig& config = prometheus.config();
  const std::string by_node = absl::StrCat(" by (", label, ") (last_over_time(", selector, "[",
                                           config.scrape_interval, "s]))");
  ASSIGN_OR_RETURN(std::vector<TimeSeries> sums, prometheus.Samples("sum" + by_node, after, last));
  if (sums.empty()) return sums;
  ASSIGN_OR_RETURN(const std::vector<TimeSeries> counts,
                   prometheus.Samples("count" + by_node, after, last));
  for (const TimeSeries& count : counts) {
    const auto sum = std::ranges::find(sums, count.labels, &TimeSeries::labels);
    if (sum == sums.end()) continue;
    const double usual = UsualCount(count.samples, config.scrape_interval, config.longest_gap);
    std::erase_if(sum->samples, [&](Sample sample) {
      const absl::Span<const Sample> then = Within(count.samples, {sample.time, sample.time + 1});
      return !then.empty() && then.front().value < usual;
    });
  }
  return sums;
}

// The series of each node of `batch`.
absl::StatusOr<std::vector<std::vector<TimeSeries>>> FetchBatch(DayWork& work, const NodeScan& scan,
                                                                absl::Span<const NodeNeed> batch) {
  const PrometheusConfig& config = work.prometheus.config();
  std::map<std::string, size_t> names;
  std::vector<std::string> patterns;
  Instant to = 0;
  for (size_t place = 0; place < batch.size(); ++place) {
    const std::string name = scan.prefix + work.index.NodeName(batch[place].node) + scan.suffix;
    names[name] = place;
    patterns.push_back(Literal(name));
    to = std::max(to, batch[place].to);
  }
  const std::string pattern = absl::StrCat("(", absl::StrJoin(patterns, "|"), ")([.:].*)?");

  std::vector<std::vector<TimeSeries>> by_node(batch.size());
  for (const std::string& label : scan.labels) {
    const std::string query = Narrowed(scan.selector, label, pattern);
    const Instant after = batch.front().from - config.longest_gap;
    const Instant last = to + config.longest_gap;
    ASSIGN_OR_RETURN(std::vector<TimeSeries> all,
                     scan.summed ? WholeSums(work.prometheus, query, label, after, last)
                                 : work.prometheus.Samples(query, after, last));
    for (TimeSeries& series : all) {
      if (const std::optional<size_t> place = PlaceOfHost(names, series.Label(label))) {
        by_node[*place].push_back(std::move(series));
      }
    }
  }
  return by_node;
}

size_t SizeOfBatch(absl::Span<const NodeNeed> needs) {
  size_t size = 1;
  for (Instant to = needs[0].to; size < std::min(needs.size(), kNodesPerBatch); ++size) {
    to = std::max(to, needs[size].to);
    if ((to - needs[0].from) * static_cast<int64_t>(size + 1) > kNodeSecondsPerBatch) break;
  }
  return size;
}

}  // namespace

std::vector<WhyNot> ScanNodes(DayWork& work, const NodeScan& scan,
                              absl::FunctionRef<WhyNot(const Run&)> why_not, NodeVisitor visit) {
  std::vector<WhyNot> reasons(work.runs.size());
  for (size_t place = 0; place < reasons.size(); ++place) {
    reasons[place] = why_not(*work.runs[place]);
  }
  const std::vector<NodeNeed> needs = NeedsOf(work, reasons);
  for (absl::Span<const NodeNeed> rest = needs; !rest.empty();) {
    const absl::Span<const NodeNeed> batch = rest.first(SizeOfBatch(rest));
    rest.remove_prefix(batch.size());
    const absl::StatusOr<std::vector<std::vector<TimeSeries>>> series =
        FetchBatch(work, scan, batch);
    if (!series.ok()) work.Fail(scan.key, series.status());
    for (size_t place = 0; place < batch.size(); ++place) {
      for (const size_t run : batch[place].runs) {
        if (series.ok()) {
          visit(run, batch[place].node, (*series)[place]);
        } else {
          reasons[run] = v1::Figure::REASON_SOURCE_FAILED;
        }
      }
    }
  }
  return reasons;
}

}  // namespace daybook::ingest
