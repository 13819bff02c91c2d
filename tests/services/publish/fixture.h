// An outbox that tests fill as the gate would, and a local repository to publish it to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/base/process.h"
#include "common/crypto/digest.h"
#include "format/release/listing.h"
#include "format/release/outbox.h"
#include "services/publish/publisher/publisher.h"

namespace daybook::publish {

// The ancestor that a release needs in order to follow a checkout.
inline std::string DigestOfCheckout(const Path& root) {
  if (Exists(root / kManifestPath)) return DigestOfManifest(ReadFile(root / kManifestPath).value());
  FileDigests files;
  const std::vector<ListedFile> listed = ListPublishedFiles(root).value();
  for (const ListedFile& file : listed)
    files[file.path] = Sha256Hex(ReadFile(root / file.path).value());
  return DigestOfFiles(files);
}

using Files = std::map<std::string, std::string>;

MATCHER_P(FailsWith, words, "") {
  const absl::Status status = [](const auto& result) {
    if constexpr (requires { result.status(); }) {
      return result.status();
    } else {
      return result;
    }
  }(arg);
  *result_listener << status;
  return !status.ok() && status.message().find(words) != absl::string_view::npos;
}

inline constexpr char kJune[] = "data/daily/2025-06.json";

// The first `days` days of June 2025.
inline Files June(int days) {
  std::string list;
  for (int day = 1; day <= days; ++day) {
    absl::StrAppend(&list, day > 1 ? "," : "", R"({"date":")", FormatDate(Date(2025, 6, day)),
                    "\"}");
  }
  return {{kJune, absl::StrCat(R"({"days":[)", list, "]}")},
          {"data/index.json", "{}"},
          {kSummaryPath, absl::StrCat(days)}};
}

struct Ledger {
  std::string id = RandomHex(16);
  int64_t sequence = 0;
  Ancestors ancestors;
};

class PublishTest : public testing::Test {
 protected:
  PublishTest() { Trust(key_); }

  void Trust(const SigningKey& key) {
    ASSERT_TRUE(WriteFile(settings_.gate_key, key.Public().Pem()).ok());
  }

  // Gives the release's folder.
  Path Sign(const Files& files, const std::vector<DateRange>& retracted = {}) {
    ReleaseDraft draft = ReleaseDraft::Begin(outbox_).value();
    for (const auto& [path, bytes] : files) EXPECT_TRUE(draft.Write(path, bytes).ok());
    const Manifest manifest{.generated = "2025-07-01T02:00:00+00:00",
                            .ledger_id = ledger_.id,
                            .sequence = ++ledger_.sequence,
                            .retracted = retracted};
    ledger_.ancestors.push_back(draft.Seal(manifest, ledger_.ancestors, key_).value());
    EXPECT_TRUE(draft.Place().ok());
    return ReadNewestRelease(outbox_).value()->folder;
  }

  absl::StatusOr<Delivery> PublishNow(bool dry_run = false) {
    return Publish(settings_, 1'751'335'200, dry_run, heard_);
  }

  void SignAndPublish(const Files& files) {
    Sign(files);
    const absl::StatusOr<Delivery> outcome = PublishNow();
    ASSERT_TRUE(outcome.ok()) << outcome.status();
  }

  std::string Git(const std::vector<std::string>& arguments) {
    EXPECT_TRUE(MakeFolder(repo_).ok());
    Command command{{"git", "-C", repo_, "-c", "user.name=T", "-c", "user.email=t@example.org"}};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    const CommandResult result = RunCommand(command).value();
    EXPECT_EQ(result.exit_code, 0) << result.errors;
    return std::string(absl::StripTrailingAsciiWhitespace(result.output));
  }

  void Put(const Files& files) {
    for (const auto& [path, bytes] : files) {
      ASSERT_TRUE(MakeFolder((repo_ / path).parent_path()).ok());
      ASSERT_TRUE(WriteFile(repo_ / path, bytes).ok());
    }
  }

  void CommitByHand(const Files& files) {
    if (!Exists(repo_ / ".git")) Git({"init", "-b", "main"});
    Put(files);
    Git({"add", "-A"});
    Git({"commit", "-m", "By hand"});
  }

  std::string Commits() { return Git({"rev-list", "--count", "main"}); }
  std::string OnDisk(const std::string& path) { return ReadFile(repo_ / path).value_or("(none)"); }

  TemporaryFolder folder_ = TemporaryFolder::Make().value();
  Path outbox_ = folder_.path() / "outbox";
  Path repo_ = folder_.path() / "repo";
  SigningKey key_ = SigningKey::Generate();
  Ledger ledger_;
  RecordingReporter heard_;
  PublishSettings settings_{.repository = {.location = repo_, .shown = "repo"},
                            .outbox = outbox_,
                            .gate_key = folder_.path() / "gate-key.pem",
                            .work = folder_.path() / "work"};
};

}  // namespace daybook::publish
