// A set of people. Hashes made with different secrets cannot be compared, so a set that spans a
// change of secret knows only a lower bound on its size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/types/span.h>

#include "daybook/v1/ledger.pb.h"

namespace daybook::gate {

class People {
 public:
  using PeopleBySecret = google::protobuf::RepeatedPtrField<v1::HashedPeople>;

  void Add(uint64_t secret, uint64_t person) { Under(secret).Add(person); }
  void Add(const People& other);
  void Add(const PeopleBySecret& sets);
  void Add(const v1::StoredPeople& stored);
  // Some who belong here are not known.
  void MarkIncomplete() { incomplete_ = true; }

  bool empty() const { return by_secret_.empty() && !incomplete_; }
  bool incomplete() const { return incomplete_; }
  // The most that are certainly distinct.
  int64_t AtLeast() const;
  // None if it cannot be known.
  std::optional<int64_t> Exactly() const;

  void Store(PeopleBySecret& sets) const;
  void Store(v1::StoredPeople& stored) const;

 private:
  // Most come in ascending lists, which are quicker to merge than to look up.
  class Hashes {
   public:
    void Add(uint64_t person);
    void Add(absl::Span<const uint64_t> people);
    // Ascending and distinct.
    absl::Span<const uint64_t> all() const;

   private:
    // The first `ordered_` are ascending and distinct.
    mutable std::vector<uint64_t> people_;
    mutable size_t ordered_ = 0;
  };

  Hashes& Under(uint64_t secret) {
    auto place = by_secret_.begin();
    while (place != by_secret_.end() && place->first < secret) ++place;
    if (place != by_secret_.end() && place->first == secret) return place->second;
    return by_secret_.emplace(place, secret, Hashes())->second;
  }

  // Ascending, and none without people.
  absl::InlinedVector<std::pair<uint64_t, Hashes>, 1> by_secret_;
  bool incomplete_ = false;
};

}  // namespace daybook::gate
