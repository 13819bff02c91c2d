#include "common/base/histogram.h"
#include "common/base/packed.h"
#include "joblog/job/day_record.h"
#include "tests/services/aggregate/fixture.h"

namespace daybook::aggregate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

LogRow CpuRun(uint64_t id, Instant start, int64_t hours) {
  LogRow row = Ran(id, start, hours);
  row.gpus = 0;
  return row;
}

std::vector<int64_t> Unpacked(const std::string& bytes) {
  const PackedColumn column(bytes);
  std::vector<int64_t> numbers(column.size());
  for (size_t at = 0; at < numbers.size(); ++at) numbers[at] = column[at];
  return numbers;
}

TEST(Resources, LabelsHoldCpuOnlyRunsByAccountAndPerson) {
  std::vector<LogRow> rows = {CpuRun(2, At(0, 1), 1), CpuRun(4, At(0, 23), 2), Ran(1, At(0, 1), 3),
                              Ran(6, At(1, 1), 1)};
  rows[1].person = 2;
  rows[1].account = "fern";
  rows[1].submit -= 600;
  Books books;
  books.Run(rows, {});
  const v1::LabelUsage& even = books.days[0].partitions(0);
  EXPECT_EQ(even.cpu_seconds(), 4 * kHour);
  EXPECT_THAT(books.days[0].usage().accounts(), ElementsAre("fern", "kelp"));
  EXPECT_THAT(Unpacked(even.rows()), ElementsAre(0, 1));
  EXPECT_THAT(Unpacked(even.seconds_of_rows(static_cast<int>(Resource::kMemory))),
              ElementsAre(1024 * kHour, 1024 * kHour));
  Histogram waits;
  waits.AddPacked(even.wait_counts());
  EXPECT_NEAR(*waits.Percentile(0.5), 300, 3);
  EXPECT_EQ(books.days[0].cpu_only_seconds(), 4 * kHour);
  EXPECT_EQ(books.days[0].billing_seconds(), 15 * kHour);
  EXPECT_THAT(books.days[0].jobs_by_cores(), ElementsAre(0, 3, 0, 0, 0, 0, 0));
  EXPECT_THAT(books.days[1].usage().started(), ElementsAre(false, true));
}

TEST(Resources, JobThatNeverStartedMakesNoLabel) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1),
             {.id = 2, .submit = At(0, 1), .end = At(0, 2), .state = JobState::kCancelled}},
            {});
  ASSERT_EQ(books.days[0].partitions_size(), 1);
  EXPECT_THAT(Unpacked(books.days[0].partitions(0).starts_of_rows()), ElementsAre(1));
  EXPECT_THAT(books.days[0].usage().jobs(), ElementsAre(2));
}

TEST(Resources, SlicesArePartsOfACardButWholeAgainstSreport) {
  LogRow slice = Ran(1, At(0, 0), 7);
  slice.cards = 1.0 / 7;
  LogRow shards = CpuRun(2, At(0, 0), 4);
  shards.cards = 0.5;
  Books books;
  books.ingest.sreport_allocated = {{0, 7 * kHour}};
  books.Run({slice, shards}, {.today = 1});
  EXPECT_EQ(books.GpuHours(0), 3);
  EXPECT_EQ(books.days[0].jobs_by_size(static_cast<int>(JobSize::k1)), 2);
  EXPECT_EQ(books.days[0].records().largest_job_gpu_seconds(), 2 * kHour);
  EXPECT_EQ(books.days[0].cpu_only_seconds(), 0);
  EXPECT_THAT(books.heard.warnings, IsEmpty());

  // The next run works the day out anew from the stored rows.
  books.Run({Ran(3, At(1, 0), 1)}, {.today = 2});
  EXPECT_THAT(books.sent, ElementsAre(1));
}

TEST(Resources, CountThatMuchOfADayLacksIsUnknownNotLow) {
  std::vector<LogRow> rows = {Ran(1, At(0, 1), 20), Ran(2, At(0, 1), 1), Ran(3, At(1, 1), 20),
                              Ran(4, At(1, 1), 0)};
  rows[1].memory_mib = rows[3].memory_mib = kUnknown;
  Books books;
  books.Run(rows, {});
  EXPECT_FALSE(Knows(books.days[0], Resource::kMemory));
  EXPECT_THAT(HourlyOf(books.days[0], Resource::kMemory), IsEmpty());
  EXPECT_EQ(books.days[0].partitions(1).memory_mib_seconds(), 0);
  EXPECT_EQ(SecondsOf(books.days[1], Resource::kMemory), 20 * kHour * 1024);
}

