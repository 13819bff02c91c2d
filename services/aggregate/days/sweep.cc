#include "services/aggregate/days/sweep.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "joblog/job/stored_day.h"
#include "services/aggregate/days/job_tally.h"
#include "services/aggregate/days/usage_tally.h"

namespace daybook::aggregate {
namespace {

// The indices of rows, grouped by the day of their anchor. To spare memory it holds them for a
// stretch of days at a time.
class RowsByDay {
 public:
  RowsByDay(absl::Span<const Row> rows, const DayGrid& grid)
      : rows_(rows), grid_(grid), days_(grid.range().size()), held_until_(grid.range().since) {
    DayCursor cursor(grid);
    for (uint32_t index = 0; index < rows.size(); ++index) {
      Day& day = At(cursor.MoveTo(rows[index].anchor()));
      if (day.count++ == 0) day.first_row = index;
      day.last_row = index;
    }
  }

  // The dates come in ascending order.
  absl::Span<const uint32_t> On(int32_t date) {
    if (date >= held_until_) HoldFrom(date);
    return absl::MakeConstSpan(indices_).subspan(At(date).end - At(date).count, At(date).count);
  }

 private:
  struct Day {
    uint32_t count = 0;
    uint32_t first_row = ~uint32_t{0};
    uint32_t last_row = 0;
    // Of its place in `indices_`.
    uint32_t end = 0;
  };

  Day& At(int32_t date) { return days_[date - grid_.range().since]; }

  void HoldFrom(int32_t since) {
    Day all;
    // The rows of an unordered log lie far apart, and are worth looking through only a few times.
    const auto enough = [&] {
      return all.count > 1 << 16 && all.count > (all.last_row - all.first_row) / 8;
    };
    for (held_until_ = since; held_until_ < grid_.range().until && !enough();) {
      Day& day = At(held_until_++);
      day.end = all.count;
      all = {all.count + day.count, std::min(all.first_row, day.first_row),
             std::max(all.last_row, day.last_row)};
    }
    indices_.clear();
    indices_.resize(all.count);
    DayCursor cursor(grid_);
    for (uint32_t index = all.first_row; index <= all.last_row; ++index) {
      const int32_t date = cursor.MoveTo(rows_[index].anchor());
      if (since <= date && date < held_until_) indices_[At(date).end++] = index;
    }
  }

  absl::Span<const Row> rows_;
  const DayGrid& grid_;
  std::vector<Day> days_;
  int32_t held_until_;
  std::vector<uint32_t> indices_;
};

class Sweep {
 public:
  Sweep(const RowTable& table, const DayGrid& grid, const Charging& charging)
      : table_(table),
        grid_(grid),
        charging_(charging),
        rows_(table.rows.span()),
        by_day_(rows_, grid),
        usage_(table),
        jobs_(table, charging) {}

  void Tally(int32_t date, v1::Day& day) {
    const Interval time = grid_.TimeOf(date);
    usage_.Begin(time);
    for (const Carried& carried : carried_) usage_.AddRun(*carried.run, carried.end, false);
    Pass(date, [&](uint32_t index, Instant end) {
      // With a copy of the row, and what the test tells of it, the usual case compiles to far less.
      const Row row = rows_[index];
      if (row.leads && row.ran() && row.ended() && !row.has_details &&
          JobRows::IsAlone(rows_, index)) {
        return AddRow(row, end, JobRows({&row, 1}));
      }
      AddRow(row, end, JobRows::Around(rows_, index));
    });

    ClearForReuse(day);
    day.set_date(date);
    usage_.Finish(grid_.calendar(), day);
    jobs_.Finish(usage_.members(), day);
  }

  void Skip(int32_t date) {
    Pass(date, [](uint32_t, Instant) {});
  }

 private:
  struct Carried {
    const Row* run;
    Instant end;
  };

  void AddRow(const Row& row, Instant end, const JobRows& job) {
    if (row.ran()) {
      usage_.AddRun(row, end, row.leads);
      jobs_.AddRecords(row);
    } else if (row.leads) {
      usage_.AddJobNotStarted(row);
    }
    if (row.leads) jobs_.AddJob(job);
  }

  // Visits the day's own rows, and leaves in `carried_` the runs that go on into the next.
  template <typename Visit>
  [[gnu::flatten]] void Pass(int32_t date, Visit visit) {
    constexpr size_t kLookAhead = 16;
    const Instant midnight = grid_.TimeOf(date).end;
    std::erase_if(carried_, [&](const Carried& carried) { return carried.end <= midnight; });
    const absl::Span<const uint32_t> indices = by_day_.On(date);
    for (size_t place = 0; place < indices.size(); ++place) {
      // The rows of an unordered log lie all over memory.
      if (place + kLookAhead < indices.size()) {
        const Row* ahead = rows_.data() + indices.data()[place + kLookAhead];
        __builtin_prefetch(ahead);
        __builtin_prefetch(reinterpret_cast<const char*>(ahead + 1) + sizeof(Row) - 1);
        const Row& soon = rows_.data()[indices.data()[place + kLookAhead / 4]];
        usage_.Expect(soon);
        jobs_.Expect(soon);
      }
      const Row& row = rows_[indices[place]];
      const Instant end = row.ran() ? charging_.End(table_, row) : 0;
      if (end > midnight) carried_.push_back({&row, end});
      visit(indices[place], end);
    }
  }

  const RowTable& table_;
  const DayGrid& grid_;
  Charging charging_;
  absl::Span<const Row> rows_;
  RowsByDay by_day_;
  UsageTally usage_;
  JobTally jobs_;
  std::vector<Carried> carried_;
};

}  // namespace

absl::Status SweepDays(const RowTable& table, const DayGrid& grid, const Charging& charging,
                       const DaySet& wanted, absl::FunctionRef<absl::Status(v1::Day&)> take) {
  Sweep sweep(table, grid, charging);
  v1::Day day;
  for (int32_t date = grid.range().since; date < grid.range().until; ++date) {
    if (!wanted.Has(date)) {
      sweep.Skip(date);
      continue;
    }
    sweep.Tally(date, day);
    RETURN_IF_ERROR(take(day));
  }
  return absl::OkStatus();
}

}  // namespace daybook::aggregate
