#include <algorithm>
#include <cmath>
#include <optional>

#include "services/ingest/summaries/node_scan.h"
#include "services/ingest/summaries/work.h"

namespace daybook::ingest {
namespace {

struct EnergyTally {
  double joules = 0;
  double covered_node_seconds = 0;
};

// A running node never draws nothing: zero is a controller that does not know, or a spare supply.
bool IsPossible(Sample sample, const NodePowerConfig& config) {
  const double value = sample.value * config.metric.query.scale;
  return config.is_counter ? value >= 0 : value > 0 && value <= config.max_watts;
}

std::vector<HeldLevel> WattsOf(const TimeSeries& series, TimeSpan period,
                               const NodePowerConfig& config, double longest_gap) {
  const double scale = config.metric.query.scale;
  std::vector<Sample> samples;
  for (const Sample sample :
       Within(series.samples, {period.from - longest_gap, period.to + longest_gap})) {
    if (IsPossible(sample, config)) samples.push_back({sample.time, sample.value * scale});
  }
  if (!config.is_counter) return GaugeLevels(samples, period, longest_gap);
  std::vector<HeldLevel> levels;
  CounterReader(period, {longest_gap, config.max_watts, config.wraps_at * scale})
      .Add(samples, levels);
  return levels;
}

// Both are in ascending time.
double IntegralOfProduct(const std::vector<HeldLevel>& a, const std::vector<HeldLevel>& b) {
  double sum = 0;
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    sum += a[i].value * b[j].value * a[i].period.Overlap(b[j].period);
    ++(a[i].period.to < b[j].period.to ? i : j);
  }
  return sum;
}

// The most of a node's series that one scrape had, at any time that was fetched.
int64_t SideBySide(const std::vector<TimeSeries>& all, const NodePowerConfig& config) {
  int64_t most = 1;
  for (const TimeSeries& series : all) {
    const double first = series.samples.front().time;
    most = std::max<int64_t>(
        most, std::ranges::count_if(all, [&](const TimeSeries& other) {
          const absl::Span<const Sample> then = Within(other.samples, {first, first + 0.001});
          return !then.empty() && IsPossible(then.front(), config);
        }));
  }
  return most;
}

// A node's series may run side by side, one a supply, or follow one another, as labels change.
double CoveredSeconds(std::vector<TimeSpan> periods, int64_t side_by_side) {
  double all = 0;
  for (const TimeSpan period : periods) all += period.length();
  const double any = CoveredLength(std::move(periods));
  if (any == 0) return 0;
  const double expected = std::max(static_cast<double>(side_by_side), std::ceil(all / any - 0.05));
  return std::min(any, all / expected);
}

void TallyNode(const DayWork& work, const Run& run, uint32_t node,
               const std::vector<TimeSeries>& all, EnergyTally& tally) {
  const Tenancy tenancy = work.index.TenancyOf(run, node);
  std::vector<TimeSpan> periods;
  for (const TimeSeries& series : all) {
    const std::vector<HeldLevel> watts =
        WattsOf(series, run.period(), work.config.summaries.power, work.longest_gap());
    tally.joules += IntegralOfProduct(watts, tenancy.shares);
    for (const HeldLevel& level : watts) periods.push_back(level.period);
  }
  tally.covered_node_seconds +=
      CoveredSeconds(std::move(periods), SideBySide(all, work.config.summaries.power));
}

struct NodeTime {
  // A shared node counts by the run's share.
  double hours = 0;
  bool shared = false;
};

NodeTime NodeTimeOf(const RunIndex& index, const Run& run) {
  NodeTime time;
  for (const uint32_t node : run.nodes) {
    const Tenancy tenancy = index.TenancyOf(run, node);
    Integral share;
    share.Add(tenancy.shares);
    time.hours += share.area / kSecondsPerHour;
    time.shared = time.shared || tenancy.shared;
  }
  return time;
}

// PUE stands for cooling, so the cooling share is left out.
std::optional<double> KilogramsOfCarbon(const CarbonFactors& factors, double watt_hours) {
  if (!factors.complete()) return std::nullopt;
  return watt_hours * *factors.pue * *factors.grams_per_kwh / 1e6;
}

// `why_not` is the reason to give if neither the metric nor Slurm has a figure.
void SetEnergy(DayWork& work, size_t place, EnergyTally tally, v1::Figure::Reason why_not) {
  const Run& run = *work.runs[place];
  const NodePowerConfig& config = work.config.summaries.power;
  const NodeTime time = NodeTimeOf(work.index, run);
  const double node_seconds = run.period().length() * static_cast<double>(run.nodes.size());
  const bool from_slurm = tally.covered_node_seconds == 0;
  if (from_slurm) {
    if (run.energy_joules <= 0 || time.shared || node_seconds == 0 ||
        static_cast<double>(run.energy_joules) > config.max_watts * node_seconds) {
      if (why_not == v1::Figure::REASON_SOURCE_OFF && run.energy_joules > 0 && time.shared) {
        why_not = v1::Figure::REASON_SHARED_NODE;
      }
      work.SetMissing(place, v1::Figure::KIND_ENERGY_WH, why_not);
      const bool on = work.config.cluster.carbon.complete();
      work.SetMissing(place, v1::Figure::KIND_CARBON_KG,
                      on ? why_not : v1::Figure::REASON_SOURCE_OFF);
      return;
    }
    tally = {static_cast<double>(run.energy_joules), node_seconds};
  }

  v1::EnergyParts& parts = *work.summaries[place].mutable_energy_parts();
  parts.set_nodes(tally.joules / kSecondsPerHour);
  parts.set_supply_losses(parts.nodes() / config.supply_efficiency - parts.nodes());
  parts.set_admin_storage(config.admin_storage_watts_per_node * time.hours);
  parts.set_cooling(config.cooling_watts_per_node * time.hours);
  parts.set_from_slurm(from_slurm);
  const double equipment = parts.nodes() + parts.supply_losses() + parts.admin_storage();
  const double coverage = tally.covered_node_seconds / node_seconds;
  work.Set(place, v1::Figure::KIND_ENERGY_WH, equipment + parts.cooling(), coverage, time.shared);
  if (const std::optional<double> carbon =
          KilogramsOfCarbon(work.config.cluster.carbon, equipment)) {
    work.Set(place, v1::Figure::KIND_CARBON_KG, *carbon, coverage, time.shared);
  } else {
    work.SetMissing(place, v1::Figure::KIND_CARBON_KG, v1::Figure::REASON_SOURCE_OFF);
  }
}

}  // namespace

void AddEnergy(DayWork& work) {
  const NodeMetric& metric = work.config.summaries.power.metric;
  NodeScan scan{
      "power", metric.query.text, {metric.node_label}, metric.node_prefix, metric.node_suffix};
  const auto why_not = [&](const Run& run) -> WhyNot {
    if (!work.Asks(scan.selector)) return v1::Figure::REASON_SOURCE_OFF;
    if (run.period().length() < work.scrape_interval()) return v1::Figure::REASON_TOO_SHORT;
    return std::nullopt;
  };
  std::vector<EnergyTally> tallies(work.runs.size());
  const std::vector<WhyNot> reasons = ScanNodes(
      work, scan, why_not, [&](size_t place, uint32_t node, const std::vector<TimeSeries>& series) {
        TallyNode(work, *work.runs[place], node, series, tallies[place]);
      });
  for (size_t place = 0; place < work.runs.size(); ++place) {
    SetEnergy(work, place, reasons[place] ? EnergyTally() : tallies[place],
              reasons[place].value_or(v1::Figure::REASON_NO_DATA));
  }
}

}  // namespace daybook::ingest
