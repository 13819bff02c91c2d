#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/base/files.h"
#include "services/ingest/stream/job_stream.h"

namespace daybook::ingest {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// 2025-06-02, in UTC.
std::string HourOfTheDay(int hour) { return absl::StrCat(1748822400 + hour * 3600); }

// Streams a dump folder, and keeps what was sent as text.
class DumpResources : public testing::Test, public RecordingReporter {
 protected:
  void Save(const char* name, absl::string_view text) {
    ASSERT_TRUE(WriteFile(folder_.path() / name, text).ok());
  }

  void AddRun(absl::string_view tres, absl::string_view nodes = "") {
    absl::StrAppend(&sacct_, ++runs_, "|ana|kelp|COMPLETED|", HourOfTheDay(1), "|", HourOfTheDay(1),
                    "|", HourOfTheDay(2), "|cpu=1,", tres, "|", nodes, "|00:30:00\n");
  }

  absl::Status Stream(const std::string& cluster = "") {
    Save("sacct.txt", sacct_);
    jobs_.Clear();
    tree_.Clear();
    hours_.clear();
    warnings.clear();
    v1::ReadJobsRequest request;
    request.set_want_inventory(true);
    request.set_cluster(cluster);
    const auto keep = [this](const v1::ReadJobsResponse& message) {
      jobs_.MergeFrom(message.jobs());
      tree_.MergeFrom(message.account_tree());
      if (message.has_inventory()) inventory_ = message.inventory();
      if (message.has_sreport() || message.has_sreport_every_day()) {
        const v1::SreportDay& day =
            message.has_sreport() ? message.sreport() : message.sreport_every_day();
        const ResourceTerms& terms = kResourceTerms[static_cast<Resource>(day.resource())];
        const auto unit = static_cast<double>(terms.seconds_per_hour);
        std::string& text = hours_.emplace_back(terms.tres);
        for (const int64_t seconds : {day.allocated(), day.down(), day.idle(), day.reported()}) {
          absl::StrAppend(&text, " ", static_cast<double>(seconds) / unit);
        }
      }
      return absl::OkStatus();
    };
    const auto source = DumpSource(config_, {.path = folder_.path()});
    return StreamJobs(request, config_, "secret", **source, keep, *this);
  }

  std::vector<std::string> CardsOfRuns() const {
    std::vector<std::string> runs;
    for (const uint32_t shape : jobs_.shape()) {
      std::string& text = runs.emplace_back();
      for (const v1::CardShare& share : jobs_.new_gpu_mixes(jobs_.gpu_mix(shape)).cards()) {
        absl::StrAppend(&text, share.model(), "=", share.cards());
      }
    }
    return runs;
  }

