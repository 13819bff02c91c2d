#include "format/history/private_state.h"

#include <charconv>
#include <optional>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "common/base/calendar.h"
#include "common/base/encoding.h"
#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "format/history/read_record.h"

namespace daybook {
namespace {

// The text is never repeated: in a file that is not what it should be, it may be a user name.
constexpr char kNoId[] = "is not a person's id of 16 hex digits";

std::optional<uint64_t> ParseId(absl::string_view text) {
  uint64_t id = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 16 || std::from_chars(text.data(), end, id, 16).ptr != end)
    return std::nullopt;
  return id;
}

absl::Status ReadUsers(const Path& file, std::set<uint64_t>& people) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadTextFile(file));
  int number = 0;
  for (absl::string_view line : absl::StrSplit(bytes, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty()) continue;
    const std::optional<uint64_t> id = ParseId(line);
    if (!id) return Failure(file.string(), ":", number, ": the line ", kNoId);
    people.insert(*id);
  }
  return absl::OkStatus();
}

absl::Status ReadAccounts(const Path& file, std::set<uint64_t>& people, v1::AdoptedPeople& day) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadTextFile(file));
  const JsonShape any = shapes::Text(Words::kConfiguredText);
  const JsonShape shape = shapes::MapOf(any, shapes::Object({{"users", shapes::ListOf(any), ""}}));
  DocumentParser parser;
  ASSIGN_OR_RETURN(const Json top, ParseForeign(file, bytes, shape, parser));
  for (const auto& [name, usage] : top.Members()) {
    v1::AccountPeople& account = *day.add_accounts();
    account.set_account(absl::AsciiStrToLower(absl::StripAsciiWhitespace(name)));
    for (const Json& item : usage.Items("users")) {
      const std::optional<uint64_t> id = ParseId(item.Text());
      if (!id) {
        return Failure(file.string(), ": [", day.accounts_size() - 1, "].users[",
                       account.people_size(), "] ", kNoId);
      }
      account.add_people(*id);
      people.insert(*id);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> AddPrivateState(const Path& folder, std::vector<v1::AdoptedDay>& days) {
  if (!Exists(SecretFileIn(folder))) {
    return UsageError(SecretFileIn(folder).string(), " is missing, and without it the people of ",
                      "that folder cannot be recognised; leave out --private-state");
  }
  ASSIGN_OR_RETURN(std::string secret, ReadUserSecret(SecretFileIn(folder)));
  const uint64_t fingerprint = KeyedHash(secret, "\n");
  for (v1::AdoptedDay& day : days) {
    const std::string date = FormatDay(day.figures().first());
    const Path users = folder / "users" / (date + ".txt");
    const Path accounts = folder / "accounts" / (date + ".json");
    if (!Exists(users) && !Exists(accounts)) continue;
    v1::AdoptedPeople& known = *day.mutable_people();
    std::set<uint64_t> people;
    if (Exists(users)) RETURN_IF_ERROR(ReadUsers(users, people));
    if (Exists(accounts)) RETURN_IF_ERROR(ReadAccounts(accounts, people, known));
    known.set_secret_fingerprint(fingerprint);
    known.mutable_people()->Assign(people.begin(), people.end());
  }
  return secret;
}

}  // namespace daybook
