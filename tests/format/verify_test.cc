// release/ is a real release of format 1, at the level `differencing`. It must verify for ever.

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "format/release/listing.h"
#include "format/release/paths.h"
#include "format/schema/files.h"
#include "format/verify/checkout.h"

namespace daybook {
namespace {

using Tree = nlohmann::json;
using Pointer = Tree::json_pointer;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr char kRelease[] = "tests/format/release";
constexpr char kJune[] = "data/daily/2025-06.json";
constexpr char kMonths[] = "data/rollups/monthly.json";

std::string Said(const absl::Status& status) { return std::string(status.message()); }

class VerifyTest : public testing::Test {
 protected:
  VerifyTest() {
    const std::vector<ListedFile> listed = ListPublishedFiles(kRelease).value();
    for (const ListedFile& file : listed) {
      files_[file.path] = ReadPublishedFile(Path(kRelease) / file.path).value();
    }
    policy_ = ParsePolicy(files_.at(kPolicyPath)).value();
  }

  // What is said of the tree when one value in it is another.
  std::string With(const std::string& file, const std::string& pointer, const Tree& value) const {
    Tree top = Tree::parse(files_.at(file));
    top[Pointer(pointer)] = value;
    Verifier verifier(policy_);
    for (const auto& [path, bytes] : files_)
      verifier.Check(path, path == file ? top.dump() : bytes);
    return Said(verifier.Finish().ToStatus());
  }

  std::string Alone(const std::string& file, const std::string& bytes) const {
    Verifier verifier(policy_);
    verifier.Check(file, bytes);
    return Said(verifier.so_far().ToStatus());
  }

  // Calls `change` on each value of each file, and expects each change that it makes to be refused
  // with `words`, and without the name "alice".
  void ExpectEachRefused(const std::string& words, const std::function<bool(Tree&)>& change) const {
    int changes = 0;
    for (const auto& file : files_) {
      Tree top = Tree::parse(file.second);
      const std::function<void(Tree&)> visit = [&](Tree& value) {
        const Tree original = value;
        if (change(value)) {
          ++changes;
          EXPECT_THAT(Alone(file.first, top.dump()),
                      AllOf(HasSubstr(words), Not(HasSubstr("alice"))))
              << file.first << ": " << original;
          value = original;
        }
        if (!value.is_structured()) return;
        for (Tree& child : value) visit(child);
      };
      visit(top);
    }
    EXPECT_GT(changes, 50);
  }

  std::map<std::string, std::string> files_;
  Policy policy_;
};

TEST_F(VerifyTest, NoValueCanBecomeAName) {
  ExpectEachRefused("1 problem", [](Tree& value) { return (value = "alice") != nullptr; });
}

TEST_F(VerifyTest, NoStringCanCarryANameAtItsEnd) {
  ExpectEachRefused("vocabulary", [](Tree& value) {
    if (!value.is_string()) return false;
    value = value.get<std::string>() + std::string("\0alice", 6);
    return true;
  });
}

TEST_F(VerifyTest, NoObjectTakesAnotherKey) {
  ExpectEachRefused("key number", [](Tree& value) {
    return value.is_object() && value.emplace("alice", 0).second;
  });
}

TEST_F(VerifyTest, NoCountIsNegative) {
  ExpectEachRefused("is negative", [](Tree& value) {
    return value.is_number_integer() && (value = -1) != nullptr;
  });
}

TEST_F(VerifyTest, DuplicateKeyCannotHideAValueEvenWhenEscaped) {
  std::string bytes = files_.at(kJune);
  EXPECT_THAT(Alone(kJune, R"({"\u006donth": "2025-06",)" + bytes.substr(1)),
              HasSubstr("duplicate key month"));
  bytes.insert(bytes.find("\"COMPLETED\""), "\"COMPLETED\": 0, ");
  EXPECT_THAT(Alone(kJune, bytes), HasSubstr("duplicate key COMPLETED"));
}

TEST_F(VerifyTest, WhatIsNotStrictJson) {
  const std::string good = files_.at(kJune);
  for (const char* number : {"NaN", "Infinity", "1e999", "/* alice */ 1"}) {
    std::string bytes = good;
    bytes.insert(bytes.find("\"allocated\""), absl::StrCat("\"x\": ", number, ","));
    EXPECT_THAT(Alone(kJune, bytes), HasSubstr("not valid JSON")) << number;
  }
  EXPECT_THAT(Alone(kJune, good + "\"alice\""), HasSubstr("not valid JSON"));
  EXPECT_THAT(Alone(kJune, good.substr(0, good.size() / 2)), HasSubstr("not valid JSON"));
  EXPECT_THAT(Alone(kJune, "{}"), HasSubstr("lacks the key days"));
}

TEST_F(VerifyTest, NestingIsRefusedAtTheStatedLimit) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + "1" + std::string(depth, ']');
  };
  EXPECT_THAT(Alone(kJune, nested(16)), HasSubstr("must be an object"));
  EXPECT_THAT(Alone(kJune, nested(17)), HasSubstr("16 levels"));
  EXPECT_THAT(Alone(kJune, nested(1'000'000)), HasSubstr("16 levels"));
}

