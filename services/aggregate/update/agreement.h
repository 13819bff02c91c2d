// What must hold between state, the configuration, ingest and the clock before a run may write.
#pragma once

#include <optional>
#include <string>

#include "common/base/calendar.h"
#include "daybook/v1/ingest.pb.h"
#include "services/aggregate/store/store.h"

namespace daybook::aggregate {

struct Disagreement {
  std::string subject;
  std::string cause;
  std::string remedy;
  // The configuration is at fault, not the run.
  bool is_usage = false;
};

// `ingest` is null if it could not be asked.
std::optional<Disagreement> FindDisagreement(const Facts& facts, const Calendar& calendar,
                                             const v1::DescribeResponse* ingest, Instant now,
                                             bool accept_new_secret);

}  // namespace daybook::aggregate
