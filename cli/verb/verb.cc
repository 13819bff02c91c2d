#include "cli/verb/verb.h"

namespace daybook::cli {

std::vector<VerbEntry>& Verbs() {
  static std::vector<VerbEntry> verbs;
  return verbs;
}

}  // namespace daybook::cli
