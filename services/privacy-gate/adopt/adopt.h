// Starts a new ledger from a published history. The new ledger is built beside the old one and
// tried out, so that a history that cannot be released changes nothing.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "daybook/v1/gate.pb.h"
#include "services/privacy-gate/collect/gate.h"

namespace daybook::gate {

// `next` reads the caller's next message, and is false after the last.
absl::StatusOr<v1::AdoptionReport> Adopt(const Gate& gate,
                                         absl::FunctionRef<bool(v1::AdoptRequest&)> next,
                                         Upstream& upstream);

}  // namespace daybook::gate
