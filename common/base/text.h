// Text for people.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace daybook {

// 1234567.891 with 1 decimal is "1,234,567.9".
std::string Grouped(double value, int decimals = 0);

// "1 day", "2,000 days".
std::string Counted(int64_t count, absl::string_view noun);

// Someone's text made fit for a message: in quotes, cut short, with control characters escaped.
std::string Quoted(absl::string_view text);

// The known word that takes the fewest edits to reach; empty if none is known.
std::string Nearest(absl::string_view word, const std::vector<std::string>& known);

}  // namespace daybook