TEST_F(VerifyTest, ListedStringsAreGoodOnlyInTheirOwnPlace) {
  EXPECT_THAT(With(kJune, "/days/0/groups/0/department", "Physics"), HasSubstr("another group's"));
  EXPECT_THAT(With(kJune, "/days/0/groups/0/name", "Biology"), HasSubstr("vocabulary"));
  EXPECT_THAT(With(kJune, "/days/0/gpu_hours_by_qos/gpu", 0), HasSubstr("a listed QOS"));
  EXPECT_THAT(With(kJune, "/days/0/date", "2025-06-31"), HasSubstr("a date"));
  EXPECT_THAT(With(kJune, "/days/0/date", "2025-05-29"), HasSubstr("another month"));
}

TEST_F(VerifyTest, FewerThanKPeople) {
  for (const char* file : {kMonths, "data/rollups/yearly.json"}) {
    EXPECT_THAT(With(file, "/periods/0/groups/0/users", 2), HasSubstr("fewer than k = 3"));
  }
  EXPECT_THAT(With(kJune, "/days/0/groups/0/users", 0), HasSubstr("fewer than k = 3"));
  EXPECT_THAT(With(kJune, "/days/0/groups/0/users", nullptr), HasSubstr("without a count"));
  EXPECT_THAT(With(kJune, "/days/0/active_users", 2), HasSubstr("totals_only"));
  EXPECT_THAT(With(kJune, "/days/1/records/longest_job_hours", 2), HasSubstr("totals only"));
  EXPECT_THAT(With("data/workload.json", "/months/0/by_gpus/0/jobs", 2), HasSubstr("fewer than k"));
  policy_.protection = Protection::kThreshold;
  EXPECT_EQ(With(kJune, "/days/0/active_users", 2), "");
}

TEST_F(VerifyTest, PartsAddUpButForRounding) {
  for (const char* part : {"groups/0/gpu_hours", "groups/0/cpu_hours", "groups/0/jobs",
                           "hourly_gpu_hours/1", "jobs/by_state/COMPLETED", "jobs/by_size/1",
                           "gpu_hours_by_partition/gpu", "gpu_hours_by_qos/normal"}) {
    EXPECT_THAT(With(kJune, absl::StrCat("/days/0/", part), 1), HasSubstr("does not add up"))
        << part;
  }
  const double hours = Tree::parse(files_.at(kJune))[Pointer("/days/0/groups/0/gpu_hours")];
  EXPECT_EQ(With(kJune, "/days/0/groups/0/gpu_hours", hours + 0.01), "");
  EXPECT_NE(With(kJune, "/days/0/groups/0/gpu_hours", hours + 0.03), "");
}

TEST_F(VerifyTest, FilesAgreeWithEachOther) {
  EXPECT_THAT(With(kMonths, "/periods/0/gpu_hours_by_qos/normal", 1), HasSubstr("period's days"));
  EXPECT_THAT(With("data/rollups/yearly.json", "/periods/0/days", 9), HasSubstr("period's months"));
  EXPECT_THAT(With("data/records.json", "/total_gpu_hours", 1e6), HasSubstr("years add up"));
  EXPECT_THAT(With("data/index.json", "/months/1", "2025-08"),
              AllOf(HasSubstr("lists 2025-08"), HasSubstr("lacks 2025-07")));
  files_.erase("data/growth.json");
  EXPECT_THAT(With(kJune, "/month", "2025-06"), HasSubstr("data/growth.json: is missing"));
}

