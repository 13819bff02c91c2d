// A branch that releases are committed to, on this machine or elsewhere.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "services/publish/git/objects.h"

namespace daybook::publish {

struct Tip {
  bool operator==(const Tip&) const = default;

  // The branch's head or, while there is no such branch, the default branch's. Empty in an empty
  // repository.
  ObjectId commit;
  bool branch_exists = false;
};

class Destination {
 public:
  virtual ~Destination() = default;

  // Finds where the branch is now. Its history is then in `objects`.
  virtual absl::StatusOr<Tip> Fetch() = 0;
  virtual Objects objects() const = 0;

  // Fails as Advance would, as far as that can be told without changing anything.
  virtual absl::Status Rehearse(const Tip& tip, const Content& content) = 0;

  // Moves the branch from `tip` to `commit`, which is that or its child, and holds `content`.
  // False, with nothing changed, if the branch is no longer at `tip`.
  virtual absl::StatusOr<bool> Advance(const Tip& tip, const ObjectId& commit,
                                       const Content& content) = 0;
};

}  // namespace daybook::publish
