// sbatch's options as people write them, on a command line or in a batch script.
#pragma once

#include <map>
#include <string>

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include "common/base/reporter.h"
#include "services/ingest/text/line_reader.h"

namespace daybook::cli {

struct SbatchOption {
  enum class Effect {
    kCounted,
    // It can delay a job in a way that the prediction leaves out.
    kNotCounted,
    kNone,
  };

  const char* name;
  // Zero if it has no short form.
  char letter;
  // What help calls its value; null if it takes none.
  const char* value;
  Effect effect;
  // The variable that sbatch reads for it, if any.
  const char* variable = nullptr;
};

absl::Span<const SbatchOption> SbatchOptions();

struct Setting {
  std::string value;
  // For errors: "--time", or "job.sh:3: --time".
  std::string place;
};

// By the option's long name.
using Settings = std::map<std::string, Setting>;

// Reads #SBATCH lines up to the first command, as sbatch does, and warns of those that sbatch would
// pass over. Options that are not in SbatchOptions are skipped.
absl::StatusOr<Settings> ReadBatchScript(ingest::LineReader& lines, Reporter& reporter);

}  // namespace daybook::cli
