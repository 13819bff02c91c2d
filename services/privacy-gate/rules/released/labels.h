// The tables of hours by GPU model, partition and QOS: rules 3 and 12 of docs/privacy.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "format/schema/figures.h"
#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/contributors.h"
#include "services/privacy-gate/rules/month_members.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

enum class LabelKind : uint8_t { kModel, kPartition, kQos };
inline constexpr FirstValues<LabelKind, 3> kLabelKinds;
template <typename Value>
using ByLabelKind = OneEach<LabelKind, kLabelKinds.size(), Value>;

using DayLabels = google::protobuf::RepeatedPtrField<v1::LabelUsage>;
const DayLabels& LabelsOf(const v1::Day& day, LabelKind kind);
const Counts& TableOf(const v1::ResourceFigures& figures, LabelKind kind);
Counts& MutableTable(v1::ResourceFigures& figures, LabelKind kind);
// The name if it is listed, or else "other".
absl::string_view Listed(LabelKind kind, const std::string& name, const Rules& rules);

// Under `threshold`: a day's tables, as they were measured.
void SetExactTables(const v1::Day& day, const Rules& rules, v1::Figures& figures);
// Folds the labels that are not listed into "other".
void FoldLabels(const Rules& rules, v1::Figures& figures);
// With them go the priced CPU time and `detail_through`.
void ClearTables(v1::Figures& figures);

// The CPU time of runs without GPUs, if the day tells it.
std::optional<int64_t> CpuOnlySeconds(const v1::Day& day);

struct LabelVerdict {
  // As the log has it.
  std::string name;
  int64_t seconds = 0;
  Obstacle obstacle = Obstacle::kNone;
};

// One table of one month under `differencing`. It is empty if the log has no such labels.
struct MonthTable {
  // The published cells, in whole percents that add up to 100.
  Counts percents;
  // Private: each label, and why it is in "other".
  std::vector<LabelVerdict> labels;
};
MonthTable JudgeTable(const MonthMembers& members, Resource resource, LabelKind kind,
                      const Rules& rules);

// The percent of the month's CPU time that runs without GPUs held, as a table of two labels would
// give it. The exact figure, taken from the total, could leave the CPU time of one GPU user.
std::optional<int64_t> JudgeCpuOnly(const MonthMembers& members, const Rules& rules);

}  // namespace daybook::gate
