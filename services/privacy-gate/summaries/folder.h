// The folder of job summaries on the cluster:
//   UID/YYYY-MM-DD.json   readable by that uid alone
//   .done/YYYY-MM-DD      the count of runs with which that day was summarised in full
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/files.h"
#include "daybook/v1/summary.pb.h"

namespace daybook::gate {

// Refuses a folder that has no ACLs, that anyone else can change, or that lies in the outbox. It
// changes nothing.
absl::Status CheckSummaryFolder(const Path& folder, const Path& outbox);

class SummaryFolder {
 public:
  static absl::StatusOr<SummaryFolder> Open(const Path& folder, const Path& outbox,
                                            const Calendar& calendar);

  // Adds `runs` to that user's file of the day. A figure that is there already is kept where the
  // new one rests on less data, as after Prometheus has dropped the day. The file appears whole,
  // and has its ACL before it has content.
  absl::Status Write(uint32_t uid, Date date, std::vector<v1::RunSummary> runs) const;

  std::optional<int64_t> RunsDone(Date date) const;
  absl::Status MarkDone(Date date, int64_t runs) const;

  // Deletes the days before `first_kept`.
  absl::Status Prune(Date first_kept) const;

 private:
  SummaryFolder(Path path, Calendar calendar)
      : path_(std::move(path)), calendar_(std::move(calendar)) {}

  Path path_;
  Calendar calendar_;
};

}  // namespace daybook::gate
