// Lets the wait predictor's model out, to its folder on the cluster. It never goes to the outbox.
#pragma once

#include "common/base/reporter.h"
#include "common/config/config.h"
#include "daybook/v1/common.pb.h"
#include "daybook/v1/prediction.pb.h"

namespace daybook::gate {

// Checks what aggregate trained against the schema, the allowlist and k, and writes the model anew
// from the checked values. Gives what may be published: the state, the confidence, and the months
// that rest on k people. A refusal or a failed write is a warning, leaves the last model in place,
// and gives the state UNAVAILABLE.
v1::Prediction ReleaseModel(const Config& config, const v1::Prediction& trained, bool dry_run,
                            Reporter& reporter);

// Whether the model can be written, for `daybook doctor`. It changes nothing.
v1::Finding CheckModelFolder(const Config& config);

}  // namespace daybook::gate
