#include "common/store/database.h"

#include <gmock/gmock.h>

#include "common/base/status.h"

namespace daybook {
namespace {

using testing::HasSubstr;

class DatabaseTest : public testing::Test {
 protected:
  static int64_t Sum(Database& database) {
    int64_t sum = 0;
    const absl::Status status = database.Query("SELECT n FROM t", {}, [&](const SqlRow& row) {
      sum += row.Integer(0);
      return absl::OkStatus();
    });
    EXPECT_TRUE(status.ok()) << status;
    return sum;
  }

  const TemporaryFolder folder_ = *TemporaryFolder::Make();
  const Path path_ = folder_.path() / "test.db";
  const Schema first_{7, {"CREATE TABLE t (n); INSERT INTO t VALUES (1);"}};
  const Schema second_{7, {first_.migrations[0], "INSERT INTO t VALUES (10);"}};
};

TEST_F(DatabaseTest, OlderFileMigratesOnceAndNewerIsRefused) {
  ASSERT_TRUE(Database::Open(path_, first_).ok());
  for (int i = 0; i < 2; ++i) {
    Database database = *Database::Open(path_, second_);
    EXPECT_EQ(Sum(database), 11);
  }
  EXPECT_THAT(Database::Open(path_, first_).status().ToString(), HasSubstr("upgrade Daybook"));
}

TEST_F(DatabaseTest, FailedTransactionLeavesNothing) {
  Database database = *Database::Open(path_, first_);
  const absl::Status status = database.Transact([&] {
    RETURN_IF_ERROR(database.Execute("INSERT INTO t VALUES (?)", {int64_t{5}}));
    return Failure("no");
  });
  EXPECT_EQ(status.message(), "no");
  EXPECT_EQ(Sum(database), 1);
}

TEST_F(DatabaseTest, TrialChangesNoByte) {
  ASSERT_TRUE(Database::OpenForTrial(path_, first_).ok());
  EXPECT_FALSE(Exists(path_));
  ASSERT_TRUE(Database::Open(path_, first_).ok());
  const std::string before = *ReadFile(path_);
  {
    Database trial = *Database::OpenForTrial(path_, second_);
    ASSERT_TRUE(trial.Transact([&] { return trial.Execute("INSERT INTO t VALUES (100)"); }).ok());
    EXPECT_EQ(Sum(trial), 111);
  }
  EXPECT_EQ(*ReadFile(path_), before);
}

TEST_F(DatabaseTest, DamagedOrForeignFileIsRefusedAndKept) {
  ASSERT_TRUE(Database::Open(path_, first_).ok());
  EXPECT_THAT(Database::Open(path_, {8, {}}).status().ToString(), HasSubstr("another kind"));
  const std::string junk(20'000, 'x');
  ASSERT_TRUE(WriteFile(path_, junk).ok());
  EXPECT_THAT(Database::Open(path_, first_).status().ToString(), HasSubstr("restore it"));
  EXPECT_EQ(*ReadFile(path_), junk);
}

}  // namespace
}  // namespace daybook
