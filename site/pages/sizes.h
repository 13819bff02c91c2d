// A month's jobs in bins of cores, GPUs or nodes, as workload.json has them.
#pragma once

#include <string>
#include <vector>

#include "site/data/time_axis.h"
#include "site/pages/words.h"

namespace daybook::site {

struct Binning {
  // A month's bins that have figures.
  std::vector<Json> BinsOf(const Json& month) const;
  // "2–4", and "2–4 cores".
  std::string Label(const Json& bin) const;
  std::string Name(const Json& bin) const;
  // Whether the privacy rules joined several of the usual bins to make it.
  bool IsJoined(const Json& bin) const;

  const char* key;
  const char* noun;
  // The format's lower edges.
  std::vector<int> edges;
};

// The period's months, over the items of workload.json.
TimeAxis WorkloadMonths(const Published& data, const PagePeriod& period);
// Those that have figures in `month`: by the cluster's kinds of processor, and then by nodes.
std::vector<Binning> BinningsOf(const Published& data, const Json& month);

std::string BinNote(const Published& data);

}  // namespace daybook::site
