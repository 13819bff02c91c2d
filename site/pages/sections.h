// The parts of pages that have a file of their own.
#pragma once

#include <string>

#include "site/pages/words.h"

namespace daybook::site {

// Where and when the hours were asked for: the tables by label, and the week by hour.
void AddDemand(const Published& data, const PagePeriod& period, Section& section);
// What the site calls a partition or a QOS.
std::string LabelName(const Published& data, const std::string& label);

// What was installed on the period's last day; empty if that is not on record.
std::string HardwareText(const Published& data, const PagePeriod& period);
void AddHardware(const Published& data, const PagePeriod& period, Section& section);

// How busy the processors were while jobs held them.
void AddCpuUse(const Published& data, const PagePeriod& period, Section& section);
void AddGpuUse(const Published& data, const PagePeriod& period, Section& section);

// Completed jobs over all that ended in a known state.
Value SuccessRate(const Json& rollup);
Table OutcomeTable(const Published& data, const PagePeriod& period);

// The privacy rules under which the repository was published, in a reader's words.
void AddPrivacyRules(const Published& data, Section& section);

}  // namespace daybook::site
