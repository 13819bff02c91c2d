#include "tests/services/aggregate/fixture.h"

namespace daybook::aggregate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Faults(Books& books) {
  std::string text;
  const v1::CheckStateResponse found =
      CheckState(books.config, books.state(), At(100, 3), books.ingest);
  for (const v1::Finding& finding : found.findings()) {
    if (finding.level() == v1::Finding::LEVEL_OK) continue;
    absl::StrAppend(&text, finding.subject(), ": ", finding.detail(), "; ", finding.remedy());
  }
  return text;
}

TEST(State, DryRunSendsItsDaysAndStoresNothing) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {.dry_run = true});
  EXPECT_THAT(books.sent, ElementsAre(0));
  EXPECT_FALSE(Exists(books.state()));

  books.Run();
  const std::string before = *ReadFile(books.state() / "aggregate.db");
  books.Run({Ran(2, At(1, 1), 1)}, {.dry_run = true});
  EXPECT_THAT(books.sent, ElementsAre(1));
  EXPECT_EQ(*ReadFile(books.state() / "aggregate.db"), before);
}

TEST(State, CallerThatMissedACommitCatchesUp) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {});
  const v1::UpdateRequest stale = books.request;
  books.Run({Ran(2, At(1, 1), 1)}, {});
  books.request = stale;
  books.Run();
  EXPECT_THAT(books.sent, ElementsAre(1));
}

TEST(State, RestoredBackupSendsEveryDayUnderANewIdentity) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {});
  const std::string id = books.snapshot.state_id();
  books.request.set_revision(books.snapshot.revision() + 1);
  books.Run({Ran(2, At(1, 1), 1)}, {});
  EXPECT_THAT(books.sent, ElementsAre(0, 1));
  EXPECT_NE(books.snapshot.state_id(), id);
}

TEST(State, AdoptedDaysStayUntilASourceCoversThem) {
  Books books(v1::MODE_LIVE);
  books.Run(OneJobADay(0, 30), {.today = 5});
  v1::RestartRequest request;
  for (const int day : {0, 1, 2}) {
    v1::AdoptedTotals& totals = *request.add_days();
    totals.set_date(kDayZero + day);
    totals.set_gpu_seconds(day == 2 ? 2 * kHour : kHour + 17);
  }
  EXPECT_TRUE(Exists(Path(Restart(books.state(), request)->set_aside()) / "aggregate.db"));

  books.Run({.today = 20});
  EXPECT_EQ(books.sent.front(), 3);
  books.Run({.since = 0, .until = 2, .today = 20});
  EXPECT_THAT(books.sent, ElementsAre(0, 1));
  EXPECT_THAT(books.Error({.since = 0, .until = 3, .today = 20}),
              HasSubstr("2025-10-22  GPU-hours 2.00 -> 1.00"));
}

TEST(State, NewSecretIsRefusedThenNeitherDoublesJobsNorMixesHashes) {
  Books books(v1::MODE_LIVE);
  books.config.privacy.resettle_days = 1;
  LogRow requeued = Ran(1, At(3, 5), 1);
  requeued.submit = At(0, 2);
  books.Run({Ran(1, At(0, 1), 1, JobState::kPreempted), requeued, Ran(2, At(0, 1), 80),
             Ran(3, At(0, 1), 1)},
            {.since = 0, .today = 2});
  books.ingest.secret = 2000;
  EXPECT_THAT(books.Error({.today = 4}), HasSubstr("--accept-new-secret"));
  EXPECT_THAT(Faults(books), HasSubstr("user secret: "));

  books.Run({.today = 4, .accept_new_secret = true});
  books.Run({.today = 5});
  EXPECT_EQ(books.Jobs(0, JobState::kCompleted), 3);
  EXPECT_EQ(books.days[3].jobs(), 0);
  for (int day = 0; day < 4; ++day) {
    EXPECT_EQ(books.days[day].secret_fingerprint(), day < 2 ? 1000U : 2000U);
    EXPECT_THAT(books.days[day].usage().person(), ElementsAre(day < 2 ? 1001U : 2001U));
  }
}

TEST(State, ClockSetBackIsRefused) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {.today = 10});
  EXPECT_THAT(books.Error({.today = 9}), HasSubstr("the clock has gone back"));
}

TEST(State, ChangedTimezoneIsAUsageError) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {});
  books.config.calendar = *Calendar::ForZone("Asia/Tokyo");
  EXPECT_THAT(books.Error(), HasSubstr("ingest's timezone"));
  books.ingest.calendar = books.config.calendar;
  EXPECT_THAT(books.Error(), HasSubstr("the stored days"));
  EXPECT_TRUE(absl::IsInvalidArgument(books.Try()));
}

TEST(State, FlippedBitInARecordIsDamageNotAFigure) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {});
  EXPECT_THAT(Faults(books), IsEmpty());
  const Path file = books.state() / "aggregate.db";
  std::string bytes = *ReadFile(file);
  PackUsage(books.days[0]);
  bytes.at(bytes.find(books.days[0].SerializeAsString()) + 6) ^= 1;
  ASSERT_TRUE(WriteFile(file, bytes).ok());
  EXPECT_THAT(books.Error(), HasSubstr("the record of 2025-10-20 fails its checksum"));
  EXPECT_THAT(Faults(books), HasSubstr("daybook adopt"));
}

TEST(State, DayReadsTheSamePackedOrNotAndAnUnevenColumnIsRefused) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1), Ran(2, At(0, 2), 3)}, {});
  v1::Day day = books.days[0];
  ASSERT_THAT(day.usage().jobs(), ElementsAre(2));
  const std::string plain = day.SerializeAsString();
  PackUsage(day);
  for (const std::string& record : {plain, day.SerializeAsString()}) {
    v1::Day read;
    ASSERT_TRUE(ParseDay(record, read));
    EXPECT_EQ(read.SerializeAsString(), plain);
  }
  day.mutable_usage()->set_packed(1, PackedColumn::Of(1000, [](size_t) { return 0; }));
  v1::Day read;
  EXPECT_FALSE(ParseDay(day.SerializeAsString(), read));
}

TEST(State, CheckNamesTheFirstGapInHistory) {
  Books books;
  books.Run({Ran(1, At(0, 1), 1)}, {});
  books.Run({Ran(2, At(4, 1), 1)}, {});
  EXPECT_THAT(Faults(books), HasSubstr("--since 2025-10-21 --until 2025-10-24"));
}

TEST(State, SecondRunOnOneStateStops) {
  Books books;
  const absl::StatusOr<Store> first = Store::Open(books.state(), Store::Access::kWrite);
  EXPECT_THAT(books.Error(), HasSubstr("another run is using this state"));
}

}  // namespace
}  // namespace daybook::aggregate
