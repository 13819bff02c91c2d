#include "cli/predict/advice/sbatch_options.h"

#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "common/base/text.h"

namespace daybook::cli {
namespace {

constexpr auto kCounted = SbatchOption::Effect::kCounted;
constexpr auto kNotCounted = SbatchOption::Effect::kNotCounted;
constexpr auto kNoEffect = SbatchOption::Effect::kNone;

constexpr SbatchOption kSbatchOptions[] = {
    {"partition", 'p', "NAME[,NAME]", kCounted, "SBATCH_PARTITION"},
    {"time", 't', "TIME", kCounted, "SBATCH_TIMELIMIT"},
    {"qos", 'q', "NAME", kCounted, "SBATCH_QOS"},
    {"nodes", 'N', "N", kCounted},
    {"ntasks", 'n', "N", kCounted},
    {"ntasks-per-node", 0, "N", kCounted},
    {"cpus-per-task", 'c', "N", kCounted},
    {"cpus-per-gpu", 0, "N", kCounted, "SBATCH_CPUS_PER_GPU"},
    {"gres", 0, "gpu[:TYPE]:N", kCounted, "SBATCH_GRES"},
    {"gpus", 'G', "[TYPE:]N", kCounted, "SBATCH_GPUS"},
    {"gpus-per-node", 0, "[TYPE:]N", kCounted, "SBATCH_GPUS_PER_NODE"},
    {"gpus-per-task", 0, "[TYPE:]N", kCounted, "SBATCH_GPUS_PER_TASK"},
    {"mem", 0, "SIZE", kCounted, "SBATCH_MEM_PER_NODE"},
    {"mem-per-cpu", 0, "SIZE", kCounted, "SBATCH_MEM_PER_CPU"},
    {"array", 'a', "RANGE", kNotCounted},
    {"begin", 'b', "TIME", kNotCounted},
    {"clusters", 'M', "NAME", kNotCounted},
    {"constraint", 'C', "LIST", kNotCounted},
    {"dependency", 'd', "LIST", kNotCounted},
    {"exclude", 'x', "NODES", kNotCounted},
    {"exclusive", 0, nullptr, kNotCounted},
    {"hold", 'H', nullptr, kNotCounted},
    {"licenses", 'L', "LIST", kNotCounted},
    {"mem-per-gpu", 0, "SIZE", kNotCounted},
    {"nodelist", 'w', "NODES", kNotCounted},
    {"ntasks-per-gpu", 0, "N", kNotCounted},
    {"reservation", 0, "NAME", kNotCounted},
    {"account", 'A', "NAME", kNoEffect},
    {"job-name", 'J', "NAME", kNoEffect},
    {"output", 'o', "FILE", kNoEffect},
    {"error", 'e', "FILE", kNoEffect},
    {"wrap", 0, "COMMAND", kNoEffect},
};

// Splits as sbatch does: quotes and backslashes keep spaces, and a bare "#" ends the line.
std::optional<std::vector<std::string>> DirectiveWords(absl::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size() && (quote != 0 || text[i] != '#'); ++i) {
    if (quote == 0 && absl::ascii_isspace(text[i])) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (text[i] == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? text[i] == '"' || text[i] == '\'' : text[i] == quote) {
      quote = quote == 0 ? text[i] : '\0';
    } else {
      words.back() += text[i];
    }
  }
  if (quote != 0) return std::nullopt;
  return words;
}

// Like sbatch, it takes any start of a name that is not ambiguous.
const SbatchOption* OptionNamed(absl::string_view name) {
  if (name == "tasks-per-node") name = "ntasks-per-node";
  std::vector<const SbatchOption*> longer;
  for (const SbatchOption& option : kSbatchOptions) {
    if (name == option.name) return &option;
    if (absl::StartsWith(option.name, name)) longer.push_back(&option);
  }
  return longer.size() == 1 ? longer.front() : nullptr;
}

struct OptionWord {
  const SbatchOption* option = nullptr;
  std::optional<std::string> value;
};

OptionWord ReadOptionWord(const std::string& word) {
  OptionWord read;
  if (absl::StartsWith(word, "--")) {
    const size_t equals = word.find('=');
    read.option = OptionNamed(absl::string_view(word).substr(0, equals).substr(2));
    if (equals != std::string::npos) read.value = word.substr(equals + 1);
    return read;
  }
  for (const SbatchOption& option : kSbatchOptions) {
    if (option.letter != 0 && option.letter == word[1]) read.option = &option;
  }
  if (word.size() > 2) read.value = word.substr(2);
  return read;
}

absl::Status ReadDirective(absl::string_view text, const std::string& place, Settings& settings) {
  const std::optional<std::vector<std::string>> words = DirectiveWords(text);
  if (!words) return Failure(place, ": a quote is not closed");
  bool may_be_value = false;
  for (size_t i = 0; i < words->size(); ++i) {
    const std::string& word = (*words)[i];
    if (word == "hetjob" || word == "packjob") {
      return Failure(place,
                     ": heterogeneous jobs are not predicted; ask about each part with flags");
    }
    if (word.size() < 2 || word[0] != '-') {
      if (std::exchange(may_be_value, false)) continue;
      return Failure(place, ": ", Quoted(word),
                     " is not an option; write --name=value, with plain "
                     "hyphens and no spaces around \"=\"");
    }
    auto [option, value] = ReadOptionWord(word);
    may_be_value = option == nullptr && !value;
    if (option == nullptr) continue;
    if (option->value != nullptr && !value) {
      if (++i == words->size()) return Failure(place, ": --", option->name, " needs a value");
      value = (*words)[i];
    }
    settings[option->name] = {value.value_or(""), absl::StrCat(place, ": --", option->name)};
  }
  return absl::OkStatus();
}

// Such as " #SBATCH" or "#sbatch". "##SBATCH" and "# SBATCH" are how people switch a line off.
bool ResemblesDirective(absl::string_view line) {
  return absl::StartsWithIgnoreCase(absl::StripLeadingAsciiWhitespace(line), "#SBATCH ");
}

}  // namespace

absl::Span<const SbatchOption> SbatchOptions() { return kSbatchOptions; }

absl::StatusOr<Settings> ReadBatchScript(ingest::LineReader& lines, Reporter& reporter) {
  Settings settings;
  int64_t first_command = 0;
  bool any = false;
  for (absl::string_view line; lines.Next(line);) {
    const std::string place = absl::StrCat(lines.name(), ":", lines.line_number());
    if (first_command != 0) {
      if (!ResemblesDirective(line)) continue;
      reporter.Warn(absl::StrCat(place, ": sbatch ignores #SBATCH lines after the command on line ",
                                 first_command,
                                 ", and so does this prediction; move them above it"));
      return settings;
    }
    const absl::string_view bare = absl::StripLeadingAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, "#SBATCH")) {
      any = true;
      RETURN_IF_ERROR(ReadDirective(line, place, settings));
    } else if (ResemblesDirective(line)) {
      reporter.Warn(absl::StrCat(place,
                                 ": sbatch ignores this line, and so does this prediction; "
                                 "start it with #SBATCH, in capitals and with no indent"));
    } else if (!bare.empty() && bare[0] != '#') {
      first_command = lines.line_number();
    }
  }
  RETURN_IF_ERROR(lines.status());
  if (lines.line_number() == 0) return Failure(lines.name(), " is empty; give a batch script");
  if (!any) reporter.Warn(absl::StrCat(lines.name(), " has no #SBATCH lines"));
  return settings;
}

}  // namespace daybook::cli
