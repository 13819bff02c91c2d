// The two halves of a nightly run, for the verbs that do one or both. `retract` is a collection
// that reads nothing.
#pragma once

#include <string>

#include <absl/status/status.h>

#include "cli/launch/services.h"
#include "cli/verb/verb.h"
#include "common/flags/flags.h"

namespace daybook::cli {

struct Pipeline : Verb {
  enum Task { kRun, kCollect, kPublish, kRetract };

  explicit Pipeline(Task task) : task(task) {}

  void Define(Flags& flags) override;
  // Does the task, and prints what came of it.
  absl::Status Run() override;

  Task task;
  std::string config = "config";
  ChainFlags chain;
  PublishFlags publish;
  std::string since;
  std::string until;
  std::string now;
  std::string dump;
  std::string format;
  std::string columns;
  std::string cluster;
  std::string preview;
  std::string site;
  std::string timeout = "12h";
  bool dry_run = false;
  bool skip_bad_rows = false;
  bool replace = false;
  bool accept_new_secret = false;
  bool json = false;
};

}  // namespace daybook::cli
