#include "services/privacy-gate/rules/blocks.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace daybook::gate {
namespace {

struct Part {
  OpenDay* day;
  Piece* piece;
};

// Pieces that might become a block, oldest first.
class Candidate {
 public:
  void Add(const Part& part) {
    parts_.push_back(part);
    amount_ += part.piece->amount;
  }
  // Keeps the memory.
  void Clear() {
    parts_.clear();
    amount_ = 0;
  }
  int64_t amount() const { return amount_; }

  Judgement Judge(Measure measure, const Rules& rules) {
    people_.Clear();
    for (const Part& part : parts_) {
      for (const PieceMember& member : part.piece->members) people_.Add(member.contribution);
    }
    return people_.Judge(measure == Measure::kJobs ? 0 : amount_, rules);
  }

  void PutBack() const {
    for (const Part& part : parts_) part.day->PutBack(*part.piece);
  }

  // Call Judge first.
  void Write(Measure measure, const Judgement& judgement, v1::Block& block) const {
    block.set_measure(static_cast<uint32_t>(measure));
    block.set_margin(judgement.margin);
    block.set_largest_share(judgement.largest_share);
    people_.Store(*block.mutable_people());
    const auto& accounts = block.accounts();
    for (const Part& part : parts_) {
      for (const auto& [account, amount] : part.piece->accounts) {
        const auto place = std::find(accounts.begin(), accounts.end(), account) - accounts.begin();
        if (place == accounts.size()) block.add_accounts(account);
        block.add_dates(part.day->date());
        block.add_account(static_cast<uint32_t>(place));
        block.add_amounts(amount);
      }
    }
  }

 private:
  std::vector<Part> parts_;
  int64_t amount_ = 0;
  Contributors people_;
};

// One owner's open pieces, oldest first.
struct OwnerParts {
  NameIndex owner = 0;
  int64_t amount = 0;
  // No block of them can have more people.
  int64_t members = 0;
  absl::Span<Part> parts;
};

// The owners of one tier that have any. `store` holds what they point to.
std::vector<OwnerParts> OpenPieces(Tier tier, absl::Span<OpenDay> days, const Rules& rules,
                                   std::vector<Part>& store) {
  const auto for_each = [&](auto visit) {
    for (OpenDay& day : days) {
      for (Piece& piece : day.pieces()) {
        const std::optional<NameIndex>& owner = (*piece.owners)[tier];
        if (owner && !piece.taken) visit(*owner, Part{&day, &piece});
      }
    }
  };
  // By owner: at first the number of its parts, and then its place among the owners.
  std::vector<uint32_t> places(rules.allowlist().names(tier).size());
  size_t count = 0;
  for_each([&](NameIndex owner, const Part&) {
    ++places[owner];
    ++count;
  });
  store.resize(count);
  std::vector<OwnerParts> open;
  open.reserve(std::min(count, places.size()));
  Part* next = store.data();
  for (NameIndex owner = 0; owner < places.size(); ++owner) {
    if (places[owner] == 0) continue;
    open.push_back({.owner = owner, .parts = {next, 0}});
    next += std::exchange(places[owner], open.size() - 1);
  }
  for_each([&](NameIndex owner, const Part& part) {
    OwnerParts& own = open[places[owner]];
    own.parts = {own.parts.data(), own.parts.size() + 1};
    own.parts.back() = part;
    own.amount += part.piece->amount;
    own.members += std::ssize(part.piece->members);
  });
  return open;
}

struct Stayers {
  // The fewest people who stay behind on any day that a piece left.
  int64_t cover = std::numeric_limits<int64_t>::max();
  // Why the other pieces stay.
  Obstacle why = Obstacle::kNeededAsCover;
};

// Takes the pieces that rule 8 lets go out of their days, and makes `leavers` of them.
Stayers TakeWhatMayLeave(const OwnerParts& open, Span span, const Rules& rules,
                         Candidate& leavers) {
  Stayers stayers;
  leavers.Clear();
  for (const auto& [day, piece] : open.parts) {
    if (day->ClashesWithThreshold(*piece, span)) {
      stayers.why = Obstacle::kPublishedUnderThreshold;
      continue;
    }
    day->Take(*piece);
    if (rules.Enough(day->cover())) {
      leavers.Add({day, piece});
      stayers.cover = std::min(stayers.cover, day->cover());
    } else {
      day->PutBack(*piece);
    }
  }
  return stayers;
}

// The exception to rule 8. The day's blocks then cover each other, so they stand or fall together.
bool NameWholeDay(OpenDay& day, Measure measure, const Rules& rules,
                  v1::BlockRecord& block_record) {
  if (!day.whole() || day.pieces().size() < 2) return false;
  std::vector<Candidate> candidates;
  Judgement weakest{.margin = std::numeric_limits<int64_t>::max()};
  for (Piece& piece : day.pieces()) {
    if (!(*piece.owners)[Tier::kGroup] || day.ClashesWithThreshold(piece, Span::kDay)) return false;
    candidates.emplace_back().Add({&day, &piece});
    const Judgement judgement = candidates.back().Judge(measure, rules);
    if (judgement.obstacle != Obstacle::kNone) return false;
    weakest.margin = std::min(weakest.margin, judgement.margin);
    weakest.largest_share = std::max(weakest.largest_share, judgement.largest_share);
  }
  for (Piece& piece : day.pieces()) day.Take(piece);
  for (const Candidate& each : candidates) each.Write(measure, weakest, *block_record.add_blocks());
  return true;
}

void PutInVisitingOrder(const std::set<NameIndex>& named, std::vector<OwnerParts>& open) {
  const auto rest = std::partition(open.begin(), open.end(), [&](const OwnerParts& each) {
    return !named.contains(each.owner);
  });
  const auto larger = [](const OwnerParts& a, const OwnerParts& b) {
    return a.amount != b.amount ? a.amount > b.amount : a.owner < b.owner;
  };
  std::sort(open.begin(), rest, larger);
  std::sort(rest, open.end(), larger);
}

}  // namespace

