// What `daybook adopt` tells the operator.
#pragma once

#include <string>

#include "daybook/v1/adopt.pb.h"

namespace daybook::cli {

struct AdoptionOutcome {
  v1::AdoptionReport report;
  // The history had no manifest, so its site still runs cluster-impact's check.
  bool from_cluster_impact = false;
  // Files that the operator must take elsewhere; empty if there is no need.
  std::string secret_to_install;
  std::string key_to_pin;
};

std::string AdoptionText(const AdoptionOutcome& outcome);
std::string AdoptionJson(const AdoptionOutcome& outcome);

}  // namespace daybook::cli
