#include "services/privacy-gate/rules/open_day.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

namespace daybook::gate {
namespace {

// A group's row of one day under `threshold`.
struct ThresholdRow {
  // Tells it from a row with other accounts or figures. It is stored.
  uint64_t Fingerprint() const {
    std::string text = absl::StrCat(usage.gpu_seconds, " ", usage.cpu_seconds, " ", usage.jobs);
    for (const std::string& account : accounts) absl::StrAppend(&text, "\n", account);
    uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
    for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
    return hash;
  }

  Usage usage;
  std::set<std::string> accounts;
  absl::flat_hash_set<uint64_t> people;
};

using AccountSet = absl::flat_hash_set<absl::string_view>;

std::map<GroupIndex, ThresholdRow> ThresholdRows(const v1::PersonalUsage& rows,
                                                 const AccountSet& left_out, const Rules& rules) {
  const std::vector<Owners> owners = rules.allowlist().OwnersOf(rows);
  std::map<GroupIndex, ThresholdRow> groups;
  for (int row = 0; row < rows.person_size(); ++row) {
    const std::optional<GroupIndex> group = owners[rows.account(row)][Tier::kGroup];
    if (!group || left_out.contains(AccountOf(rows, row))) continue;
    ThresholdRow& sum = groups[*group];
    sum.usage += UsageOf(rows, row);
    sum.accounts.insert(AccountOf(rows, row));
    if (rows.ran(row)) sum.people.insert(rows.person(row));
  }
  return groups;
}

AccountSet SpentAccounts(const StoredMonth& month, const StoredDay& day, Measure measure,
                         BlockFilter spent) {
  AccountSet accounts;
  for (const v1::BlockRecord* block_record : month.RecordsOver(day)) {
    for (const v1::Block& block : block_record->blocks()) {
      if (MeasureOf(block) != measure) continue;
      const EntryRange entries = EntriesOn(block, day.record.date());
      if (entries.empty() || !spent(block)) continue;
      for (int entry = entries.first; entry < entries.end; ++entry) {
        accounts.insert(AccountOf(block, entry));
      }
    }
  }
  return accounts;
}

void MarkPublishedRows(const StoredDay& day, const AccountSet& spent, const Rules& rules,
                       std::vector<Piece>& pieces) {
  const auto rows = ThresholdRows(day.record.usage(), spent, rules);
  const auto& published = day.block_record.exposed_rows();
  for (Piece& piece : pieces) {
    const std::optional<GroupIndex> group = (*piece.owners)[Tier::kGroup];
    piece.was_a_row = group && std::find(published.begin(), published.end(),
                                         rows.at(*group).Fingerprint()) != published.end();
  }
}

// Leaves in `store` what the pieces point to.
template <typename Part>
void KeepOnly(std::vector<Piece>& pieces, absl::Span<const Part> Piece::*parts,
              std::vector<Part>& store) {
  size_t count = 0;
  for (const Piece& piece : pieces) count += (piece.*parts).size();
  std::vector<Part> kept;
  kept.reserve(count);
  for (Piece& piece : pieces) {
    const size_t first = kept.size();
    kept.insert(kept.end(), (piece.*parts).begin(), (piece.*parts).end());
    piece.*parts = absl::MakeConstSpan(kept).subspan(first);
  }
  store = std::move(kept);
}

}  // namespace

OpenDay::OpenDay(const MonthMembers& month, const MemberDay& day, Measure measure,
                 const Rules& rules, BlockFilter spent)
    : date_(day.record.date()), exposed_(day.block_record.exposed()), rows_(month.size()) {
  const v1::PersonalUsage& rows = day.record.usage();
  const AccountSet spent_accounts = SpentAccounts(month.month(), day, measure, spent);
  const int64_t* amounts = ColumnOf(rows, measure).data();
  // The pieces point into both.
  accounts_.reserve(day.accounts.size());
  members_.reserve(rows.person_size());
  pieces_.reserve(day.accounts.size());

  int64_t outside = UsageOf(day.record)[measure];
  for (const AccountRows& account : day.accounts) {
    if (!spent_accounts.empty() && spent_accounts.contains(*account.name)) continue;
    const bool listed = *account.owners != Owners();
    const size_t first = members_.size();
    int64_t amount = 0;
    for (int row = account.first; row < account.end; ++row) {
      if (amounts[row] == 0) continue;
      const MonthMember& who = month[day.members[row]];
      const PieceMember member{{who.secret, who.person, amounts[row], who.counts, rows.ran(row)},
                               who.namesake};
      Count(member, 1);
      if (listed) members_.push_back(member);
      amount += amounts[row];
    }
    if (members_.size() == first) continue;
    outside -= amount;
    const absl::Span<const std::pair<std::string, int64_t>> own(
        &accounts_.emplace_back(*account.name, amount), 1);
    const absl::Span<const PieceMember> members = absl::MakeConstSpan(members_).subspan(first);
    const std::optional<GroupIndex> group = (*account.owners)[Tier::kGroup];
    if (!group || pieces_.empty() || (*pieces_.back().owners)[Tier::kGroup] != group) {
      pieces_.push_back({account.owners, own, members, amount});
      continue;
    }
    Piece& piece = pieces_.back();
    piece.accounts = {piece.accounts.data(), piece.accounts.size() + 1};
    piece.members = {piece.members.data(), piece.members.size() + members.size()};
    piece.amount += amount;
  }
  whole_ = spent_accounts.empty() && outside == 0;
  if (exposed_) MarkPublishedRows(day, spent_accounts, rules, pieces_);
  std::sort(pieces_.begin(), pieces_.end(), [](const Piece& a, const Piece& b) {
    return a.amount != b.amount ? a.amount > b.amount : a.accounts[0].first < b.accounts[0].first;
  });
}

void OpenDay::Take(Piece& piece) {
  for (const PieceMember& member : piece.members) Count(member, -1);
  piece.taken = true;
}

void OpenDay::PutBack(Piece& piece) {
  for (const PieceMember& member : piece.members) Count(member, 1);
  piece.taken = false;
}

void OpenDay::Shrink() {
  std::erase_if(pieces_, [](const Piece& piece) { return piece.taken; });
  pieces_.shrink_to_fit();
  KeepOnly(pieces_, &Piece::accounts, accounts_);
  KeepOnly(pieces_, &Piece::members, members_);
}

bool NoteExposure(const StoredDay& day, const Rules& rules) {
  std::vector<uint64_t> rows;
  for (const auto& [group, row] : ThresholdRows(day.record.usage(), {}, rules)) {
    if (rules.Enough(std::ssize(row.people))) rows.push_back(row.Fingerprint());
  }
  const auto& noted = day.block_record.exposed_rows();
  if (day.block_record.exposed() &&
      std::equal(rows.begin(), rows.end(), noted.begin(), noted.end())) {
    return false;
  }
  day.block_record.set_exposed(true);
  day.block_record.mutable_exposed_rows()->Assign(rows.begin(), rows.end());
  return true;
}

}  // namespace daybook::gate
