#include "services/privacy-gate/rules/contributors.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>

namespace daybook::gate {

void Contributors::Add(const Contributors& other) {
  people_.insert(people_.end(), other.people_.begin(), other.people_.end());
}

Judgement Contributors::Judge(int64_t hours, const Rules& rules) {
  Merge();
  Judgement judgement;
  int64_t most_with_runs = 0;
  int64_t largest_part = 0;
  for (auto person = people_.begin(); person != people_.end();) {
    const uint64_t secret = person->secret;
    int64_t counting = 0;
    int64_t with_runs = 0;
    int64_t largest = 0;
    for (; person != people_.end() && person->secret == secret; ++person) {
      counting += person->counts ? 1 : 0;
      with_runs += person->ran ? 1 : 0;
      largest = std::max(largest, person->amount);
    }
    // A row's `users` are those with a run, and must reach k too.
    judgement.margin = std::max(judgement.margin, std::min(counting, with_runs));
    most_with_runs = std::max(most_with_runs, with_runs);
    largest_part += largest;
  }
  if (hours > 0) {
    judgement.largest_share =
        std::min(1.0, static_cast<double>(largest_part) / static_cast<double>(hours));
  }

  if (!rules.Enough(most_with_runs)) {
    judgement.obstacle = Obstacle::kTooFewPeople;
  } else if (!rules.Enough(judgement.margin)) {
    judgement.obstacle = Obstacle::kLateRecords;
  } else if (judgement.largest_share > rules.config().privacy.max_share) {
    judgement.obstacle = Obstacle::kMostlyOnePerson;
  }
  return judgement;
}

void Contributors::Store(google::protobuf::RepeatedPtrField<v1::HashedPeople>& people) const {
  v1::HashedPeople* of_secret = nullptr;
  for (const Contribution& person : people_) {
    if (!person.ran) continue;
    if (of_secret == nullptr || of_secret->secret_fingerprint() != person.secret) {
      of_secret = people.Add();
      of_secret->set_secret_fingerprint(person.secret);
      of_secret->mutable_people()->Reserve(static_cast<int>(people_.size()));
    }
    of_secret->add_people(person.person);
  }
}

void Contributors::Merge() {
  const auto key = [](const Contribution& each) {
    return absl::MakeUint128(each.secret, each.person);
  };
  const auto before = [&](const Contribution& a, const Contribution& b) { return key(a) < key(b); };
  // Leaves each person's sum at the place that `place_of` gives, which is `count` for a new one.
  const auto join = [&](auto place_of) {
    size_t count = 0;
    for (const Contribution& next : people_) {
      const size_t place = place_of(next, count);
      Contribution& merged = people_[place];
      if (place == count) {
        merged = next;
        ++count;
        continue;
      }
      merged.amount += next.amount;
      merged.counts |= next.counts;
      merged.ran |= next.ran;
    }
    people_.resize(count);
  };
  if (std::is_sorted(people_.begin(), people_.end(), before)) {
    return join([&](const Contribution& next, size_t count) {
      return count > 0 && key(people_[count - 1]) == key(next) ? count - 1 : count;
    });
  }
  absl::flat_hash_map<absl::uint128, size_t> places;
  places.reserve(std::min<size_t>(people_.size(), 100));
  join([&](const Contribution& next, size_t count) {
    return places.try_emplace(key(next), count).first->second;
  });
  std::sort(people_.begin(), people_.end(), before);
}

}  // namespace daybook::gate
