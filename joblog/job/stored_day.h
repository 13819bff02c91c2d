// A v1::Day as bytes. Its usage is stored packed, since protobuf is slow to parse many numbers of
// mixed lengths. These are templates so that joblog/ needs no generated code.
#pragma once

#include <cstddef>
#include <type_traits>

#include <absl/strings/string_view.h>

#include "common/base/packed.h"

namespace daybook {

// The order is stored.
template <typename Usage, typename Visit>
void ForEachColumnToPack(Usage& usage, Visit visit) {
  visit(*usage.mutable_account());
  visit(*usage.mutable_gpu_seconds());
  visit(*usage.mutable_cpu_seconds());
  visit(*usage.mutable_jobs());
  visit(*usage.mutable_ran());
  visit(*usage.mutable_started());
  visit(*usage.mutable_cpu_only_seconds());
}

// After this, the day's usage is good only to be serialised.
template <typename Day>
void PackUsage(Day& day) {
  if (day.usage().person().empty()) return;
  auto& usage = *day.mutable_usage();
  ForEachColumnToPack(usage, [&](auto& column) {
    usage.add_packed(
        PackedColumn::Of(column.size(), [cells = column.data()](size_t at) { return cells[at]; }));
    column.Clear();
  });
}

// Reads a record whose usage is packed or not.
template <typename Day>
[[nodiscard]] bool ParseDay(absl::string_view record, Day& day) {
  if (!day.ParseFromArray(record.data(), static_cast<int>(record.size()))) return false;
  if (day.usage().packed().empty()) return true;
  auto& usage = *day.mutable_usage();
  const int rows = usage.person_size();
  int next = 0;
  bool even = true;
  ForEachColumnToPack(usage, [&](auto& column) {
    const PackedColumn packed(next < usage.packed_size() ? usage.packed(next++)
                                                         : absl::string_view());
    if (packed.size() == 0) return;
    even = even && packed.size() == static_cast<size_t>(rows);
    if (!even) return;
    column.Reserve(column.size() + rows);
    auto* cells = column.AddNAlreadyReserved(rows);
    for (int at = 0; at < rows; ++at) {
      cells[at] = static_cast<std::remove_pointer_t<decltype(cells)>>(packed[at]);
    }
  });
  usage.clear_packed();
  return even;
}

// Clears a day that is filled again and again. Clear alone would free the columns of its usage.
template <typename Day>
void ClearForReuse(Day& day) {
  auto* usage = day.release_usage();
  day.Clear();
  if (usage != nullptr) usage->Clear();
  day.set_allocated_usage(usage);
}

}  // namespace daybook
