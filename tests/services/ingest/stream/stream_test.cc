#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/base/files.h"
#include "common/crypto/digest.h"
#include "services/ingest/stream/job_stream.h"

namespace daybook::ingest {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kSecret[] = "secret";

// Streams a dump folder.
class JobStream : public testing::Test, public RecordingReporter {
 protected:
  void Write(const char* name, absl::string_view text) {
    ASSERT_TRUE(WriteFile(folder_.path() / name, text).ok());
  }

  void AddJob(absl::string_view user, absl::string_view gpus = "gres/gpu=2",
              absl::string_view nodes = "", int64_t start = 1748869200) {
    absl::StrAppend(&sacct_, "1|", user, "|kelp|COMPLETED|", start, "|", start, "|", start + 60,
                    "|cpu=1,", gpus, "|", nodes, "\n");
  }

  void Stream() {
    Write("sacct.txt", sacct_);
    v1::ReadJobsRequest request;
    request.set_want_inventory(true);
    const auto keep = [this](const v1::ReadJobsResponse& message) {
      if (message.has_jobs()) jobs_.MergeFrom(message.jobs());
      if (message.has_inventory()) inventory_ = message.inventory();
      if (message.has_sreport() || message.has_sreport_every_day()) {
        const v1::SreportDay& day =
            message.has_sreport() ? message.sreport() : message.sreport_every_day();
        usage_.push_back(absl::StrCat(
            message.has_sreport() ? FormatDate(DateOfNumber(day.date())) : "always", " ",
            day.allocated(), " ", day.down(), " ", day.idle(), " ", day.reported()));
      }
      wire_ += message.SerializeAsString();
      return absl::OkStatus();
    };
    const auto source = DumpSource(config_, {.path = folder_.path()});
    ASSERT_EQ(StreamJobs(request, config_, kSecret, **source, keep, *this), absl::OkStatus());
  }

  std::vector<std::string> UsageOf(absl::string_view sreport) {
    usage_.clear();
    warnings.clear();
    Write("sreport.txt", sreport);
    Stream();
    return usage_;
  }

  std::vector<std::string> Models() const {
    std::vector<std::string> models;
    for (const uint32_t shape : jobs_.shape()) {
      const v1::GpuMix& mix = jobs_.new_gpu_mixes(jobs_.gpu_mix(shape));
      models.push_back(mix.typed().empty()
                           ? "?"
                           : absl::StrCat(mix.typed(0).model(), "=", mix.typed(0).count()));
    }
    return models;
  }

