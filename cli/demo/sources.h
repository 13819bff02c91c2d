// What Slurm and the other sources would say about the demo's cluster.
#pragma once

#include <string>
#include <vector>

#include "cli/demo/demand.h"
#include "cli/demo/scenario.h"

namespace daybook::cli::demo {

struct DemoSources {
  std::string sacct;
  std::string sreport;
  std::string sinfo;
  // A serialised v1::Readings.
  std::string readings;
};

DemoSources DescribeCluster(const Scenario& scenario, const std::vector<DemoJob>& jobs);

}  // namespace daybook::cli::demo
