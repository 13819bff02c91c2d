#include "services/privacy-gate/rules/released/month.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "common/base/status.h"
#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/rules/open_day.h"
#include "services/privacy-gate/rules/released/day_figures.h"
#include "services/privacy-gate/rules/released/detail.h"
#include "services/privacy-gate/rules/released/rows.h"
#include "services/privacy-gate/rules/released/shown_blocks.h"

namespace daybook::gate {
namespace {

void StoreHistogram(const Histogram& histogram, v1::Waits& waits) {
  for (size_t bucket = 0; bucket < histogram.counts().size(); ++bucket) {
    if (histogram.counts()[bucket] == 0) continue;
    waits.add_buckets(static_cast<uint32_t>(bucket));
    waits.add_counts(histogram.counts()[bucket]);
  }
}

void NoteLabels(const Counts& counts, google::protobuf::RepeatedPtrField<std::string>& names) {
  for (const v1::NamedCount& entry : counts) {
    if (std::find(names.begin(), names.end(), entry.name()) == names.end()) {
      *names.Add() = entry.name();
    }
  }
}

}  // namespace

class MonthBuilder {
 public:
  MonthBuilder(const MonthMembers& members, const Rules& rules)
      : members_(members),
        month_(members.month()),
        period_(month_.month),
        rules_(rules),
        released_(month_.month),
        seen_(members.size()) {
    AddShownBlocks(period_, month_.block_record, rules, long_blocks_);
    for (const auto& [year, block_record] : month_.years)
      AddShownBlocks(year, block_record, rules, long_blocks_);
  }

  void AddDay(const MemberDay& day) {
    v1::Figures& figures = NewDay();
    SetDayFigures(day.record, rules_, figures);
    Shares shares;
    shares.AddDay(day, rules_);
    if (rules_.differencing()) AddBlocks(day, shares);
    SetRows(Span::kDay, UsageOf(day.record), shares, {}, rules_, figures);

    shares_.AddDay(day, rules_);
    AddFigures(figures, *digest_.mutable_figures());
    if (figures.days_totals_only() == 0) {
      AddWaits(day.record.waits(), waits_);
      AddWaits(day.record.eligible_waits(), eligible_waits_);
    }
    const v1::PersonalUsage& rows = day.record.usage();
    const uint32_t bit = DayBit(day.date());
    for (int row = 0; row < rows.person_size(); ++row) {
      if (rows.ran(row)) seen_[day.members[row]].days |= bit;
    }
  }

  void AddAdoptedDay(const v1::AdoptedDay& day, int64_t adopted_k) {
    v1::Figures& figures = NewDay() = day.figures();
    RestrictAdoptedDay(rules_, figures);
    SetRows(Span::kDay, {}, {}, {{&day.figures()}, adopted_k}, rules_, figures);
    const uint32_t bit = DayBit(DateOfNumber(figures.first()));
    digest_.set_adopted_days(digest_.adopted_days() | bit);
    if (!day.has_people() && !UsageOf(figures.total()).empty()) {
      digest_.set_days_without_people(digest_.days_without_people() | bit);
    }
    const uint64_t secret = day.people().secret_fingerprint();
    for (const uint64_t person : day.people().people()) attendance_[secret][person] |= bit;
    for (const v1::AccountPeople& account : day.people().accounts()) {
      const Owners owners = rules_.allowlist().OwnersOf(account.account());
      for (const Tier tier : kTiers) {
        const std::optional<NameIndex> owner = owners[tier];
        if (!owner) continue;
        People& people = shares_.owners[tier][*owner].adopted_people;
        for (const uint64_t person : account.people()) people.Add(secret, person);
      }
    }
  }

