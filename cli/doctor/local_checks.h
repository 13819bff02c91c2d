// The checks that need no service.
#pragma once

#include <string>

#include "cli/doctor/findings.h"
#include "cli/launch/state.h"
#include "common/config/config.h"

namespace daybook::cli {

// Unknown keys, which are faults if `strict`, and settings that silently withhold a figure.
void CheckConfiguration(const Config& config, bool strict, DoctorFindings& findings);

// The folder's place and mode, and the keys in it. Gives whether the services can start on it.
bool CheckStateFolder(const StateLayout& state, const std::string& repository,
                      DoctorFindings& findings);

}  // namespace daybook::cli
