// What this machine's Slurm can tell a first configuration. Whatever does not answer stays empty.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/base/calendar.h"
#include "common/config/cluster.h"

namespace daybook::cli {

struct SurveyedAccount {
  std::string name;
  // Zero for an account at the top.
  int depth = 0;
  // Anyone's text. Each is empty where it only repeats the account's name or its parent's.
  std::string description;
  std::string organization;
};

// Every name here is a token, and so is safe in YAML between quotes. No account, partition, QOS or
// text has a user's name in it.
struct ClusterSurvey {
  Calendar calendar;
  std::string cluster_name;
  // An entry for each change of the hardware, oldest first.
  std::vector<CapacityEntry> timeline;
  // If not, the timeline has at most one entry, with today's hardware and no real date.
  bool timeline_is_dated = false;
  std::set<std::string> partitions;
  std::set<std::string> qos;
  // Each is followed by those below it.
  std::vector<SurveyedAccount> accounts;
  // What the operator should hear, in sentences.
  std::vector<std::string> notes;
};

ClusterSurvey SurveyCluster();

}  // namespace daybook::cli