  absl::StatusOr<ReleasedMonth> Finish(Ledger& ledger) && {
    std::vector<const v1::Figures*>& days = released_.days_;
    std::sort(days.begin(), days.end(),
              [](const v1::Figures* a, const v1::Figures* b) { return a->first() < b->first(); });
    digest_.set_first(FirstDayNumber(month_.month));
    for (size_t metric = 0; metric < kRecordMetrics.size(); ++metric) digest_.add_records();
    for (const v1::Figures* day : days) NoteDay(*day);
    StoreHistogram(waits_, *digest_.mutable_waits());
    StoreHistogram(eligible_waits_, *digest_.mutable_eligible_waits());
    AddMembers();
    StoreShares();
    StoreAttendance();
    RETURN_IF_ERROR(AddMonthDetail(members_, rules_, ledger, digest_));
    RETURN_IF_ERROR(ledger.WriteDigest(digest_));
    return std::move(released_);
  }

 private:
  // The periods that OthersIn is asked about.
  enum : uint8_t { kInDay = 1, kInMonth = 2, kInYear = 4, kInReportingYear = 8 };
  struct Seen {
    // Those with a run.
    uint32_t days = 0;
    uint8_t among_others = 0;
  };

  v1::Figures& NewDay() {
    auto* figures = v1::Figures::default_instance().New(released_.arena_.get());
    released_.days_.push_back(figures);
    return *figures;
  }

  void AddBlocks(const MemberDay& day, Shares& of_day) {
    const Period period(day.date());
    const int32_t date = day.record.date();
    std::vector<ShownBlock> shown;
    shown.reserve(day.block_record.blocks_size());
    AddShownBlocks(period, day.block_record, rules_, shown);
    for (const ShownBlock& each : shown) shares_.AddBlock(*each.block, each.owners);
    for (const ShownBlock& each : long_blocks_) {
      if (each.first <= date && date <= each.last) shown.push_back(each);
    }
    for (const ShownBlock& each : shown) {
      if (each.In(period)) of_day.AddBlock(*each.block, each.owners);
    }
    const std::vector<uint8_t> others = OthersIn(
        {period, period_, Period(Year(month_.month)), rules_.YearOf(month_.month)}, day, shown);
    for (size_t row = 0; row < others.size(); ++row) {
      const MonthMember& member = members_[day.members[row]];
      if ((others[row] & kInDay) != 0) of_day.others.Add(member.secret, member.person);
      seen_[day.members[row]].among_others |= others[row];
    }
  }

  void AddMembers() {
    for (size_t number = 0; number < members_.size(); ++number) {
      const MonthMember& member = members_[number];
      const auto [days, among_others] = seen_[number];
      if (days != 0) attendance_[member.secret][member.person] |= days;
      for (const auto& [bit, others] : {std::pair(kInMonth, &shares_.others),
                                        {kInYear, &year_others_},
                                        {kInReportingYear, &reporting_year_others_}}) {
        if ((among_others & bit) != 0) others->Add(member.secret, member.person);
      }
    }
  }

  void NoteDay(const v1::Figures& day) {
    const uint32_t bit = DayBit(DateOfNumber(day.first()));
    digest_.set_days(digest_.days() | bit);
    for (const v1::GroupRow& row : day.groups()) {
      if (const auto group = rules_.GroupNamed(row.name())) named_days_[*group] |= bit;
    }
    for (const v1::ResourceFigures& resource : day.resources()) {
      NoteLabels(resource.models(), *digest_.mutable_models());
      NoteLabels(resource.partitions(), *digest_.mutable_partitions());
      NoteLabels(resource.qos(), *digest_.mutable_qos());
    }

    const v1::Maxima& maxima = day.maxima();
    const std::array<int64_t, kRecordMetrics.size()> values = {
        maxima.job_gpus(),         maxima.job_gpu_seconds(),
        maxima.job_seconds(),      maxima.job_nodes(),
        day.total().gpu_seconds(), day.total().cpu_seconds(),
        day.total().jobs(),        day.people()};
    for (size_t metric = 0; metric < values.size(); ++metric) {
      v1::RecordEntry& best = *digest_.mutable_records(static_cast<int>(metric));
      if (!Beats(kRecordMetrics[metric], values[metric], best.value())) continue;
      best.set_value(values[metric]);
      best.set_date(day.first());
    }
    if (day.storage().has_used_bytes() && day.storage().has_total_bytes()) {
      v1::StorageReading& reading = *digest_.add_storage();
      reading.set_date(day.first());
      reading.set_used_bytes(day.storage().used_bytes());
      reading.set_total_bytes(day.storage().total_bytes());
    }
  }

