// The seam to other programs. No shell is involved, and a child dies with the thread that started
// it, even when that is killed.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace daybook {

struct Command {
  // The first is looked up in PATH unless it has a slash.
  std::vector<std::string> arguments;
  // Changes to our own environment; no value removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  int64_t timeout_seconds = 60;
  // Asked a few times a second; true ends the command.
  std::function<bool()> cancelled;
};

struct CommandResult {
  // 128 + N after signal N.
  int exit_code = 0;
  // Empty when it was streamed.
  std::string output;
  // The first 8 KiB of standard error. It can hold host names and paths: never publish it.
  std::string errors;
};

// Takes standard output as it comes, in pieces of any size. An error ends the command.
using OutputSink = std::function<absl::Status(absl::string_view)>;

// Runs a command with no standard input. One that cannot start is kNotFound; one that outlasts its
// timeout is killed with its process group, and is kDeadlineExceeded. An exit code is no error.
// Without a sink, output beyond 256 MiB is an error.
absl::StatusOr<CommandResult> RunCommand(const Command& command, const OutputSink& sink = {});

// A child that runs beside us, in its own process group. Its destructor kills it and waits.
class Child {
 public:
  // The descriptors that become its standard streams; -1 gives /dev/null.
  struct Streams {
    int input = -1;
    int output = -1;
    int errors = -1;
  };

  static absl::StatusOr<Child> Start(const Command& command, Streams streams);
  Child(Child&& other) noexcept;
  Child& operator=(Child&&) = delete;
  ~Child();

  void Signal(int number) const;
  // Its exit code, or none if it still runs after that long.
  std::optional<int> Wait(int64_t milliseconds);

 private:
  explicit Child(pid_t id) : id_(id) {}
  pid_t id_;
  std::optional<int> exit_code_;
};

}  // namespace daybook
