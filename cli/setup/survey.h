// What this machine's Slurm can tell a first configuration. Whatever does not answer stays empty.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace daybook::cli {

// Every name here is a token, and so is safe in YAML between quotes.
struct ClusterSurvey {
  bool sinfo_answered = false;
  bool sacctmgr_answered = false;
  std::string cluster_name;
  std::string timezone = "UTC";
  // GPUs without a type are under "unspecified".
  std::map<std::string, int64_t> gpus;
  std::set<std::string> partitions;
  std::set<std::string> qos;
  std::set<std::string> accounts;
};

ClusterSurvey SurveyCluster();

}  // namespace daybook::cli
