#include <absl/time/time.h>

#include "tests/workload/read.h"

namespace daybook {
namespace {

// A record written `after` seconds past kMonday, five hours west of Greenwich.
std::string Pbs(int64_t after, absl::string_view rest) {
  return absl::StrCat(absl::FormatTime("%m/%d/%Y %H:%M:%S;", absl::FromUnixSeconds(kMonday + after),
                                       absl::FixedTimeZone(-5 * 3600)),
                      rest, "\n");
}

std::string PbsTimes(int64_t start, std::optional<int64_t> end = std::nullopt) {
  return absl::StrCat("user=alice ctime=", kMonday, " start=", kMonday + start,
                      end ? absl::StrCat(" end=", kMonday + *end) : "");
}

std::string Moab(int64_t after, absl::string_view rest) {
  return absl::StrCat("09:00:00 ", kMonday + after, ":1 ", rest, "\n");
}

TEST(Pbs, JobDeletedInTheQueueCountsAtTheOffsetThatTheLogShows) {
  const ReadRows read(Pbs(0, "Q;1.s;queue=batch") + Pbs(30, "D;1.s;requestor=root@host") +
                      Pbs(99, "E;2.s;Exit_status=0 " + PbsTimes(9, 99)));
  ASSERT_EQ(read.rows.size(), 2) << read.error;
  const Job& deleted = read.rows[1];
  EXPECT_EQ(deleted.state, JobState::kCancelled);
  EXPECT_EQ(deleted.submit, kMonday);
  EXPECT_EQ(deleted.start, kNoTime);
  EXPECT_EQ(deleted.end, kMonday + 30);
  EXPECT_EQ(deleted.user, 0);
}

TEST(Pbs, DeletingARunningJobMakesOneCancelledRun) {
  const ReadRows read(Pbs(0, "Q;1.s;queue=route") + Pbs(0, "Q;1.s;queue=batch") +
                      Pbs(9, "S;1.s;" + PbsTimes(9)) + Pbs(50, "D;1.s;") +
                      Pbs(52, "E;1.s;Exit_status=271 " + PbsTimes(9, 52)) + Pbs(53, "D;1.s;"));
  ASSERT_EQ(read.rows.size(), 1);
  EXPECT_EQ(read.rows[0].state, JobState::kCancelled);
  EXPECT_EQ(read.names.partitions[read.rows[0].partition], "batch");
  EXPECT_TRUE(read.reporter.warnings.empty());
}

TEST(Pbs, RerunChargesBothRuns) {
  const ReadRows read(Pbs(10, "S;1.s;" + PbsTimes(10)) + Pbs(40, "R;1.s;") +
                      Pbs(60, "S;1.s;" + PbsTimes(60)) +
                      Pbs(99, "E;1.s;Exit_status=0 " + PbsTimes(60, 99)));
  ASSERT_EQ(read.rows.size(), 2);
  EXPECT_EQ(read.rows[0].end - read.rows[0].start, 30);
  EXPECT_EQ(read.rows[0].state, JobState::kRequeued);
  EXPECT_EQ(read.rows[1].submit, read.rows[0].end);
}

TEST(Pbs, FilesJoinedOutOfOrderLeaveNoPhantomJob) {
  const ReadRows read(Pbs(99, "E;1.s;Exit_status=0 " + PbsTimes(9, 99)) + Pbs(0, "Q;1.s;queue=a") +
                      Pbs(9, "S;1.s;" + PbsTimes(9)));
  EXPECT_EQ(read.rows.size(), 1);
}

TEST(Pbs, ArrayCountsItsTasksAndNotItself) {
  const ReadRows read(Pbs(0, "Q;1[].s;queue=a") + Pbs(9, "E;1[1].s;" + PbsTimes(1, 9)) +
                      Pbs(9, "E;1[2].s;" + PbsTimes(1, 9)) + Pbs(9, "E;1[].s;" + PbsTimes(1, 9)) +
                      Pbs(9, "a;1[2].s;Priority=1") + Pbs(9, "L;license;floating license hour:0"));
  ASSERT_EQ(read.rows.size(), 2);
  EXPECT_NE(read.rows[0].id, read.rows[1].id);
  EXPECT_EQ(read.summary.records, 6);
}

TEST(Pbs, ValuesMayHoldEqualsColonsSemicolonsAndQuotes) {
  const ReadRows read(Pbs(9, "E;1.s;account=\"a; b user=x\" " + PbsTimes(1, 9) +
                                 " etime=0 Resource_List.nodes=2:ppn=8:gpus=2+n9:ppn=4"
                                 " Resource_List.ncpus=1 Resource_List.mem=2GB"
                                 " Resource_List.walltime=100:00:00 Exit_status=-11"
                                 " resources_used.walltime=100:00:07"
                                 " exec_host=n-1/0-7+n-2/0-3,6,8-10+n9/0*4"));
  ASSERT_EQ(read.rows.size(), 1) << read.error;
  const Job& job = read.rows[0];
  EXPECT_EQ(read.names.users[job.user], "alice");
  EXPECT_EQ(job.nodes, 3);
  EXPECT_EQ(job.cpus, 20);
  EXPECT_EQ(job.listed_cpus, 20);
  EXPECT_EQ(read.names.gpu_mixes[job.gpu_mix].total, 4);
  EXPECT_EQ(job.requested_memory_mib, 2048);
  EXPECT_EQ(job.time_limit_seconds, 360'000);
  EXPECT_EQ(job.eligible, kNoTime);
  EXPECT_EQ(job.state, JobState::kTimeout);
}

TEST(Pbs, JobsStillWaitingOrRunningAreKept) {
  const ReadRows read(Pbs(0, "Q;1.s;queue=a") + Pbs(9, "S;2.s;" + PbsTimes(9)));
  ASSERT_EQ(read.rows.size(), 2);
  EXPECT_EQ(read.rows[0].state, JobState::kPending);
  EXPECT_EQ(read.rows[1].state, JobState::kRunning);
  EXPECT_EQ(read.rows[1].end, kNoTime);
}

TEST(Moab, PreemptedJobHasTwoRunsAndOtherObjectsNone) {
  const auto body = [](int64_t start) {
    return absl::StrCat(" UNAME=alice SUBMITTIME=", kMonday, " STARTTIME=", kMonday + start);
  };
  const ReadRows read(Moab(1, "rsv r.1 RSVSTART x") + Moab(10, "job 1 JOBSTART" + body(10)) +
                      Moab(40, "job 1 JOBPREEMPT" + body(10)) +
                      Moab(60, "job 1 JOBSTART" + body(60)) + Moab(99, "job 1 JOBEND" + body(60)) +
                      Moab(99, "job 1 JOBCANCEL" + body(60)));
  ASSERT_EQ(read.rows.size(), 2) << read.error;
  EXPECT_EQ(read.rows[0].end, kMonday + 40);
  EXPECT_EQ(read.rows[1].submit, kMonday + 40);
  EXPECT_EQ(read.rows[1].end, kMonday + 99);
  EXPECT_EQ(read.rows[1].nodes, kUnknown);
}

TEST(Moab, SecondEndWithAnotherStartIsNotARepeatedRow) {
  const auto end = [](int64_t start) {
    return Moab(start + 5,
                absl::StrCat("job 1 JOBEND SUBMITTIME=", kMonday, " STARTTIME=", kMonday + start));
  };
  const ReadRows read(end(10) + end(50) + end(50));
  ASSERT_EQ(read.rows.size(), 3);
  EXPECT_NE(read.rows[0].submit, read.rows[1].submit);
  EXPECT_EQ(read.rows[1].submit, read.rows[2].submit);
}

TEST(Moab, CancelWithOnlyAMessageEndsAWaitingJob) {
  const ReadRows read(Moab(0, "job 1 JOBSUBMIT UNAME=alice REQUESTEDNC=2") +
                      Moab(7, "job 1 JOBCANCEL job was rejected"));
  ASSERT_EQ(read.rows.size(), 1);
  EXPECT_EQ(read.rows[0].state, JobState::kCancelled);
  EXPECT_EQ(read.rows[0].requested_nodes, 2);
}

}  // namespace
}  // namespace daybook
