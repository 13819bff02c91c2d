#include "services/publish/publisher/succession.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include <simdjson.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/crypto/digest.h"
#include "format/release/listing.h"

namespace daybook::publish {
namespace {

constexpr char kAdoptRemedy[] =
    "run `daybook adopt CHECKOUT --config DIR --state DIR` on a fresh clone of the repository, "
    "which continues its history, and then `daybook run`";

// None if the file cannot be read as a month of days.
std::optional<std::set<Date>> DatesIn(const std::string& bytes) {
  simdjson::dom::parser parser;
  simdjson::dom::array days;
  if (parser.parse(bytes)["days"].get(days) != simdjson::SUCCESS) return std::nullopt;
  std::set<Date> dates;
  for (simdjson::dom::element day : days) {
    std::string_view text;
    if (day["date"].get(text) != simdjson::SUCCESS) return std::nullopt;
    const std::optional<Date> date = ParseDate({text.data(), text.size()});
    if (!date) return std::nullopt;
    dates.insert(*date);
  }
  return dates;
}

class Succession {
 public:
  Succession(const Objects& objects, ObjectId commit, FileIds files, const SignedRelease& release)
      : objects_(objects),
        commit_(std::move(commit)),
        files_(std::move(files)),
        release_(release) {}

  absl::Status Check(Reporter& reporter) const {
    std::string manifest;
    if (files_.contains(kManifestPath)) {
      ASSIGN_OR_RETURN(manifest, objects_.ReadBlob(files_.at(kManifestPath)));
    }
    ASSIGN_OR_RETURN(const std::string digest,
                     manifest.empty() ? DigestWithoutManifest() : DigestOfManifest(manifest));
    if (digest == release_.digest() || release_.DescendsFrom(digest)) {
      RETURN_IF_ERROR(RequireAllDays());
      return WarnOfChangesByHand(manifest, reporter);
    }
    ASSIGN_OR_RETURN(const bool has_days, HasDays());
    if (!has_days) return RequireNoStrangers();
    if (!manifest.empty()) return ExplainRefusal(manifest);
    return Failure("the repository has days that this state has not adopted, so ", Name(),
                   " would replace them; ", kAdoptRemedy);
  }

 private:
  std::string Name() const { return absl::StrCat("release ", release_.manifest().sequence); }

  absl::StatusOr<std::string> DigestWithoutManifest() const {
    FileDigests digests;
    for (const auto& [path, id] : files_) {
      ASSIGN_OR_RETURN(std::string bytes, objects_.ReadBlob(id));
      digests[path] = Sha256Hex(WithPlainLineEnds(std::move(bytes)));
    }
    return DigestOfFiles(digests);
  }

  // A daily file that cannot be read counts as having days.
  absl::StatusOr<bool> HasDays() const {
    for (const auto& [path, id] : files_) {
      if (!MonthOfDailyPath(path)) continue;
      ASSIGN_OR_RETURN(const std::string bytes, objects_.ReadBlob(id));
      const std::optional<std::set<Date>> dates = DatesIn(bytes);
      if (!dates || !dates->empty()) return true;
    }
    return false;
  }

  bool IsStranger(const std::string& path) const {
    return !release_.files().contains(path) && Path(path).filename() != ".gitkeep";
  }

  // A first release does not clear out a data/ folder that serves another purpose.
  absl::Status RequireNoStrangers() const {
    for (const auto& file : files_) {
      if (!IsStranger(file.first) || MonthOfDailyPath(file.first)) continue;
      return Failure("the repository has ", Quoted(file.first), ", and data/ may hold releases ",
                     "alone; move it elsewhere, or check that --repo is right");
    }
    return absl::OkStatus();
  }

  absl::Status RequireAllDays() const {
    std::set<Date> missing;
    for (const auto& [path, id] : files_) {
      if (!MonthOfDailyPath(path) || IdAt(release_.files(), path) == id) continue;
      ASSIGN_OR_RETURN(std::string bytes, objects_.ReadBlob(id));
      const std::set<Date> published = DatesIn(bytes).value_or(std::set<Date>());
      std::set<Date> offered;
      if (release_.files().contains(path)) {
        ASSIGN_OR_RETURN(bytes, release_.Read(path));
        offered = DatesIn(bytes).value_or(std::set<Date>());
      }
      std::ranges::set_difference(published, offered, std::inserter(missing, missing.end()));
    }
    for (const DateRange& range : release_.manifest().retracted) {
      std::erase_if(missing, [&](Date date) { return range.Holds(date); });
    }
    if (missing.empty()) return absl::OkStatus();
    return Failure(Name(), " is short of days: it lacks ", Counted(std::ssize(missing), "day"),
                   " that the repository has, from ", FormatDate(*missing.begin()), " to ",
                   FormatDate(*missing.rbegin()), "; collect them with `daybook run --since ",
                   FormatDate(*missing.begin()), " --until ", FormatDate(*missing.rbegin() + 1),
                   "`, or ", kAdoptRemedy);
  }