  TemporaryFolder folder_ = *TemporaryFolder::Make();
  Config config_;
  std::string sacct_ = "JobID|User|Account|State|Submit|Start|End|AllocTRES|NodeList\n";
  v1::JobBatch jobs_;
  v1::Inventory inventory_;
  std::vector<std::string> usage_;
  std::string wire_;
};

TEST_F(JobStream, EachPersonIsHashedOnceAndNoNameIsSent) {
  for (int i = 0; i < 9000; ++i) AddJob(absl::StrCat(i % 2 == 0 ? "Person" : "person", i / 1000));
  Stream();
  ASSERT_EQ(jobs_.member_size(), 9000);
  EXPECT_EQ(jobs_.new_people_size(), 10);
  for (int i = 0; i < 9000; i += 333) {
    EXPECT_EQ(jobs_.new_people(jobs_.person(jobs_.member(i))),
              KeyedHash(kSecret, absl::StrCat("person", i / 1000)));
  }
  EXPECT_EQ(wire_.find("erson"), std::string::npos);
  EXPECT_TRUE(jobs_.eligible().empty());
  EXPECT_EQ(jobs_.cpus_size(), 1);
}

TEST_F(JobStream, IdsAndElapsedTimesAreSentInFullOnlyWhereTheyMustBe) {
  const std::string head = "JobID|User|Account|State|Submit|Start|End|ElapsedRaw|AllocTRES\n";
  const std::string run = "|ana|kelp|COMPLETED|1748869200|1748869200|1748869800|";
  sacct_ = head + "7" + run + "600|cpu=1\n";
  Stream();
  EXPECT_THAT(jobs_.short_id(), ElementsAre(7));
  EXPECT_TRUE(jobs_.elapsed_is_span() && jobs_.elapsed_seconds().empty() && jobs_.id().empty());

  jobs_.Clear();
  sacct_ += "4294967296" + run + "200|cpu=1\n";
  Stream();
  EXPECT_THAT(jobs_.id(), ElementsAre(7, 4294967296));
  EXPECT_THAT(jobs_.elapsed_seconds(), ElementsAre(600, 200));
  EXPECT_TRUE(!jobs_.elapsed_is_span() && jobs_.short_id().empty());
}

TEST_F(JobStream, RowsKeepTheirShapesWhenThereAreTooManyToRemember) {
  constexpr int kShapes = 60'000;
  for (int i = 0; i < 2 * kShapes; ++i) AddJob("ana", absl::StrCat("billing=", i % kShapes));
  Stream();
  EXPECT_GT(jobs_.billing_size(), kShapes);
  std::vector<int> billing, expected;
  for (const uint32_t shape : jobs_.shape()) billing.push_back(jobs_.billing(shape));
  for (int i = 0; i < 2 * kShapes; ++i) expected.push_back(i % kShapes);
  EXPECT_TRUE(billing == expected);
}

TEST_F(JobStream, RowWithoutAUserCannotMakeAGroupLargeEnoughToName) {
  AddJob("ana");
  AddJob("");
  Stream();
  EXPECT_THAT(jobs_.account(), ElementsAre(1, 0));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no user in 1 row")));
}

TEST_F(JobStream, NodesGiveTheModelOnlyWhenItIsCertain) {
  Write("sinfo.txt",
        "a[1-2]|gpu:A100:4(S:0-1)|idle|32|1\nh1|gpu:h100:8|idle|32|1\nu1|gpu:4|idle|32|1\n"
        "m1|gpu:a100:1,gpu:h100:1|idle|32|1\nc1|(null)|idle|32|1\n");
  config_.cluster.capacity_timeline = {{Date(2020, 1, 1), {{"a100", 8}}},
                                       {Date(2025, 1, 1), {{"a100", 8}, {"h100", 8}}}};
  for (const char* nodes : {"a[1-2]", "h1,c1", "a1,h1", "u1", "m1", "a[1-3]", "c1"}) {
    AddJob("ana", "gres/gpu=2", nodes);
  }
  AddJob("ana", "gres/gpu:a40=2", "a1");
  AddJob("ana", "gres/gpu=2", "h1", 1730000000);
  Stream();
  EXPECT_THAT(Models(), ElementsAre("a100=2", "h100=2", "?", "?", "?", "?", "?", "a40=2", "?"));
}

TEST_F(JobStream, NodeInTwoPartitionsCountsOnce) {
  for (const char* sinfo : {"g1|general*|mixed|32|1|gpu:a100:4\ng1|short|mixed|32|1|gpu:a100:4\ng2|"
                            "short|drained*|16|1|gpu:2\n",
                            "STATE|CPUS|GRES|NODELIST\nmix|32|gpu:a100:4|g1\ndrng|16|gpu:2|g2\n"}) {
    Write("sinfo.txt", sinfo);
    Stream();
    EXPECT_THAT((std::vector<int64_t>{inventory_.nodes_total(), inventory_.nodes_online(),
                                      inventory_.gpus_total(), inventory_.gpus_online(),
                                      inventory_.cpus_total()}),
                ElementsAre(2, 1, 6, 4, 48));
    EXPECT_EQ(inventory_.gpus_by_model(1).model(), "unspecified");
  }
}

TEST_F(JobStream, UnreadableSinfoGivesNoInventoryRatherThanAShortOne) {
  Write("sinfo.txt", "g1|gpu:4|idle|32|1\ng2|gpu:4|idle\n");
  Stream();
  EXPECT_EQ(inventory_.nodes_total(), 0);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("sinfo.txt:2")));
}

TEST_F(JobStream, SreportCountsPlannedDownTimeButNoTypedOrRepeatedRow) {
  EXPECT_THAT(UsageOf("oak|gres/gpu|1|2|4|8|16|31\n"), ElementsAre("always 1 6 24 31"));
  EXPECT_THAT(
      UsageOf("2025-06-02|oak|gres/gpu|1|2|4|8|16|31\r\n2025-06-02|oak|gres/gpu:a40|1|0|0|0|0|1\n"
              "2025-06-02|oak|gres/gpu|1|2|4|8|16|31|\n\n"),
      ElementsAre("2025-06-02 1 6 24 31"));
  EXPECT_THAT(UsageOf("-----\nCluster Utilization 2025-06-03T00:00:00 - 2025-06-03T23:59:59\n"
                      "Usage reported in TRES Seconds\n-----\n"
                      "Cluster|TRES Name|Allocated|Down|Planned|Idle|PLND Down|Reported\n"
                      "oak|gres/gpu|1|2|4|8|16|31\n"),
              ElementsAre("2025-06-03 1 18 12 31"));
}

TEST_F(JobStream, SreportThatWouldMisleadIsLeftOutWithItsCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"Usage reported in TRES Minutes\noak|gres/gpu|1|2|4|8|16|31\n", "-t Seconds"},
      {"Cluster Utilization 2025-06-03T00:00:00 - 2025-06-04T23:59:59\n", "a day at a time"},
      {"oak|gres/gpu|1|2|4|8|16|31\noak|gres/gpu|2|2|4|8|16|32\n", "sreport.txt:2: several rows"},
      {"oak|1|2|4|8|16|31\n", "-T ALL"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(UsageOf(text), ElementsAre());
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace daybook::ingest
