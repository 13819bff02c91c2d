// The `daybook` command: finds the verb, and runs it.

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include <absl/strings/str_format.h>

#include "cli/verb/console.h"
#include "cli/verb/verb.h"
#include "common/base/status.h"
#include "common/base/text.h"

namespace daybook::cli {
namespace {

std::string Overview() {
  std::vector<VerbEntry> verbs = Verbs();
  std::ranges::sort(verbs, {}, &VerbEntry::name);
  std::string text =
      "Daybook publishes a research cluster's daily figures, and exposes nobody who uses it.\n"
      "Usage: daybook VERB [OPTIONS]\n\nVerbs:\n";
  for (const VerbEntry& verb : verbs) {
    absl::StrAppendFormat(&text, "  %-10s %s\n", verb.name, verb.summary);
  }
  return text + "\n`daybook VERB --help` gives a verb's options. To see it all: daybook demo\n";
}

int Dispatch(int count, const char* const* arguments) {
  if (count < 2) {
    std::fputs(Overview().c_str(), stderr);
    return 2;
  }
  const std::string word = arguments[1];
  if (word == "help" && count > 2) {
    return Dispatch(3, std::vector<const char*>{arguments[0], arguments[2], "--help"}.data());
  }
  if (word == "--help" || word == "-h" || word == "help") {
    return ExitCode("daybook", Print(Overview()));
  }
  if (word == "--version") {
    return ExitCode("daybook", Print(absl::StrCat("daybook ", Version(), "\n")));
  }

  std::vector<std::string> names;
  for (const VerbEntry& entry : Verbs()) {
    names.push_back(entry.name);
    if (entry.name != word) continue;
    Flags flags("daybook " + entry.name, entry.summary, entry.example);
    const std::unique_ptr<Verb> verb = entry.make();
    verb->Define(flags);
    if (const std::optional<int> code = flags.Parse(count - 1, arguments + 1)) return *code;
    return ExitCode("daybook", verb->Run());
  }
  return ExitCode("daybook", UsageError("no verb is called ", Quoted(word), "; did you mean ",
                                        Nearest(word, names), "? See `daybook --help`"));
}

}  // namespace
}  // namespace daybook::cli

int main(int count, char** arguments) { return daybook::cli::Dispatch(count, arguments); }
