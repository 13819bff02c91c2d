#include <algorithm>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "common/base/calendar.h"
#include "common/base/files.h"
#include "common/base/histogram.h"
#include "common/base/packed.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/json/writer.h"

namespace daybook {
namespace {

using testing::HasSubstr;

TEST(Calendar, DaysFollowTheClockChange) {
  const Calendar chicago = *Calendar::ForZone("America/Chicago");
  EXPECT_EQ(chicago.Length(Date(2025, 3, 9)), 23 * 3600);
  EXPECT_EQ(chicago.Length(Date(2025, 11, 2)), 25 * 3600);
  EXPECT_EQ(chicago.Format(chicago.Start(Date(2025, 11, 2))), "2025-11-02T00:00:00-05:00");
}

TEST(Calendar, DayWithoutAMidnightStartsAtTheChange) {
  const Calendar santiago = *Calendar::ForZone("America/Santiago");
  EXPECT_EQ(santiago.Format(santiago.Start(Date(2024, 9, 8))), "2024-09-08T01:00:00-03:00");
}

TEST(Calendar, TimeIsLocalUnlessItHasAnOffset) {
  const Calendar chicago = *Calendar::ForZone("America/Chicago");
  EXPECT_EQ(chicago.Parse("2025-06-01T23:00:00"), 1748836800);
  EXPECT_EQ(chicago.Parse("2025-06-02 04:00Z"), 1748836800);
  EXPECT_EQ(chicago.Parse("2025-06-02T06:00:00+0200"), 1748836800);
  EXPECT_EQ(chicago.Parse("infinite-future"), std::nullopt);
}

TEST(Calendar, ImpossibleDatesAndZonesAreRefused) {
  EXPECT_EQ(ParseDate("2025-02-30"), std::nullopt);
  EXPECT_EQ(ParseDate("2025-6-2"), std::nullopt);
  EXPECT_FALSE(Calendar::ForZone("America/Chicgo").ok());
  EXPECT_FALSE(Calendar::ForZone("localtime").ok());
}

TEST(PackedColumn, GivesBackNumbersOfEveryWidth) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 4 * 65; ++trial) {
    const int bits = trial % 65;
    const int zeros = trial / 65 * 7;
    std::vector<int64_t> numbers(random() % 40);
    for (int64_t& number : numbers) {
      number = bits == 0 ? 0 : static_cast<int64_t>(random() >> (64 - bits) << zeros);
    }
    const std::string bytes =
        PackedColumn::Of(numbers.size(), [&](size_t at) { return numbers[at]; });
    const PackedColumn column(bytes);
    ASSERT_EQ(column.size(), numbers.size());
    for (size_t at = 0; at < numbers.size(); ++at) EXPECT_EQ(column[at], numbers[at]) << bits;
  }
}

TEST(PackedColumn, KeepsItsStoredFormAndReadsNothingOfACutOne) {
  const std::string bytes = PackedColumn::Of(3, [](size_t at) { return (5 + at) * 4; });
  EXPECT_EQ(bytes, std::string("\3\0\0\0\3\2\xF5\1\0\0\0\0\0\0\0\0", 16));
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_EQ(PackedColumn(absl::string_view(bytes).substr(0, size)).size(), 0);
  }
  EXPECT_EQ(PackedColumn("")[1000], 0);
}

TEST(Histogram, PercentilesAreWithinOnePercent) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<int64_t> values(1 + random() % 300);
    Histogram histogram;
    for (int64_t& value : values) {
      value = std::llround(std::lognormal_distribution<>(5, 3)(random));
      histogram.Add(value);
    }
    std::sort(values.begin(), values.end());
    for (const double share : {0.5, 0.9, 0.99}) {
      const double position = share * (values.size() - 1);
      const auto low = static_cast<size_t>(position);
      const double exact =
          std::lerp(values[low], values[std::min(low + 1, values.size() - 1)], position - low);
      EXPECT_NEAR(*histogram.Percentile(share), exact, exact / 100 + 1e-9);
    }
  }
}

TEST(Files, SecondLockIsRefusedUntilTheFirstIsClosed) {
  const TemporaryFolder folder = *TemporaryFolder::Make();
  absl::StatusOr<Descriptor> first = LockFile(folder.path() / "lock");
  EXPECT_TRUE(absl::IsAborted(LockFile(folder.path() / "lock").status()));
  first->Close();
  EXPECT_TRUE(LockFile(folder.path() / "lock").ok());
}

TEST(Files, FullDiskAndEndlessFileSayWhatIsWrong) {
  EXPECT_THAT(WriteFile("/dev/full", "x").ToString(), HasSubstr("free some space"));
  EXPECT_THAT(ReadFile("/dev/zero", 10'000).status().ToString(), HasSubstr("10,000 bytes"));
}

TEST(Process, ArgumentsPassThroughNoShell) {
  EXPECT_EQ(RunCommand({{"echo", "$HOME; `id`"}})->output, "$HOME; `id`\n");
}

TEST(Process, EnvironmentExitCodeAndErrorsComeThrough) {
  const auto result = RunCommand({{"sh", "-c", "echo $TZ-$HOME >&2; exit 95"},
                                  {{"TZ", "Asia/Kolkata"}, {"HOME", std::nullopt}}});
  EXPECT_EQ(result->exit_code, 95);
  EXPECT_EQ(result->errors, "Asia/Kolkata-\n");
}

TEST(Process, MissingAndHangingProgramsAreErrors) {
  EXPECT_TRUE(absl::IsNotFound(RunCommand({{"no-such-program"}}).status()));
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      RunCommand({.arguments = {"sleep", "600"}, .timeout_seconds = 1}).status()));
}

TEST(Text, NumbersAreGroupedAndTextIsTamed) {
  EXPECT_EQ(Grouped(-1234567.891, 1), "-1,234,567.9");
  EXPECT_EQ(Grouped(-0.001, 2), "0.00");
  EXPECT_EQ(Counted(1, "day"), "1 day");
  EXPECT_EQ(Quoted("a\x1b[2J"), "\"a\\x1b[2J\"");
  EXPECT_EQ(Nearest("timezon", {"privacy", "timezone"}), "timezone");
}

TEST(JsonWriter, FollowsThePublishedConventions) {
  JsonWriter json;
  json.BeginObject().Key("é\"").BeginArray().Number(24, 2).Number(0.125, 2).Number(-0.001, 2);
  json.Number(NAN, 2).Integer(3).EndArray().Key("none").BeginObject().EndObject().EndObject();
  EXPECT_EQ(std::move(json).Finish(), R"({
  "\u00e9\"": [
    24.0,
    0.12,
    0.0,
    null,
    3
  ],
  "none": {}
}
)");
}

}  // namespace
}  // namespace daybook