  void StoreShares() {
    for (const ShownBlock& each : long_blocks_) {
      if (each.In(period_)) shares_.AddBlock(*each.block, each.owners);
    }
    shares_.PassGroupsUp(rules_);
    shares_.others.Store(*digest_.mutable_month_others());
    // A digest's figures have no rows, but for this part of Other.
    Store(shares_.thin, *digest_.mutable_figures()->mutable_other()->mutable_usage());
    const bool own = rules_.differencing();
    (own ? year_others_ : shares_.others).Store(*digest_.mutable_year_others());
    (own ? reporting_year_others_ : shares_.others).Store(*digest_.mutable_reporting_year_others());

    for (const auto& [group, days] : named_days_) shares_.owners[Tier::kGroup].try_emplace(group);
    for (const Tier tier : kTiers) {
      for (const auto& [owner, share] : shares_.owners[tier]) {
        v1::ShareDigest& digest = *digest_.add_shares();
        digest.set_tier(static_cast<uint32_t>(tier));
        digest.set_name(rules_.allowlist().names(tier)[owner]);
        Store(share.used, *digest.mutable_used());
        Store(share.named, *digest.mutable_named());
        share.people.Store(*digest.mutable_people());
        share.adopted_people.Store(*digest.mutable_adopted_people());
        if (tier == Tier::kGroup) digest.set_named_days(named_days_[owner]);
      }
    }
  }

  void StoreAttendance() {
    for (const auto& [secret, people] : attendance_) {
      if (people.empty()) continue;
      v1::Attendance& attendance = *digest_.add_attendance();
      attendance.set_secret_fingerprint(secret);
      std::vector<std::pair<uint64_t, uint32_t>> sorted(people.begin(), people.end());
      std::sort(sorted.begin(), sorted.end());
      for (const auto& [person, days] : sorted) {
        attendance.add_people(person);
        attendance.add_days(days);
      }
    }
  }

  const MonthMembers& members_;
  const StoredMonth& month_;
  Period period_;
  const Rules& rules_;
  // Those of the month's and its years' releases.
  std::vector<ShownBlock> long_blocks_;

  ReleasedMonth released_;
  // By member.
  std::vector<Seen> seen_;
  v1::MonthDigest digest_;
  Shares shares_;
  People year_others_;
  People reporting_year_others_;
  Histogram waits_;
  Histogram eligible_waits_;
  absl::flat_hash_map<GroupIndex, uint32_t> named_days_;
  // By secret and person, the days with a run.
  std::map<uint64_t, absl::flat_hash_map<uint64_t, uint32_t>> attendance_;
};

bool Beats(const RecordMetric& metric, int64_t value, int64_t best) {
  return metric.in_seconds ? RoundedHours(value) > RoundedHours(best) : value > best;
}

absl::StatusOr<ReleasedMonth> ReleaseMonth(Month month, int64_t adopted_k, const Rules& rules,
                                           Ledger& ledger) {
  ASSIGN_OR_RETURN(const StoredMonth stored, ledger.ReadMonth(month));
  const MonthMembers members(stored, rules);
  MonthBuilder builder(members, rules);
  for (const MemberDay& day : members.days()) {
    if (!rules.differencing() && NoteExposure(day, rules)) {
      RETURN_IF_ERROR(ledger.WriteBlockRecord(Period(day.date()), day.block_record));
    }
    builder.AddDay(day);
  }
  for (const v1::AdoptedDay& day : stored.adopted) builder.AddAdoptedDay(day, adopted_k);
  return std::move(builder).Finish(ledger);
}

}  // namespace daybook::gate
