// The figures that are means of a gauge over a run: LIKWID's and DCGM's.
#include <set>
#include <utility>

#include "services/ingest/prometheus/cards.h"
#include "services/ingest/summaries/node_scan.h"
#include "services/ingest/summaries/work.h"

namespace daybook::ingest {
namespace {

struct MeanTally {
  // The mean is its area over its seconds. For LIKWID, each node's own mean counts as one second.
  Integral all;
  double covered_node_seconds = 0;
  // Its cards on some node cannot be told from another job's.
  bool shared = false;
};

// A run's first scrape can still describe the job before it.
TimeSpan SettledPart(const DayWork& work, const Run& run) {
  return {run.period().from + work.scrape_interval(), run.period().to};
}

Integral IntegrateOver(const DayWork& work, const Run& run, absl::Span<const Sample> samples) {
  Integral integral;
  integral.Add(GaugeLevels(Within(samples, SettledPart(work, run)), run.period(),
                           work.longest_gap() + work.scrape_interval()));
  return integral;
}

void SetMean(DayWork& work, size_t place, v1::Figure::Kind kind, const MeanTally& tally,
             WhyNot why_not) {
  const Run& run = *work.runs[place];
  const double length = run.period().length();
  if (tally.shared) why_not = v1::Figure::REASON_SHARED_NODE;
  if (why_not) {
    work.SetMissing(place, kind, *why_not);
  } else if (tally.all.seconds == 0) {
    work.SetMissing(place, kind,
                    length <= 2 * work.scrape_interval() ? v1::Figure::REASON_TOO_SHORT
                                                         : v1::Figure::REASON_NO_DATA);
  } else {
    const bool peak = kind == v1::Figure::KIND_GPU_MEMORY_HIGH_WATER_GB;
    work.Set(place, kind, peak ? tally.all.peak / 1e9 : tally.all.area / tally.all.seconds,
             tally.covered_node_seconds / (length * static_cast<double>(run.nodes.size())));
  }
}

void TallyLikwid(const DayWork& work, const Run& run, const std::vector<TimeSeries>& all,
                 double scale, MeanTally& tally) {
  Integral node;
  for (const TimeSeries& series : all) {
    const absl::Span<const Sample> during = Within(series.samples, run.period());
    std::vector<Sample> samples(during.begin(), during.end());
    std::erase_if(samples, [](Sample sample) { return sample.value < 0; });
    node.Add(IntegrateOver(work, run, samples));
  }
  if (node.seconds == 0) return;
  tally.all.Add(Integral{scale * node.area / node.seconds, 1});
  tally.covered_node_seconds += std::min(node.seconds, run.period().length());
}

void AddLikwid(DayWork& work, const std::string& key, const NodeMetric& metric,
               v1::Figure::Kind kind) {
  NodeScan scan{key, metric.query.text, {metric.node_label}, metric.node_prefix, metric.node_suffix,
                true};
  std::vector<MeanTally> tallies(work.runs.size());
  const auto why_not = [&](const Run& run) -> WhyNot {
    const auto shared = [&](uint32_t node) { return work.index.TenancyOf(run, node).shared; };
    if (!work.Asks(scan.selector)) return v1::Figure::REASON_SOURCE_OFF;
    if (std::ranges::none_of(run.nodes, shared)) return std::nullopt;
    return v1::Figure::REASON_SHARED_NODE;
  };
  const std::vector<WhyNot> reasons = ScanNodes(
      work, scan, why_not, [&](size_t place, uint32_t, const std::vector<TimeSeries>& series) {
        TallyLikwid(work, *work.runs[place], series, metric.query.scale, tallies[place]);
      });
  for (size_t place = 0; place < work.runs.size(); ++place) {
    SetMean(work, place, kind, tallies[place], reasons[place]);
  }
}

// The series of the cards, or MIG slices, that were the run's alone on one node. None if the node
// has some that cannot be told from another job's.
std::optional<std::vector<TimeSeries>> OwnDevices(const DayWork& work, const Run& run,
                                                  uint32_t node,
                                                  const std::vector<TimeSeries>& all) {
  const DcgmConfig& config = work.config.sources.dcgm;
  const auto device = [&](const TimeSeries& series) {
    return std::pair(CardOf(series, config), std::string(series.Label(config.slice_label)));
  };
  std::vector<TimeSeries> labelled;
  std::vector<TimeSeries> unlabelled;
  std::set<std::pair<std::string, std::string>> taken;
  std::set<std::pair<std::string, std::string>> unclaimed;
  for (const TimeSeries& series : all) {
    const absl::Span<const Sample> during = Within(series.samples, SettledPart(work, run));
    if (during.empty()) continue;
    const absl::string_view job = series.Label(config.job_label);
    if (job == absl::StrCat(run.id) || job == run.label) {
      labelled.push_back({series.labels, {during.begin(), during.end()}});
    } else if (job.empty()) {
      unlabelled.push_back({series.labels, {during.begin(), during.end()}});
      unclaimed.insert(device(series));
    } else {
      taken.insert(device(series));
    }
  }
  if (!labelled.empty()) {
    const auto is_taken = [&](const TimeSeries& series) { return taken.contains(device(series)); };
    if (std::ranges::any_of(labelled, is_taken)) return std::nullopt;
    return labelled;
  }
  if (unlabelled.empty()) return unlabelled;
  const size_t held = (run.gpus + run.nodes.size() - 1) / run.nodes.size();
  if (unclaimed.size() > held || work.index.TenancyOf(run, node).shared_with_gpu_run) {
    return std::nullopt;
  }
  return unlabelled;
}

void TallyCards(const DayWork& work, const Run& run, const std::vector<TimeSeries>& own,
                const CardMetric& metric, MeanTally& tally) {
  const auto cards = MergeByCard(own, metric, work.config.sources.dcgm);
  for (const auto& card : cards) {
    const Integral integral = IntegrateOver(work, run, card.second);
    tally.all.Add(integral);
    tally.covered_node_seconds += integral.seconds / static_cast<double>(cards.size());
  }
}

void AddDcgm(DayWork& work, const CardMetric& metric, v1::Figure::Kind kind) {
  const DcgmConfig& config = work.config.sources.dcgm;
  NodeScan scan{metric.key, metric.query.text, config.host_labels};
  std::vector<MeanTally> tallies(work.runs.size());
  const auto why_not = [&](const Run& run) -> WhyNot {
    if (run.gpus == 0) return v1::Figure::REASON_NO_GPUS;
    if (!config.enabled || !IsSelector(scan.selector)) return v1::Figure::REASON_SOURCE_OFF;
    return std::nullopt;
  };
  const std::vector<WhyNot> reasons = ScanNodes(
      work, scan, why_not, [&](size_t place, uint32_t node, const std::vector<TimeSeries>& series) {
        const Run& run = *work.runs[place];
        if (const auto own = OwnDevices(work, run, node, series)) {
          TallyCards(work, run, *own, metric, tallies[place]);
        } else {
          tallies[place].shared = true;
        }
      });
  for (size_t place = 0; place < work.runs.size(); ++place) {
    SetMean(work, place, kind, tallies[place], reasons[place]);
  }
}

}  // namespace

void AddPerformance(DayWork& work) {
  const SummariesConfig& config = work.config.summaries;
  AddLikwid(work, "memory_bandwidth", config.memory_bandwidth,
            v1::Figure::KIND_MEMORY_BANDWIDTH_GB_S);
  AddLikwid(work, "flops", config.flops, v1::Figure::KIND_GFLOPS);
}

void AddGpuUse(DayWork& work) {
  const CardMetrics metrics(work.config.sources.dcgm);
  AddDcgm(work, metrics.sm_active, v1::Figure::KIND_GPU_SM_ACTIVE);
  AddDcgm(work, metrics.utilization, v1::Figure::KIND_GPU_UTILIZATION);
  AddDcgm(work, metrics.memory, v1::Figure::KIND_GPU_MEMORY_HIGH_WATER_GB);
}

}  // namespace daybook::ingest
