#include "cli/pipeline/outcome.h"

#include <cstdlib>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "common/base/calendar.h"
#include "common/base/shown.h"
#include "common/base/text.h"
#include "common/json/writer.h"
#include "joblog/job/resource.h"

namespace daybook::cli {
namespace {

double InHours(Resource resource, int64_t seconds) {
  return static_cast<double>(seconds) /
         static_cast<double>(kResourceTerms[resource].seconds_per_hour);
}

// A list has its label only on its first line, and so passes std::exchange(label, "").
void AddLine(std::string& text, absl::string_view label, absl::string_view value) {
  absl::StrAppendFormat(&text, "%-14s%s\n", label, Printable(value));
}

std::string DaysLine(int64_t days, const v1::Window& window) {
  if (days == 0) return "none";
  return absl::StrCat(Grouped(static_cast<double>(days)), " (", FormatDay(window.since()), " to ",
                      FormatDay(window.until() - 1), ")");
}

int64_t RetractedDays(const v1::ReleaseReport& release) {
  int64_t days = 0;
  for (const v1::Window& range : release.retracted()) days += range.until() - range.since();
  return days;
}

void AddRetracted(std::string& text, const v1::ReleaseReport& release) {
  absl::string_view label = "Retracted";
  for (const v1::Window& range : release.retracted()) {
    AddLine(text, std::exchange(label, ""), DaysLine(range.until() - range.since(), range));
  }
  if (!label.empty()) AddLine(text, label, "none: no day between those dates is published");
}

using Names = google::protobuf::RepeatedPtrField<std::string>;

void AddNaming(std::string& text, const v1::Naming& naming) {
  absl::string_view label = "Would name";
  const auto add = [&](const Names& names, absl::string_view noun) {
    if (names.empty()) return;
    AddLine(text, std::exchange(label, ""),
            absl::StrCat(Counted(names.size(), noun), ": ", absl::StrJoin(names, ", ")));
  };
  add(naming.groups(), "group");
  add(naming.departments(), "department");
  add(naming.divisions(), "division");
  if (!label.empty()) AddLine(text, label, "nobody");
  label = "Not named";
  add(naming.unnamed_groups(), "listed group");

  label = "Not listed";
  for (const v1::UnlistedAccount& account : naming.unlisted()) {
    std::string line = absl::StrCat(account.name(), ": ", account.people(),
                                    account.people() == 1 ? " person" : " people");
    if (account.cpu_percent() > 0)
      absl::StrAppend(&line, ", ", account.cpu_percent(), "% of CPU-hours");
    if (account.gpu_percent() > 0)
      absl::StrAppend(&line, ", ", account.gpu_percent(), "% of GPU-hours");
    AddLine(text, std::exchange(label, ""), line);
  }
}

void AddResources(std::string& text, const v1::ReleaseReport& release) {
  constexpr ByResource<absl::string_view> kLabels = {{"GPU-hours", "CPU-hours", "Memory"}};
  constexpr ByResource<absl::string_view> kUnits = {{"", "", " GiB-hours"}};
  for (const v1::ResourceSummary& each : release.resources()) {
    const auto resource = static_cast<Resource>(each.resource());
    AddLine(text, kLabels[resource],
            absl::StrCat(Grouped(InHours(resource, each.seconds()), 2), kUnits[resource],
                         " allocated"));
  }
  absl::string_view label = "sreport";
  for (const v1::ResourceSummary& each : release.resources()) {
    const auto resource = static_cast<Resource>(each.resource());
    const int64_t difference = each.sreport_difference_seconds();
    if (difference == 0) continue;
    AddLine(text, std::exchange(label, ""),
            absl::StrCat("ours is ", Grouped(InHours(resource, std::abs(difference)), 2), " ",
                         kResourceTerms[resource].hours, difference > 0 ? " more" : " less",
                         " over ", Counted(each.days_with_sreport(), "day")));
  }
  if (label.empty()) return;
  const int64_t days = release.days_with_sreport();
  AddLine(text, label,
          days == 0 ? "no figures to compare with"
                    : absl::StrCat("no difference over ", Counted(days, "day")));
}

void AddCollected(std::string& text, const v1::ReleaseReport& release, bool dry_run) {
  AddLine(text, dry_run ? "Days" : "Days written",
          DaysLine(release.days_written(), release.window()));
  if (release.days_held_back() > 0)
    AddLine(text, "Held back", Counted(release.days_held_back(), "day"));
  std::string rows = Grouped(release.rows_read());
  if (release.rows_skipped() > 0) {
    absl::StrAppend(&rows, ", and ", Grouped(release.rows_skipped()), " skipped");
  }
  AddLine(text, "Rows read", rows);
  AddResources(text, release);
}

void AddRelease(std::string& text, const v1::ReleaseReport& release, const RunOutcome& outcome) {
  if (!outcome.retraction) AddCollected(text, release, outcome.dry_run);
  if (outcome.retraction || !release.retracted().empty()) AddRetracted(text, release);
  AddLine(text, "Gate confined", release.confinement());
  if (!outcome.dry_run) {
    AddLine(text, "Release",
            absl::StrCat(release.sequence(), ", with ",
                         Counted(release.changed_files_size(), "changed file")));
    return;
  }
  absl::string_view label = "Would change";
  for (const std::string& path : release.changed_files())
    AddLine(text, std::exchange(label, ""), path);
  if (!outcome.retraction) AddNaming(text, release.naming());
}

std::string CommitLine(const v1::CommitReport& commit, bool dry_run) {
  const std::string id = commit.commit().substr(0, 12);
  if (!commit.changed()) {
    return absl::StrCat("none: ", commit.branch(), " has release ", commit.sequence(),
                        " already, at ", id);
  }
  if (dry_run) return absl::StrCat("release ", commit.sequence(), " would go on ", commit.branch());
  return absl::StrCat(id, " on ", commit.branch());
}

void WriteResources(JsonWriter& json, const v1::ReleaseReport& release) {
  constexpr ByResource<absl::string_view> kDifferenceKeys = {
      {"sreport_difference", "sreport_cpu_difference", "sreport_memory_difference"}};
  for (const Resource resource : kResources) {
    std::optional<double> hours;
    std::optional<double> difference;
    for (const v1::ResourceSummary& each : release.resources()) {
      if (static_cast<Resource>(each.resource()) != resource) continue;
      hours = InHours(resource, each.seconds());
      if (each.has_sreport_difference_seconds())
        difference = InHours(resource, each.sreport_difference_seconds());
    }
    json.Key(kResourceTerms[resource].key).Number(hours, 2);
    json.Key(kDifferenceKeys[resource]).Number(difference, 2);
  }
}

void WriteNaming(JsonWriter& json, const v1::Naming& naming) {
  json.Key("named_groups").Strings(naming.groups());
  json.Key("named_departments").Strings(naming.departments());
  json.Key("named_divisions").Strings(naming.divisions());
  json.Key("unnamed_groups").Strings(naming.unnamed_groups());
  json.Key("unlisted_accounts").BeginArray();
  for (const v1::UnlistedAccount& account : naming.unlisted()) {
    json.BeginObject().Key("name").String(account.name()).Key("people").Integer(account.people());
    json.Key("cpu_percent").Integer(account.cpu_percent());
    json.Key("gpu_percent").Integer(account.gpu_percent()).EndObject();
  }
  json.EndArray();
}

void WriteRelease(JsonWriter& json, const v1::ReleaseReport& release) {
  json.Key("days_written").Integer(release.days_written());
  json.Key("window_start").String(FormatDay(release.window().since()));
  json.Key("window_end").String(FormatDay(release.window().until()));
  json.Key("rows_read").Integer(release.rows_read());
  json.Key("rows_skipped").Integer(release.rows_skipped());
  json.Key("days_held_back").Integer(release.days_held_back());
  json.Key("days_retracted").Integer(RetractedDays(release));
  WriteResources(json, release);
  if (release.has_naming()) WriteNaming(json, release.naming());
  json.Key("days_with_sreport").Integer(release.days_with_sreport());
  json.Key("confinement").String(release.confinement());
  json.Key("changed_files").Strings(release.changed_files());
}

}  // namespace

std::string OutcomeText(const RunOutcome& outcome) {
  std::string text;
  if (outcome.release) AddRelease(text, *outcome.release, outcome);
  AddLine(text, "Warnings",
          outcome.warnings.empty() ? "none" : absl::StrCat(outcome.warnings.size(), ", above"));
  if (outcome.commit) AddLine(text, "Commit", CommitLine(*outcome.commit, outcome.dry_run));
  if (const auto& site = outcome.site) {
    AddLine(text, "Site", site->ok() ? (*site)->string() : "not rebuilt");
  }
  if (!outcome.preview.empty()) AddLine(text, "Preview", outcome.preview);
  if (outcome.dry_run) {
    text += "This was a dry run, which changes nothing.\n";
  } else if (outcome.retraction && !outcome.commit) {
    text += "The release waits in the outbox for `daybook publish`, or for the next run.\n";
  }
  return text;
}

std::string OutcomeJson(const RunOutcome& outcome) {
  JsonWriter json;
  json.BeginObject().Key("dry_run").Bool(outcome.dry_run);
  json.Key("release").Integer(outcome.commit ? outcome.commit->sequence()
                                             : outcome.release->sequence());
  if (outcome.release) WriteRelease(json, *outcome.release);
  if (outcome.commit) {
    json.Key("commit").String(outcome.commit->commit());
    json.Key("committed").Bool(outcome.commit->changed() && !outcome.dry_run);
    json.Key("branch").String(outcome.commit->branch());
  }
  if (const auto& site = outcome.site) {
    site->ok() ? json.Key("site").String((*site)->string()) : json.Key("site").Null();
  }
  if (!outcome.preview.empty()) json.Key("preview").String(outcome.preview);
  json.Key("warnings").Strings(outcome.warnings).EndObject();
  return std::move(json).Finish();
}

}  // namespace daybook::cli
