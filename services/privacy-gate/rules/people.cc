#include "services/privacy-gate/rules/people.h"

#include <algorithm>

namespace daybook::gate {

void People::Hashes::Add(uint64_t person) {
  const auto ordered = absl::MakeConstSpan(people_.data(), ordered_);
  if (std::binary_search(ordered.begin(), ordered.end(), person)) return;
  people_.push_back(person);
  if (people_.size() > 2 * ordered_ + 256) all();
}

void People::Hashes::Add(absl::Span<const uint64_t> people) {
  const absl::Span<const uint64_t> known = all();
  if (std::includes(known.begin(), known.end(), people.begin(), people.end())) return;
  people_.insert(people_.end(), people.begin(), people.end());
}

absl::Span<const uint64_t> People::Hashes::all() const {
  if (ordered_ == people_.size()) return people_;
  const auto added = people_.begin() + static_cast<ptrdiff_t>(ordered_);
  if (!std::is_sorted(added, people_.end())) std::sort(added, people_.end());
  std::inplace_merge(people_.begin(), added, people_.end());
  people_.erase(std::unique(people_.begin(), people_.end()), people_.end());
  ordered_ = people_.size();
  return people_;
}

void People::Add(const People& other) {
  for (const auto& [secret, people] : other.by_secret_) Under(secret).Add(people.all());
  incomplete_ |= other.incomplete_;
}

void People::Add(const PeopleBySecret& sets) {
  for (const v1::HashedPeople& stored : sets) {
    if (!stored.people().empty()) Under(stored.secret_fingerprint()).Add(stored.people());
  }
}

void People::Add(const v1::StoredPeople& stored) {
  Add(stored.by_secret());
  incomplete_ |= stored.incomplete();
}

int64_t People::AtLeast() const {
  size_t most = 0;
  for (const auto& [secret, people] : by_secret_) most = std::max(most, people.all().size());
  return static_cast<int64_t>(most);
}

std::optional<int64_t> People::Exactly() const {
  if (incomplete_ || by_secret_.size() > 1) return std::nullopt;
  return AtLeast();
}

void People::Store(PeopleBySecret& sets) const {
  for (const auto& [secret, people] : by_secret_) {
    v1::HashedPeople& stored = *sets.Add();
    stored.set_secret_fingerprint(secret);
    stored.mutable_people()->Add(people.all().begin(), people.all().end());
  }
}

void People::Store(v1::StoredPeople& stored) const {
  Store(*stored.mutable_by_secret());
  stored.set_incomplete(incomplete_);
}

}  // namespace daybook::gate