  // Looks only at the files that the commit will change, which are few.
  absl::Status WarnOfChangesByHand(const std::string& manifest_bytes, Reporter& reporter) const {
    const absl::StatusOr<Manifest> manifest = ParseManifest(manifest_bytes);
    int64_t changed = DigestOfManifest(manifest_bytes) == Sha256Hex(manifest_bytes) ? 0 : 1;
    for (const auto& [path, id] : files_) {
      if (path == kManifestPath || IdAt(release_.files(), path) == id) continue;
      if (!manifest.ok() || !manifest->files.contains(path)) {
        changed += IsStranger(path) ? 1 : 0;
        continue;
      }
      if (IdAt(release_.known(), manifest->files.at(path)) == id) continue;
      ASSIGN_OR_RETURN(const std::string bytes, objects_.ReadBlob(id));
      changed += Sha256Hex(bytes) == manifest->files.at(path) ? 0 : 1;
    }
    if (changed > 0) {
      reporter.Warn(absl::StrCat("the branch has ", Counted(changed, "file"), " under data/ that ",
                                 "the gate did not sign; the release replaces or removes them, ",
                                 "and `git log -- data _data` shows who made the change"));
    }
    return absl::OkStatus();
  }

  // The digest of the branch's latest manifest that is numbered no higher than the release; empty
  // if there is none.
  absl::StatusOr<std::string> DigestAtReleaseTime() const {
    for (ObjectId commit = commit_; !commit.empty();) {
      ASSIGN_OR_RETURN(const ObjectId blob, objects_.FileAt(commit, kManifestPath));
      if (blob.empty()) break;
      ASSIGN_OR_RETURN(const std::string bytes, objects_.ReadBlob(blob));
      const absl::StatusOr<Manifest> manifest = ParseManifest(bytes);
      if (manifest.ok() && manifest->sequence <= release_.manifest().sequence) {
        return DigestOfManifest(bytes);
      }
      ASSIGN_OR_RETURN(commit, objects_.FirstParent(commit));
    }
    return std::string();
  }

  absl::Status ExplainRefusal(const std::string& manifest_bytes) const {
    const absl::StatusOr<Manifest> held = ParseManifest(manifest_bytes);
    if (!held.ok()) {
      return Failure("in the repository, ", held.status().message(),
                     ". If it was changed by hand, ", "undo that with `git revert`");
    }
    if (held->ledger_id != release_.manifest().ledger_id) {
      return Failure(Name(), " is from another ledger (",
                     release_.manifest().ledger_id.substr(0, 8), ") than the repository's days (",
                     held->ledger_id.substr(0, 8), "), as when state is new or was lost; check ",
                     "--state and --repo, and if they are right, ", kAdoptRemedy);
    }
    ASSIGN_OR_RETURN(const std::string then, DigestAtReleaseTime());
    if (then == release_.digest()) {
      return Failure(Name(), " is replayed: it was published before, and the repository has gone ",
                     "on to release ", held->sequence, "; publish from the gate's own outbox or, ",
                     "if the state was restored from a backup, ", kAdoptRemedy);
    }
    if (then.empty() || release_.DescendsFrom(then)) {
      return Failure(Name(), " is older than the repository's release ", held->sequence,
                     ": it is replayed, or from a restored backup that has forked; publish from ",
                     "the gate's own outbox or, after a restore, ", kAdoptRemedy);
    }
    return Failure(Name(), " has forked from the repository: it does not descend from release ",
                   held->sequence, " there, as when state is restored from a backup, or a copy ",
                   "of it also publishes. If `git log -- data/manifest.json` shows an edit by ",
                   "hand, undo it with `git revert`; otherwise ", kAdoptRemedy);
  }

  const Objects& objects_;
  ObjectId commit_;
  FileIds files_;
  const SignedRelease& release_;
};

}  // namespace

absl::Status CheckSuccession(const Objects& objects, const ObjectId& commit,
                             const SignedRelease& release, Reporter& reporter) {
  ASSIGN_OR_RETURN(FileIds files, objects.PublishedFiles(commit));
  return Succession(objects, commit, std::move(files), release).Check(reporter);
}

absl::StatusOr<std::optional<Date>> LastDay(const SignedRelease& release) {
  for (auto file = release.files().rbegin(); file != release.files().rend(); ++file) {
    if (!MonthOfDailyPath(file->first)) continue;
    ASSIGN_OR_RETURN(const std::string bytes, release.Read(file->first));
    const std::optional<std::set<Date>> dates = DatesIn(bytes);
    if (dates && !dates->empty()) return std::optional<Date>(*dates->rbegin());
  }
  return std::optional<Date>();
}

}  // namespace daybook::publish
