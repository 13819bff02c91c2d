// Takes the newest signed release from the outbox to git.
#pragma once

#include <cstdint>
#include <memory>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/files.h"
#include "common/base/reporter.h"
#include "common/config/publish.h"
#include "services/publish/git/destination.h"
#include "services/publish/publisher/signed_release.h"
#include "services/publish/remote/address.h"
#include "services/publish/remote/credentials.h"

namespace daybook::publish {

struct PublishSettings {
  PublishConfig config;
  Calendar calendar;
  Environment environment;
  Address repository;
  Path outbox;
  Path gate_key;
  // Scratch, for a remote repository and the known blobs.
  Path work;
};

struct Delivery {
  int64_t sequence = 0;
  // The branch's head afterwards; empty after a dry run on an empty repository.
  ObjectId commit;
  // False when the branch held this release already.
  bool changed = false;
};

// Only one call at a time may run in a process.
absl::StatusOr<Delivery> Publish(const PublishSettings& settings, Instant now, bool dry_run,
                                 Reporter& reporter);

// The two halves of Publish.
absl::StatusOr<std::unique_ptr<Destination>> OpenDestination(const PublishSettings& settings,
                                                             bool read_only, Reporter& reporter);
absl::StatusOr<Delivery> Deliver(const SignedRelease& release, Destination& destination,
                                 const PublishSettings& settings, Instant now, bool dry_run,
                                 Reporter& reporter);

}  // namespace daybook::publish
