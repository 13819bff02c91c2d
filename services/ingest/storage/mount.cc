#include "services/ingest/storage/mount.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <absl/types/span.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/commands/answer_rows.h"
#include "services/ingest/storage/host_command.h"

namespace daybook::ingest {
namespace {

struct FindmntRow {
  absl::string_view type, device, source, root, size, used, available;
};
constexpr AnswerColumn<FindmntRow> kFindmntColumns[] = {
    {"FSTYPE", &FindmntRow::type},    {"MAJ:MIN", &FindmntRow::device},
    {"SOURCE", &FindmntRow::source},  {"FSROOT", &FindmntRow::root},
    {"SIZE", &FindmntRow::size},      {"USED", &FindmntRow::used},
    {"AVAIL", &FindmntRow::available}};

// The exit code of a path that cannot be entered.
constexpr int kNoFolder = 66;

bool IsLocal(const FindmntRow& row) {
  return row.type == "tmpfs" || row.type == "overlay" ||
         (absl::StartsWith(row.source, "/dev/") && row.type != "gpfs");
}

// Two mounts are asked moments apart, while jobs write.
bool Close(int64_t a, int64_t b) { return std::abs(a - b) <= std::max(a, b) / 1000; }

// A folder with a quota shows figures of its own. An NFS server's nested exports are separate.
bool IsInside(const Mount& inner, const Mount& outer) {
  return !absl::StartsWith(inner.type, "nfs") && inner.folder != outer.folder &&
         absl::StartsWith(inner.folder, outer.folder) && inner.space.used <= outer.space.used;
}

// What `mount` adds to the `counted` ones. A mount does not say which pool it draws on, so two
// mounts of one store are taken to share space where their figures are alike.
Space NewSpace(const Mount& mount, absl::Span<const Mount> counted) {
  Space space = mount.space;
  for (const Mount& other : counted) {
    if (other.store != mount.store) continue;
    const bool same_free = Close(mount.space.available, other.space.available);
    if (IsInside(mount, other) || (same_free && Close(mount.space.used, other.space.used))) {
      return {};
    }
    // Volumes of one fixed size have like free space whenever they are nearly empty.
    if (same_free && mount.size != other.size) space.available = 0;
  }
  return space;
}

}  // namespace

absl::StatusOr<Mount> ParseMount(absl::string_view text, const std::string& host) {
  // Of mounts on top of each other, as after an automount, the last one shows.
  const bool whole = absl::ConsumeSuffix(&text, "\n");
  const std::optional<FindmntRow> row =
      SplitRow(text.substr(text.rfind('\n') + 1), ' ', kFindmntColumns);
  Mount mount;
  if (!whole || !row || !ParseBytes(row->size, mount.size) ||
      !ParseBytes(row->used, mount.space.used) ||
      !ParseBytes(row->available, mount.space.available) || mount.size == 0) {
    return Failure("findmnt gives no size for it; check that `df` shows one there");
  }
  if (row->type == "zfs") {
    return Failure(
        "a ZFS mount leaves out the datasets inside it; give `dataset` in place of `path`");
  }
  mount.type = std::string(row->type);
  if (IsLocal(*row)) {
    // A container sees this in place of a mount that its host lacks. Btrfs mounts subvolumes so.
    if (row->root != "/" && row->type != "btrfs") {
      return Failure("`path` is only a folder of a local disk, bound there; mount the file system ",
                     "first, or set `path` to where the whole disk is mounted");
    }
    mount.store = absl::StrCat(host, " ", row->device);
    return mount;
  }
  const size_t slash = std::min(row->source.find('/'), row->source.size());
  mount.store = absl::StrCat(row->type, " ", row->source.substr(0, slash));
  mount.folder = absl::StrCat(absl::StripSuffix(row->source.substr(slash), "/"),
                              absl::StripSuffix(row->root, "/"), "/");
  return mount;
}

absl::StatusOr<Mount> ReadMount(const StorageConfig& config, const Filesystem& filesystem,
                                const std::function<bool()>& cancelled) {
  // Entering the folder follows links, and wakes an automounter.
  const std::string script = absl::StrCat(
      "cd \"$0\" || exit ", kNoFolder, "; exec findmnt --bytes --raw --noheadings --nofsroot ",
      "--output ", ColumnNames(kFindmntColumns, ","), " --mountpoint .");
  ASSIGN_OR_RETURN(
      const CommandResult result,
      RunOnHost(config, filesystem.host, {"/bin/sh", "-c", script, filesystem.path}, cancelled));
  if (result.exit_code == 0) return ParseMount(result.output, filesystem.host);
  if (result.exit_code == kNoFolder) {
    return Failure("cannot enter ", Quoted(filesystem.path),
                   "; mount it and let this user in, or correct `path` in cluster.yaml");
  }
  if (result.exit_code == 1 && !absl::StrContains(result.errors, "findmnt")) {
    return Failure("nothing is mounted at ", Quoted(filesystem.path),
                   "; mount it, or set `path` in cluster.yaml to the mount point itself");
  }
  return Failure("findmnt ended with status ", result.exit_code,
                 "; install util-linux 2.28 or later on that machine");
}

Space SpaceOf(std::vector<Mount> mounts) {
  // Outer folders first.
  std::ranges::stable_sort(mounts, {}, &Mount::folder);
  Space total;
  for (size_t i = 0; i < mounts.size(); ++i) total.Add(NewSpace(mounts[i], {mounts.data(), i}));
  return total;
}

}  // namespace daybook::ingest
