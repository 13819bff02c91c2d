#include "services/privacy-gate/ledger/records.h"

#include <algorithm>
#include <numeric>

namespace daybook::gate {
namespace {

bool HasEvenColumns(const v1::Waits& waits) { return waits.buckets_size() == waits.counts_size(); }

template <typename Column>
bool AllBelow(const Column& places, int size) {
  return std::all_of(places.begin(), places.end(),
                     [&](uint32_t place) { return place < static_cast<uint32_t>(size); });
}

bool HasEvenColumns(const v1::PersonalUsage& rows) {
  const int count = rows.person_size();
  for (const int size : {rows.account_size(), rows.gpu_seconds_size(), rows.cpu_seconds_size(),
                         rows.jobs_size(), rows.ran_size()}) {
    if (size != count) return false;
  }
  for (const std::string* packed : {&rows.memory_mib_seconds(), &rows.billing_seconds()}) {
    if (!packed->empty() && PackedColumn(*packed).size() != static_cast<size_t>(count))
      return false;
  }
  for (const int size : {rows.started_size(), rows.cpu_only_seconds_size()}) {
    if (size != count && size != 0) return false;
  }
  return AllBelow(rows.account(), rows.accounts_size());
}

bool HasEvenColumns(const v1::LabelUsage& label, int64_t rows_of_day) {
  const PackedColumn rows(label.rows());
  const auto fits = [&](const std::string& column) {
    return column.empty() || (rows.size() > 0 && PackedColumn(column).size() == rows.size());
  };
  if (rows.size() > static_cast<size_t>(rows_of_day)) return false;
  uint64_t highest = 0;
  for (size_t at = 0; at < rows.size(); ++at) highest = std::max<uint64_t>(highest, rows[at]);
  return (rows.size() == 0 || highest < static_cast<uint64_t>(rows_of_day)) && fits(label.rows()) &&
         fits(label.starts_of_rows()) && fits(label.billing_seconds_of_rows()) &&
         std::all_of(label.seconds_of_rows().begin(), label.seconds_of_rows().end(), fits);
}

bool IsWellFormed(const v1::Block& block) {
  const int count = block.dates_size();
  return count > 0 && block.measure() < kMeasures.size() && block.account_size() == count &&
         block.amounts_size() == count && AllBelow(block.account(), block.accounts_size());
}

// Format 1 has one amount for all of a day's accounts, so the first of them is given it.
bool AddSplit(const v1::Block& old, v1::BlockRecord& block_record) {
  const ByMeasure<const google::protobuf::RepeatedField<int64_t>*> columns = {
      {&old.gpu_seconds(), &old.cpu_seconds(), &old.jobs()}};
  for (const Measure measure : kMeasures) {
    if (columns[measure]->size() != old.dates_size()) return false;
    v1::Block& block = *block_record.add_blocks();
    block.set_measure(static_cast<uint32_t>(measure));
    *block.mutable_accounts() = old.accounts();
    *block.mutable_people() = old.people();
    block.set_margin(old.margin());
    block.set_withdrawn(old.withdrawn());
    for (int day = 0; day < old.dates_size(); ++day) {
      for (int account = 0; account < old.accounts_size(); ++account) {
        block.add_dates(old.dates(day));
        block.add_account(account);
        block.add_amounts(account == 0 ? columns[measure]->Get(day) : 0);
      }
    }
  }
  return true;
}

}  // namespace

void Store(const Usage& usage, v1::Measures& measures) {
  measures.set_gpu_seconds(usage.gpu_seconds);
  measures.set_cpu_seconds(usage.cpu_seconds);
  measures.set_jobs(usage.jobs);
}

v1::PersonalUsage UsageUnder(const v1::LabelUsage& label, const v1::Day& day) {
  v1::PersonalUsage usage;
  *usage.mutable_accounts() = day.usage().accounts();
  if (label.seconds_of_rows_size() > static_cast<int>(Resource::kMemory)) {
    usage.set_memory_mib_seconds(label.seconds_of_rows(static_cast<int>(Resource::kMemory)));
  }
  usage.set_billing_seconds(label.billing_seconds_of_rows());
  const PackedColumn rows(label.rows());
  for (size_t at = 0; at < rows.size(); ++at) {
    usage.add_account(day.usage().account(static_cast<int>(rows[at])));
    usage.add_person(day.usage().person(static_cast<int>(rows[at])));
    usage.add_ran(true);
    usage.add_gpu_seconds(SecondsOfRows(label, Resource::kGpu)[at]);
    usage.add_cpu_seconds(SecondsOfRows(label, Resource::kCpu)[at]);
    usage.add_jobs(PackedColumn(label.starts_of_rows())[at]);
  }
  return usage;
}

int64_t AmountOf(const v1::Block& block) {
  return std::accumulate(block.amounts().begin(), block.amounts().end(), int64_t{0});
}

EntryRange EntriesOn(const v1::Block& block, int32_t date) {
  const auto& dates = block.dates();
  const auto [first, end] = std::equal_range(dates.begin(), dates.end(), date);
  return {static_cast<int>(first - dates.begin()), static_cast<int>(end - dates.begin())};
}

bool IsUnmatchedOn(const v1::Block& block, int32_t date) {
  const auto& dates = block.unmatched_dates();
  return std::find(dates.begin(), dates.end(), date) != dates.end();
}

bool IsWellFormed(const v1::Day& day) {
  const v1::PersonalUsage& rows = day.usage();
  if (!HasEvenColumns(rows)) return false;
  Usage rest = UsageOf(day);
  for (int row = 0; row < rows.person_size(); ++row) {
    const Usage usage = UsageOf(rows, row);
    if (usage.negative() || rest.negative()) return false;
    rest -= usage;
  }
  for (const auto* labels : {&day.models(), &day.partitions(), &day.qos()}) {
    for (const v1::LabelUsage& label : *labels) {
      if (!HasEvenColumns(label, rows.person_size())) return false;
    }
  }
  return !rest.negative() && HasEvenColumns(day.waits()) && HasEvenColumns(day.eligible_waits());
}

bool UpgradeAndCheck(v1::BlockRecord& block_record) {
  // A record is always written whole, so its blocks are all of one format.
  if (!block_record.blocks().empty() && !block_record.blocks(0).has_measure()) {
    const google::protobuf::RepeatedPtrField<v1::Block> old = block_record.blocks();
    block_record.clear_blocks();
    for (const v1::Block& block : old) {
      if (!AddSplit(block, block_record)) return false;
    }
  }
  return std::all_of(block_record.blocks().begin(), block_record.blocks().end(),
                     [](const v1::Block& block) { return IsWellFormed(block); });
}

}  // namespace daybook::gate
