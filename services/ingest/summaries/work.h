// What the readers of a day's figures share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/config/config.h"
#include "daybook/v1/summary.pb.h"
#include "services/ingest/prometheus/client.h"
#include "services/ingest/prometheus/daily.h"
#include "services/ingest/summaries/runs.h"

namespace daybook::ingest {

// The runs that ended on one day. Each reader adds its figures to `summaries`.
struct DayWork {
  void Set(size_t run, v1::Figure::Kind kind, double value, double coverage,
           bool estimate = false) {
    v1::Figure& figure = *summaries[run].add_figures();
    figure.set_kind(kind);
    figure.set_value(value);
    figure.set_coverage(std::min(1.0, coverage));
    figure.set_estimate(estimate);
  }

  void SetMissing(size_t run, v1::Figure::Kind kind, v1::Figure::Reason reason) {
    v1::Figure& figure = *summaries[run].add_figures();
    figure.set_kind(kind);
    figure.set_reason(reason);
  }

  // `key` names the metric in the configuration.
  void Fail(absl::string_view key, const absl::Status& fault) {
    faults.Add(key, fault);
    complete = false;
  }

  // A site without Prometheus still gets Slurm's energy.
  bool Asks(const std::string& selector) const {
    return !selector.empty() && !config.sources.prometheus.url.empty();
  }

  double scrape_interval() const {
    return static_cast<double>(config.sources.prometheus.scrape_interval);
  }
  double longest_gap() const { return static_cast<double>(config.sources.prometheus.longest_gap); }

  const Config& config;
  const RunIndex& index;
  Prometheus& prometheus;
  FaultLog& faults;
  std::vector<const Run*> runs;
  // One for each of `runs`.
  std::vector<v1::RunSummary> summaries;
  bool complete = true;
};

// Energy, its parts, and carbon.
void AddEnergy(DayWork& work);
// LIKWID's memory bandwidth and floating-point rate.
void AddPerformance(DayWork& work);
void AddGpuUse(DayWork& work);
void AddLustre(DayWork& work);

}  // namespace daybook::ingest