void NoteNamed(const v1::BlockRecord& block_record, Measure measure, const Rules& rules,
               NamedOwners& named) {
  for (const v1::Block& block : block_record.blocks()) {
    if (MeasureOf(block) != measure) continue;
    const Owners owners = rules.ShownAs(block);
    for (const Tier tier : kTiers) {
      if (const std::optional<NameIndex> owner = owners[tier]) named[tier].insert(*owner);
    }
  }
}

void ReleasePeriod(Span span, Measure measure, absl::Span<OpenDay> days, NamedOwners named,
                   const Rules& rules, v1::BlockRecord& block_record) {
  if (span == Span::kDay && NameWholeDay(days.front(), measure, rules, block_record)) return;
  std::vector<Part> store;
  Candidate leavers;
  for (const Tier tier : kTiers) {
    if (span == Span::kDay && tier != Tier::kGroup) return;
    NoteNamed(block_record, measure, rules, named);
    std::vector<OwnerParts> open = OpenPieces(tier, days, rules, store);
    std::erase_if(open, [&](const OwnerParts& each) { return !rules.Enough(each.members); });
    PutInVisitingOrder(named[tier], open);
    for (const OwnerParts& each : open) {
      const Stayers stayers = TakeWhatMayLeave(each, span, rules, leavers);
      Judgement judgement = leavers.Judge(measure, rules);
      judgement.margin = std::min(judgement.margin, stayers.cover);
      judgement.obstacle == Obstacle::kNone
          ? leavers.Write(measure, judgement, *block_record.add_blocks())
          : leavers.PutBack();
    }
  }
}

std::map<NameIndex, Obstacle> FindObstacles(Span span, Measure measure, Tier tier,
                                            absl::Span<OpenDay> days, const Rules& rules) {
  std::map<NameIndex, Obstacle> obstacles;
  std::vector<Part> store;
  for (const OwnerParts& open : OpenPieces(tier, days, rules, store)) {
    Candidate candidate;
    for (const Part& part : open.parts) candidate.Add(part);
    Obstacle& obstacle = obstacles[open.owner] = candidate.Judge(measure, rules).obstacle;
    if (obstacle != Obstacle::kNone) continue;
    const Stayers stayers = TakeWhatMayLeave(open, span, rules, candidate);
    if (candidate.amount() < open.amount) obstacle = stayers.why;
    candidate.PutBack();
  }
  return obstacles;
}

}  // namespace daybook::gate
