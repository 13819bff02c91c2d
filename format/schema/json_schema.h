// The published format as JSON Schema (draft 2020-12), for those who reuse the data. It gives keys
// and types; the vocabulary, k and the sums are beyond it.
#pragma once

#include <string>

#include "format/schema/files.h"

namespace daybook {

// A whole schema, which refers to no other.
std::string JsonSchemaOf(const FileSchema& kind, int version);

}  // namespace daybook