  TemporaryFolder folder_ = *TemporaryFolder::Make();
  Config config_;
  int runs_ = 0;
  std::string sacct_ = "JobID|User|Account|State|Submit|Start|End|AllocTRES|NodeList|TotalCPU\n";
  v1::JobBatch jobs_;
  v1::AccountTree tree_;
  v1::Inventory inventory_;
  std::vector<std::string> hours_;
};

TEST_F(DumpResources, MemoryBillingAndCpuTimeAreSent) {
  AddRun("mem=2G,billing=5");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(jobs_.memory_mib(), ElementsAre(2048));
  EXPECT_THAT(jobs_.billing(), ElementsAre(5));
  EXPECT_THAT(jobs_.used_cpu_seconds(), ElementsAre(1800));
}

TEST_F(DumpResources, PartsOfACardAreCountedByTheRunsOwnNodes) {
  Save("sinfo.txt",
       "a|gpu:a100:4(S:0),shard:a100:16(S:0)|idle|1|1\nb|gpu:a40:1,gpu:t4:2,shard:t4:4|idle|1|1\n"
       "c|gpu:2,mps:200|idle|1|1\nm|gpu:h100_1g.10gb:14|idle|1|1\n");
  AddRun("gres/shard=2", "a");
  AddRun("gres/shard=2", "b");
  AddRun("gres/mps=25");
  AddRun("gres/gpu=7", "m");
  AddRun("gres/gpu:7g.80gb=2,gres/gpu=2");
  AddRun("gres/gpu=4,gres/shard=16", "a");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(CardsOfRuns(), ElementsAre("a100=0.5", "t4=1", "=0.25", "h100=1", "=2", ""));
  EXPECT_EQ(inventory_.gpus_total(), 11);
  EXPECT_THAT(warnings, IsEmpty());

  AddRun("gres/shard=2", "retired");
  EXPECT_THAT(std::string(Stream().message()), HasSubstr("set shards_per_gpu"));
  config_.cluster.shards_per_gpu = 8;
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_EQ(CardsOfRuns().back(), "=0.25");
}

TEST_F(DumpResources, WholeCardThatIsDownIsNotAveragedWithSlices) {
  Save("sreport.txt",
       "2025-06-02|oak|gres/gpu|25200|86400|0|579600|0|691200\n"
       "2025-06-02|oak|gres/gpu:1g.10gb|25200|0|0|579600|0|604800\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(hours_, ElementsAre("gres/gpu 7 24 23 48"));
}

TEST_F(DumpResources, SleepIsAvailableAndMaintenanceIsDownOnce) {
  const auto span = [](const char* head, int from, int to, const char* tail) {
    return absl::StrCat(head, "|", HourOfTheDay(from), "|", HourOfTheDay(to), "|", tail, "\n");
  };
  Save("sinfo.txt", "g[1-2]|gpu:1|idle|10|1024\n");
  // g1 sleeps from the day before to 06:00, into maintenance from 04:00 to 10:00. g2 is down and
  // off for an hour. As happens when saved lists are joined, one row comes twice.
  const std::string sleep = span("oak|g1", -5, 6, "IDLE~|cpu=10,gres/gpu=1,mem=1G");
  Save("events.txt", sleep + sleep + span("oak|g2", 1, 2, "DOWN~|cpu=10,gres/gpu=1,mem=1G"));
  Save("reservations.txt", span("oak|g1", 4, 10, "MAINT,SPEC_NODES|cpu=10") +
                               span("oak|g1", 8, 10, "MAINT,IGNORE_JOBS|cpu=10") +
                               span("oak|g2", 12, 20, "SPEC_NODES|cpu=10") +
                               span("elm|g2", 12, 20, "MAINT|cpu=10"));
  Save("sreport.txt",
       "2025-06-02|oak|gres/gpu|0|3600|21600|147600|0|172800\n"
       "2025-06-02|oak|cpu|0|36000|360000|1000000|332000|1728000\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(hours_, ElementsAre("gres/gpu 0 7 41 48", "cpu 0 70 410 480"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DumpResources, SreportInMinutesOrWithoutItsMaintenanceIsNotBelieved) {
  for (const auto& [text, cause] :
       {std::pair{"2025-06-02|oak|gres/gpu|600|0|0|22440|0|23040\n", "in minutes"},
        {"oak|gres/gpu|600|0|0|22440|0|23040\n", "in minutes"},
        {"2025-06-02|oak|cpu|256|0|0|416|96|768\n", "in minutes or hours"},
        {"2025-06-02|oak|gres/gpu|322376|0|0|1016824|0|1382400\n", "do not add up"}}) {
    Save("sreport.txt", text);
    ASSERT_EQ(Stream(), absl::OkStatus());
    EXPECT_THAT(hours_, IsEmpty()) << text;
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(cause)));
  }
  // The minutes of 120 GPUs are the seconds of two.
  config_.cluster.capacity_timeline = {{Date(2020, 1, 1), {{"a100", 120}}}};
  Save("sreport.txt", "2025-06-02|oak|gres/gpu|600|0|0|172200|0|172800\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(hours_, IsEmpty());
  // Hardware that came at noon.
  Save("sreport.txt", "2025-06-02|oak|gres/gpu|0|0|0|9201600|0|9201600\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(hours_, ElementsAre("gres/gpu 0 0 2556 2556"));
}

TEST_F(DumpResources, TwoClustersAreNeverAddedUp) {
  Save("sreport.txt",
       "2025-06-02|oak|cpu|0|0|0|86400|0|86400\n2025-06-02|elm|cpu|0|0|0|172800|0|172800\n");
  Save("accounts.txt", "oak|root|\noak|kelp|root\nelm|root|\nelm|fern|root\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_THAT(hours_, IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("--cluster"), HasSubstr("--cluster")));
  ASSERT_EQ(Stream("Elm"), absl::OkStatus());
  EXPECT_THAT(hours_, ElementsAre("cpu 0 0 48 48"));
  EXPECT_EQ(tree_.parents().size(), 1);
  EXPECT_EQ(tree_.parents().at("fern"), "root");
}

TEST_F(DumpResources, PersonalAccountWithoutAJobStaysInIngest) {
  AddRun("mem=1G");
  Save("accounts.txt", "oak|root|\noak|banana|root\noak|pi-ana|root\noak|ana|pi-ana\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_EQ(tree_.parents().size(), 1);
  absl::StrAppend(&sacct_, "9|ana|ana|PENDING|", HourOfTheDay(1), "|Unknown|Unknown|||\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_EQ(tree_.parents().size(), 3);
}

TEST_F(DumpResources, OnlyAWholeAccountTreeIsSent) {
  Save("accounts.txt",
       "Our accounts||\r\n||\r\n"
       "Cluster|Account|ParentName\r\noak|root|\r\noak|Bio|root\r\noak|kelp|Bio\r\noak|kelp|\r\n");
  ASSERT_EQ(Stream(), absl::OkStatus());
  EXPECT_EQ(tree_.parents().size(), 2);
  EXPECT_EQ(tree_.parents().at("kelp"), "bio");
  EXPECT_THAT(warnings, IsEmpty());
  for (const char* text :
       {"", "|root|oak\nroot|kelp|oak\n", "oak|kelp|bio\noak|kelp|\n",
        "oak|root|\noak|a|b\noak|b|a\n", "oak|root||\noak|kelp|root|\noak|kelp||ana\n"}) {
    Save("accounts.txt", text);
    warnings.clear();
    ASSERT_EQ(Stream(), absl::OkStatus());
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("no account tree"))) << text;
    EXPECT_EQ(tree_.parents().size(), 0) << text;
  }
}

}  // namespace
}  // namespace daybook::ingest
