// Which rows state keeps. A day is sealed once no later answer can change it unless it holds the
// whole day. Every row that touches an unsealed day is kept, so that day can be worked out anew.
#pragma once

#include <absl/status/status.h>

#include "services/aggregate/known/known_days.h"
#include "services/aggregate/store/store.h"

namespace daybook::aggregate {

class Retention {
 public:
  // `table` has been joined.
  Retention(const RowTable& table, const DayGrid& grid, const Settings& settings,
            const DayIndex& days, const KnownDays& known);

  bool Sealed(int32_t date) const { return !unsealed_.Has(date); }
  // Stores the rows that can still matter, one blob for each day's jobs.
  absl::Status Keep(Store& store) const;

 private:
  // Whether a row of this job could turn up in an answer for a day that is not settled.
  bool MayChange(const JobRows& job) const;
  // Passes over most jobs of a backfill: those of one final run, well inside `calm_`.
  template <typename Visit>
  void ForEachJobNotOver(Visit visit) const;
  // The day from which runs must take up the job's rows again; none if they need not be kept.
  std::optional<int32_t> Due(const JobRows& job) const;

  const RowTable& table_;
  const DayGrid& grid_;
  const Settings& settings_;
  // The days that are recent, or gaps.
  DaySet unsettled_;
  DaySet unsealed_;
  // The longest stretch of days that are settled and, once that is known, sealed.
  Interval calm_;
};

}  // namespace daybook::aggregate
