#include "tests/workload/read.h"

namespace daybook {
namespace {

using testing::HasSubstr;
using testing::Not;

// A line from its first five fields and its status.
std::string SwfLine(absl::string_view first_five, int status = 1) {
  return absl::StrCat(first_five, " -1 -1 -1 -1 -1 ", status, " 1 1 -1 -1 -1 -1 -1\n");
}

TEST(Swf, WithoutAHeaderHasNoDatesAndCannotGiveDays) {
  const std::string log = "   " + SwfLine("1 0 5.4 0 2");
  const ReadRows read(log);
  ASSERT_EQ(read.rows.size(), 1);
  EXPECT_FALSE(read.summary.has_dates);
  EXPECT_EQ(read.rows[0].start, 5);
  EXPECT_EQ(read.rows[0].end, 5);
  const ReadRows refused(log, {.need_users_and_dates = true});
  EXPECT_THAT(refused.error, HasSubstr("no dates"));
  EXPECT_TRUE(refused.rows.empty());
}

TEST(Swf, JoinedFilesKeepTheirOwnStartsAndRepeatedNumbers) {
  const ReadRows read("; UnixStartTime: 1000000000\n" + SwfLine("1 10 0 5 1") +
                      "; UnixStartTime: 1100000000\n" + SwfLine("1 10 0 5 1"));
  ASSERT_EQ(read.rows.size(), 2);
  EXPECT_EQ(read.rows[1].submit, 1'100'000'010);
  EXPECT_NE(read.rows[0].id, read.rows[1].id);
}

TEST(Swf, PartsCountOnlyWhereNoLineSumsThemUp) {
  const ReadRows read(SwfLine("1 0 10 300 1") + SwfLine("1 0 10 100 1", 2) +
                      SwfLine("1 -1 50 200 1", 3) + SwfLine("2 0 10 100 1", 2) +
                      SwfLine("2 -1 50 200 1", 4));
  ASSERT_EQ(read.rows.size(), 3);
  EXPECT_EQ(read.rows[2].start, 160);
  EXPECT_EQ(read.rows[2].state, JobState::kFailed);
}

TEST(Swf, JobCancelledInTheQueueIsNoRun) {
  const ReadRows read(SwfLine("1 100 50 -1 -1", 5));
  ASSERT_EQ(read.rows.size(), 1);
  EXPECT_EQ(read.rows[0].start, kNoTime);
  EXPECT_EQ(read.rows[0].end, 150);
}

TEST(Swf, NumbersThatNoJobCouldHaveAreRefused) {
  for (const char* bad : {"2 0 nan 1 1", "2 0 1e300 1 1", "2 0 1 1 999999999999", "2 0 1 1"}) {
    EXPECT_THAT(ReadRows(SwfLine("1 0 1 1 1") + SwfLine(bad)).error, HasSubstr("log:2: ")) << bad;
  }
}

TEST(Swf, CommentsAreNotTakenForACsvHeader) {
  const ReadRows read("; id, submit, wait, run, processors\n; submit;wait;run\n" +
                      SwfLine("1 0 1 1 1"));
  EXPECT_EQ(read.summary.format, LogFormat::kSwf) << read.error;
}

TEST(MetaCentrum, SpacesInAListDoNotPartFields) {
  const ReadRows read(
      "7\tu\tq3\t3\tc2 c1 c2\t[a, b]\t0\t1230768000\t1230768010\t1230768110\t99\t271\t4 5\n");
  ASSERT_EQ(read.rows.size(), 1) << read.error;
  const Job& job = read.rows[0];
  EXPECT_EQ(job.listed_cpus, 2);
  EXPECT_EQ(job.clusters_used, 2);
  EXPECT_EQ(read.names.clusters[job.cluster], "c2");
  EXPECT_EQ(job.state, JobState::kFailed);
  EXPECT_EQ(job.elapsed_seconds, 99);
}

TEST(Csv, TasksThatShareAnIdStayApart) {
  const std::string row = "9,1748872800,1748872810,1748872900\n";
  const ReadRows read("job_id,submit_time,start_time,end_time\n" + row + row + row);
  ASSERT_EQ(read.rows.size(), 3);
  EXPECT_EQ(read.rows[0].id, 9);
  EXPECT_NE(read.rows[1].id, 9);
  EXPECT_NE(read.rows[1].id, read.rows[2].id);
}

TEST(Csv, TimesWithAZoneBeatPlainOnes) {
  const ReadRows read(
      "submit_time,submit_time_tz,wait,run\n2025-06-02 07:00:00,2025-06-02 08:00:00-06:00,1,1\n");
  ASSERT_EQ(read.rows.size(), 1) << read.error;
  EXPECT_EQ(read.rows[0].submit, kMonday);
}

TEST(Csv, ThreeDecimalsAreNotThousands) {
  EXPECT_EQ(ReadRows("submit,wait,run\n1748872800,0,12.345\n").rows.at(0).elapsed_seconds, 12);
  EXPECT_EQ(ReadRows("submit;wait;run\n1748872800;0;12,345\n").rows.at(0).elapsed_seconds, 12);
  EXPECT_EQ(ReadRows("submit;wait;run\n1748872800;0;12.345\n").rows.at(0).elapsed_seconds, 12345);
}

TEST(Csv, GroupedDigitsWithAFractionKeepTheirSize) {
  for (const char* number : {"1.234,2", "1,234.2", "1 234.2", "1,234", "1234,2", "1.234e3"}) {
    const ReadRows read(absl::StrCat("submit\twait\trun\n1748872800\t0\t", number, "\n"));
    ASSERT_EQ(read.rows.size(), 1) << read.error;
    EXPECT_EQ(read.rows[0].elapsed_seconds, 1234) << number;
  }
}

TEST(Detection, ThirteenTabbedColumnsWithOtherNamesAreNotMetaCentrums) {
  const ReadRows read(
      "id\tuser\tqueue\tcpus\tnodes\tstate\tmem\tsubmit\tstart\tend\trun\tlimit\tname\n"
      "7\tu\tq\t3\t1\tCOMPLETED\t0\t1230768000\t1230768010\t1230768110\t100\t600\tx\n");
  EXPECT_EQ(read.summary.format, LogFormat::kCsv);
}

TEST(Csv, MapOverridesNamesAndGivesUnits) {
  const ReadRows read("in,delay,walltime,cores\n1748872800,1.5,2,8\n",
                      {.columns = "submit=in,wait=delay:min,run=walltime:h"});
  ASSERT_EQ(read.rows.size(), 1) << read.error;
  EXPECT_EQ(read.rows[0].start, kMonday + 90);
  EXPECT_EQ(read.rows[0].end, kMonday + 90 + 7200);
  EXPECT_EQ(read.rows[0].time_limit_seconds, kUnknown);
  EXPECT_EQ(read.rows[0].cpus, 8);
}

TEST(Csv, FileWithoutAHeaderKeepsItsFirstRow) {
  for (const char* columns : {"user,submit,wait,run", "user=1,submit=2,wait=3,run=4"}) {
    const ReadRows read("alice,1748872800,1,2\nbob,1748872800,3,4\n", {.columns = columns});
    EXPECT_EQ(read.rows.size(), 2) << read.error;
    EXPECT_THAT(read.summary.columns, Not(HasSubstr("alice")));
    EXPECT_TRUE(read.summary.unread.empty());
  }
}

TEST(Csv, SecondsFromTheBeginningAreNeverTakenForDates) {
  const std::string log = "submit,wait,run\n0,1,2\n45000,1,2\n";
  EXPECT_THAT(ReadRows(log).error, HasSubstr("relative"));
  const ReadRows read(log, {.columns = "submit=submit:relative"});
  EXPECT_FALSE(read.summary.has_dates);
  EXPECT_EQ(read.rows.at(1).submit, 45000);
}

TEST(Csv, DurationDecidesARepeatedHour) {
  const ReadRows read(
      "submit_time,start_time,end_time,run_time\n"
      "2025-11-02 00:00:00,2025-11-02 01:50:00,2025-11-02 01:10:00,1200\n"
      "2025-11-02 00:00:00,2025-11-02 01:50:00,2025-11-02 02:10:00,1200\n",
      {.calendar = *Calendar::ForZone("America/Chicago")});
  ASSERT_EQ(read.rows.size(), 2);
  for (const Job& job : read.rows) EXPECT_EQ(job.end - job.start, 1200);
}

TEST(Csv, NanosecondsAreRefusedWithTheRemedy) {
  const std::string log = "submit,wait,run,wallclock_req\n1748872800,1,2,3600000000000\n";
  EXPECT_THAT(ReadRows(log).error, HasSubstr("limit=COLUMN:ns"));
  EXPECT_EQ(ReadRows(log, {.columns = "limit=wallclock_req:ns"}).rows.at(0).time_limit_seconds,
            3600);
}

TEST(Csv, MissingTimesAndMisspeltColumnsAreNamed) {
  EXPECT_THAT(ReadRows("submit_time,start_time,cpus\n1,2,3\n").error, HasSubstr("end or run"));
  EXPECT_THAT(ReadRows("a,b,c\n1,2,3\n", {.columns = "submit=a,wait=b,run=d"}).error,
              HasSubstr("no column \"d\""));
}

TEST(Csv, RunThatEndsBeforeItStartsIsStudiedButGivesNoDay) {
  const std::string log = "user,submit,start,end,cpus\nalice,1748872800,1748872900,1748872850,1\n";
  EXPECT_EQ(ReadRows(log).rows.size(), 1);
  EXPECT_THAT(ReadRows(log, {.need_users_and_dates = true}).error, HasSubstr("log:2: "));
}

TEST(Detection, SacctSavedWithCommasIsStillSacct) {
  const ReadRows read(
      "JobID,User,Submit,Start,End,NCPUS\n1,a,1748872800,1748872800,1748872900,1\n"
      "1.batch,,1748872800,1748872800,1748872900,1\n");
  EXPECT_EQ(read.summary.format, LogFormat::kSacct);
  EXPECT_EQ(read.rows.size(), 1);
}

TEST(Detection, TableWithAWaitAndNoStartIsNotSacctsThoughItHasAllocTres) {
  const ReadRows read(
      "job_id,user,submit,queue_wait,run_time,alloc_tres\n1,a,1748872800,5,100,cpu=2\n");
  ASSERT_EQ(read.rows.size(), 1) << read.error;
  EXPECT_EQ(read.summary.format, LogFormat::kCsv);
  EXPECT_EQ(read.rows[0].start, 1748872805);
  EXPECT_EQ(read.rows[0].cpus, 2);
}

TEST(Detection, XdmodColumnsNeedNoHeader) {
  const ReadRows read(
      "5|5|oak|cpu|normal|astro|astro|10|alice|11|1748872800|1748872800|1748872860|1748873460|"
      "00:10:00|0:0|COMPLETED|2|8|8|1G|cpu=8|cpu=8,node=2|01:00:00|n[1-2]|name\n");
  ASSERT_EQ(read.rows.size(), 1) << read.error;
  EXPECT_EQ(read.names.users[read.rows[0].user], "alice");
  EXPECT_EQ(read.rows[0].time_limit_seconds, 3600);
}

}  // namespace
}  // namespace daybook