TEST(Resources, LogThatCannotRecordGpusHasNoneOnIdleDaysEither) {
  Books books;
  books.config.cluster.capacity_timeline = {{Date(2020, 1, 1), {{"a100", 8}}}};
  books.ingest.gpus_unknown = true;
  books.Run({CpuRun(1, At(0, 1), 1), CpuRun(2, At(2, 1), 1)}, {});
  EXPECT_TRUE(books.days[0].gpus_unknown() && books.days[1].gpus_unknown());
  EXPECT_EQ(books.snapshot.resources(0).resource(), v1::RESOURCE_CPU);
  EXPECT_THAT(books.heard.warnings, IsEmpty());
}

TEST(Resources, OnlyAClusterWithGpusHearsOfADumpWithoutGpuJobs) {
  Books books;
  books.Run({CpuRun(1, At(0, 1), 1)}, {});
  EXPECT_THAT(books.heard.warnings, IsEmpty());
  EXPECT_EQ(books.snapshot.resources_size(), 2);
  books.config.cluster.capacity_timeline = {{Date(2020, 1, 1), {{"a100", 8}}}};
  books.Run();
  EXPECT_THAT(books.heard.warnings, ElementsAre(HasSubstr("no GPU jobs")));
}

TEST(Resources, SreportRowOfOneResourceLeavesAnothersInPlace) {
  Books books;
  books.ingest.sreport_resource = v1::RESOURCE_CPU;
  books.ingest.sreport_allocated = {{0, kHour}};
  books.Run({Ran(1, At(0, 1), 1)}, {});
  EXPECT_THAT(books.heard.warnings, ElementsAre(HasSubstr("CPU-hours are more than 1% above")));
  books.ingest.sreport_resource = v1::RESOURCE_GPU;
  books.Run();
  EXPECT_EQ(books.days[0].sreport_size(), 2);
  EXPECT_EQ(books.snapshot.resources(0).sreport_difference_seconds(), 0);
  EXPECT_EQ(books.snapshot.resources(1).sreport_difference_seconds(), kHour);
}

TEST(Resources, SuspendedRunGivesUpCoresInEveryHourButKeepsItsMemory) {
  LogRow row = Ran(1, At(0, 0), 4);
  row.suspended_seconds = 3 * kHour;
  Books books;
  books.Run({row}, {});
  EXPECT_EQ(books.days[0].hourly_cpu_seconds(3), kHour / 2);
  EXPECT_EQ(books.days[0].hourly_memory_mib_seconds(3), 1024 * kHour);
}

TEST(Resources, CpuTimeCountsOnTheDayThatItsRunEnded) {
  std::vector<LogRow> rows = {Ran(1, At(0, 20), 10), Ran(2, At(1, 1), 5), Ran(3, At(0, 23), 1)};
  rows[0].used_cpu_seconds = 4 * kHour;
  Books books;
  books.Run(rows, {.since = 0});
  EXPECT_EQ(books.days[0].cpu_time().ended_seconds(), 2 * kHour);
  EXPECT_EQ(books.days[0].cpu_time().allocated_seconds(), 0);
  EXPECT_EQ(books.days[1].cpu_time().used_seconds(), 4 * kHour);
  EXPECT_EQ(books.days[1].cpu_time().allocated_seconds(), 20 * kHour);
  EXPECT_EQ(books.days[1].cpu_time().ended_seconds(), 30 * kHour);
}

// A run that lasts from day 4 into day 5.
std::vector<LogRow> Crossing(int64_t used_cpu_seconds) {
  LogRow run = Ran(1, At(4, 20), 10);
  run.used_cpu_seconds = used_cpu_seconds;
  return {run};
}

TEST(Resources, DumpThatEndsBeforeARunDoesNotGiveItsCpuTime) {
  const std::vector<LogRow> first = OneJobADay(0, 5) + Crossing(4 * kHour);
  for (const int64_t later : {int64_t{kUnknown}, 12 * kHour}) {
    const std::vector<LogRow> second = OneJobADay(5, 10) + Crossing(later);
    Books oldest_first, newest_first, without_dates, joined;
    oldest_first.Run(first, {.since = 0, .until = 5});
    oldest_first.Run(second, {.since = 5, .until = 10});
    newest_first.Run(second, {.since = 5, .until = 10});
    newest_first.Run(first, {.since = 0, .until = 5});
    without_dates.Run(second, {.since = 5, .until = 10});
    without_dates.Run(first, {});
    joined.Run(first + second, {.since = 0, .until = 10});
    for (Books* books : {&oldest_first, &newest_first, &without_dates, &joined}) {
      const v1::CpuTime& time = books->days[5].cpu_time();
      EXPECT_EQ(time.used_seconds(), later == kUnknown ? 0 : later);
      EXPECT_EQ(time.allocated_seconds(), later == kUnknown ? 0 : 20 * kHour);
    }
  }
}

}  // namespace
}  // namespace daybook::aggregate