TEST_F(VerifyTest, AdoptedDayIsHeldToTheVocabularyAndKAlone) {
  policy_.adopted = {{Date(2025, 6, 29), Date(2025, 6, 29)}};
  EXPECT_EQ(With(kJune, "/days/0/gpu_hours/allocated", -5), "");
  EXPECT_THAT(With(kJune, "/days/0/groups/0/users", nullptr), HasSubstr("without a count"));
  EXPECT_EQ(With(kMonths, "/periods/0/jobs/total", 999).find("monthly"), std::string::npos);
  EXPECT_THAT(With(kJune, "/days/0/groups/0/users", 2), HasSubstr("fewer than k"));
  EXPECT_THAT(With(kJune, "/days/0/gpu_hours_by_qos/alice", 0), HasSubstr("vocabulary"));
  EXPECT_THAT(With(kJune, "/days/1/gpu_hours/allocated", -5), HasSubstr("negative"));
}

TEST_F(VerifyTest, PolicyCannotLowerKOrPassAGroupOffAsTheFallback) {
  const auto reread = [](const Policy& policy) {
    return Said(ParsePolicy(RenderPolicy(policy, "2025-01-01T00:00:00+00:00")).status());
  };
  policy_.fallback = policy_.groups[0];
  EXPECT_THAT(reread(policy_), HasSubstr("fallback"));
  policy_.k = 1;
  EXPECT_THAT(reread(policy_), HasSubstr("k: must be from 2"));
}

class CheckoutTest : public testing::Test {
 protected:
  CheckoutTest() {
    std::filesystem::copy(kRelease, root_, std::filesystem::copy_options::recursive);
  }
  std::string Check() const { return Said(VerifyCheckout(root_, {}).value().ToStatus()); }

  TemporaryFolder folder_ = TemporaryFolder::Make().value();
  Path root_ = folder_.path();
};

TEST_F(CheckoutTest, UnknownFileIsRefusedWithoutItsName) {
  ASSERT_TRUE(WriteFile(root_ / kPlaceholderPath, "").ok());
  ASSERT_TRUE(WriteFile(root_ / "_data/menu.yml", "the site's own").ok());
  EXPECT_EQ(Check(), "");
  ASSERT_TRUE(MakeFolder(root_ / "data/alice").ok());
  for (const char* path : {"data/alice.json", "data/alice/.gitkeep", "data/daily/YYYY-MM.json"}) {
    ASSERT_TRUE(WriteFile(root_ / path, "").ok());
    EXPECT_THAT(Check(), AllOf(HasSubstr("unknown file"), Not(HasSubstr("alice")))) << path;
    std::filesystem::remove(root_ / path);
  }
  ASSERT_TRUE(WriteFile(root_ / kPlaceholderPath, "alice").ok());
  EXPECT_THAT(Check(), HasSubstr("must be empty"));
}

TEST_F(CheckoutTest, NoLinkIsFollowedEvenToGoodContent) {
  for (const char* path : {kJune, kPolicyPath, kSummaryPath, "data/rollups", "data", "_data"}) {
    std::filesystem::rename(root_ / path, root_ / "aside");
    std::filesystem::create_symlink(root_ / "aside", root_ / path);
    EXPECT_THAT(Check(), HasSubstr("symbolic link")) << path;
    std::filesystem::remove(root_ / path);
    std::filesystem::rename(root_ / "aside", root_ / path);
  }
}

TEST_F(CheckoutTest, HugeFileOrPipeIsNotRead) {
  std::filesystem::resize_file(root_ / kJune, size_t{8} << 30);
  EXPECT_THAT(Check(), HasSubstr("96 MiB"));
  std::filesystem::remove(root_ / kJune);
  ASSERT_EQ(mkfifo((root_ / kJune).c_str(), 0600), 0);
  EXPECT_THAT(Check(), HasSubstr("not a regular file"));
}

TEST_F(CheckoutTest, NewerFormatSaysToUpgrade) {
  for (const char* path : {kManifestPath, kPolicyPath}) {
    ASSERT_TRUE(WriteFile(root_ / path, R"({"novel": 1, "format_version": 99})").ok());
    EXPECT_THAT(Check(), HasSubstr("upgrade")) << path;
  }
  EXPECT_THAT(Check(), HasSubstr("1 problem"));
}

TEST(SchemaTest, ManualNamesEveryKey) {
  const std::string manual = ReadFile("docs/published-files.md").value();
  const std::function<void(const JsonShape&)> visit = [&](const JsonShape& shape) {
    EXPECT_LE(shape.fields.size(), 64);
    for (const ShapeField& field : shape.fields) {
      EXPECT_TRUE(absl::StrContains(manual, "`" + field.key + "`")) << field.key;
      visit(field.shape);
    }
    if (shape.item) visit(*shape.item);
  };
  for (const FileSchema& file : FileSchemas()) visit(file.shape);
}

}  // namespace
}  // namespace daybook
