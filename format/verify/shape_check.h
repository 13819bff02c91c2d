// Holds a document to the closed schema and the closed vocabulary.
#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "format/read/json.h"
#include "format/schema/shape.h"
#include "format/verify/vocabulary.h"

namespace daybook {

// Takes a problem of the file at hand. `place` is such as "days[3].groups[0].users".
using Complain = std::function<void(const std::string& place, const std::string& message)>;

// False if it complained. What it says repeats no key or string that it refused.
bool CheckShape(const Json& top, const JsonShape& shape, int version, const Vocabulary& vocabulary,
                const Complain& complain);

// For a file that another program may have written: the first value that is no figure or date at
// all, or is needed and missing. It may have any other keys and names.
absl::Status CheckForeignShape(const Json& top, const JsonShape& shape);

}  // namespace daybook
