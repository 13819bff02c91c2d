// Reads JSON that nobody has checked back into records, by the table of fields.
#pragma once

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "format/read/json.h"
#include "format/schema/shape.h"

namespace daybook {

// Parses `bytes`, and holds them to what a foreign file must have of `shape`. An error names
// `file`.
absl::StatusOr<Json> ParseForeign(const Path& file, absl::string_view bytes, const JsonShape& shape,
                                  DocumentParser& parser);

// Sets what the table binds of a value that has passed. What is absent or null is left as it is.
void ReadRecord(const Json& value, const JsonShape& shape, FigureRecord& record);

// A number or a text, in its stored unit.
FieldValue StoredValue(const Json& value, const JsonShape& shape);

}  // namespace daybook
