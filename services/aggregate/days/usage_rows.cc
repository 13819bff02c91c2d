#include "services/aggregate/days/usage_rows.h"

#include <tuple>
#include <utility>

#include "common/base/packed.h"

namespace daybook::aggregate {
namespace {

template <typename Value, typename ValueOf>
void FillColumn(absl::Span<const MemberUsage> rows, google::protobuf::RepeatedField<Value>* column,
                ValueOf value_of) {
  column->Reserve(static_cast<int>(rows.size()));
  Value* cell = column->AddNAlreadyReserved(static_cast<int>(rows.size()));
  for (const MemberUsage& row : rows) *cell++ = value_of(row);
}

}  // namespace

Ranking RankMembers(const RowTable& table) {
  const auto key = [&](uint32_t number) {
    const Member& member = table.members[number];
    return std::tie(table.accounts[member.account], table.people[member.person].hash);
  };
  return {table.members.size(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); }};
}

void WriteUsage(const RowTable& table, absl::Span<const uint32_t> members,
                absl::Span<const MemberUsage> rows, const KnownCounts& known,
                v1::PersonalUsage& usage) {
  int64_t account = -1;
  for (const uint32_t number : members) {
    const Member& member = table.members[number];
    if (std::exchange(account, member.account) != member.account) {
      usage.add_accounts(table.accounts[member.account]);
    }
    usage.add_account(usage.accounts_size() - 1);
    usage.add_person(table.people[member.person].hash);
  }
  const auto seconds_of = [](Resource resource) {
    return [resource](const MemberUsage& row) { return row.amounts.seconds[resource]; };
  };
  FillColumn(rows, usage.mutable_gpu_seconds(), seconds_of(Resource::kGpu));
  FillColumn(rows, usage.mutable_cpu_seconds(), seconds_of(Resource::kCpu));
  FillColumn(rows, usage.mutable_jobs(),
             [](const MemberUsage& row) { return row.amounts.starts + row.jobs_not_started; });
  FillColumn(rows, usage.mutable_ran(), [](const MemberUsage& row) { return row.ran; });
  FillColumn(rows, usage.mutable_started(),
             [](const MemberUsage& row) { return row.amounts.starts > 0; });
  if (known.resources[Resource::kCpu]) {
    FillColumn(rows, usage.mutable_cpu_only_seconds(),
               [](const MemberUsage& row) { return row.cpu_only_seconds; });
  }
  if (known.resources[Resource::kMemory]) {
    usage.set_memory_mib_seconds(PackedColumn::Of(
        rows.size(), [rows](size_t at) { return rows[at].amounts.seconds[Resource::kMemory]; }));
  }
  if (known.billing) {
    usage.set_billing_seconds(PackedColumn::Of(
        rows.size(), [rows](size_t at) { return rows[at].amounts.billing_seconds; }));
  }
}

LabelRows::LabelRows(const Interned<std::string>& names, bool with_jobs)
    : names_(names),
      with_jobs_(with_jobs),
      order_(names.size(), [&](uint32_t a, uint32_t b) { return names[a] < names[b]; }),
      in_hand_(names.size()),
      entries_(names.size()) {}

void LabelRows::Drain(const KnownCounts& known,
                      google::protobuf::RepeatedPtrField<v1::LabelUsage>& list) {
  used_.Drain([&](uint32_t rank) {
    const uint32_t number = order_.numbers[rank];
    const absl::Span<const Entry> entries = entries_[number];
    const auto column = [entries](auto value_of) {
      return PackedColumn::Of(entries.size(),
                              [=](size_t index) { return value_of(entries[index]); });
    };
    Amounts sum;
    for (const Entry& entry : entries) sum += entry.amounts;

    v1::LabelUsage& label = *list.Add();
    label.set_name(names_[number]);
    label.set_gpu_seconds(sum.seconds[Resource::kGpu]);
    label.set_cpu_seconds(sum.seconds[Resource::kCpu]);
    label.set_memory_mib_seconds(sum.seconds[Resource::kMemory]);
    label.set_rows(column([](const Entry& entry) { return entry.row; }));
    for (const Resource resource : kResources) {
      const auto seconds = [resource](const Entry& entry) {
        return entry.amounts.seconds[resource];
      };
      label.add_seconds_of_rows(sum.seconds[resource] > 0 ? column(seconds) : "");
    }
    if (with_jobs_) {
      label.set_starts_of_rows(column([](const Entry& entry) { return entry.amounts.starts; }));
    }
    if (with_jobs_ && known.billing) {
      label.set_billing_seconds_of_rows(
          column([](const Entry& entry) { return entry.amounts.billing_seconds; }));
    }
    entries_[number].clear();
  });
}

}  // namespace daybook::aggregate
