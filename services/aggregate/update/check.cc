#include <unistd.h>

#include <string>

#include <absl/strings/str_cat.h>

#include "common/base/text.h"
#include "services/aggregate/update/agreement.h"
#include "services/aggregate/update/update.h"

namespace daybook::aggregate {
namespace {

void AddFinding(v1::CheckStateResponse& response, v1::Finding::Level level,
                const std::string& subject, absl::string_view detail,
                absl::string_view remedy = "") {
  v1::Finding& finding = *response.add_findings();
  finding.set_level(level);
  finding.set_subject(subject);
  finding.set_detail(std::string(detail));
  finding.set_remedy(std::string(remedy));
}

// An error reads "PLACE: CAUSE; REMEDY".
void AddFault(v1::CheckStateResponse& response, const std::string& subject,
              const absl::Status& status, absl::string_view usual_remedy) {
  const absl::string_view text = status.message();
  const size_t cut = text.find("; ");
  AddFinding(response, v1::Finding::LEVEL_FAULT, subject, text.substr(0, cut),
             cut == absl::string_view::npos ? usual_remedy : text.substr(cut + 2));
}

void CheckDays(const DayIndex& days, v1::CheckStateResponse& response) {
  if (days.empty()) {
    AddFinding(response, v1::Finding::LEVEL_OK, "state", "no days yet");
    return;
  }
  const auto text = [](int32_t date) { return FormatDate(DateOfNumber(date)); };
  const auto count = static_cast<int64_t>(days.size());
  const int32_t first = days.begin()->first;
  const int32_t last = days.rbegin()->first;
  AddFinding(response, v1::Finding::LEVEL_OK, "state",
             absl::StrCat(Counted(count, "day"), " from ", text(first), " to ", text(last),
                          ", all readable"));
  if (count == last - first + 1) return;
  int32_t since = first;
  while (days.contains(since)) ++since;
  AddFinding(response, v1::Finding::LEVEL_WARNING, "history",
             absl::StrCat(Counted(last - first + 1 - count, "day"), " in between never collected"),
             absl::StrCat("fill the first gap with `daybook run --since ", text(since), " --until ",
                          text(days.lower_bound(since)->first), "`"));
}

void CheckStore(const Config& config, const Path& state, Instant now,
                const v1::DescribeResponse* ingest, v1::CheckStateResponse& response) {
  if (Exists(state) && access(state.c_str(), W_OK | X_OK) != 0) {
    AddFinding(response, v1::Finding::LEVEL_FAULT, "state",
               absl::StrCat(state.string(), " is not writable"),
               "check its owner and mode, and that its file system is not read-only");
    return;
  }
  absl::StatusOr<Store> store = Store::Open(state, Store::Access::kTrial);
  if (const absl::Status status = store.ok() ? store->Check() : store.status(); !status.ok()) {
    AddFault(response, "state", status, "check the state folder and its disk");
    return;
  }
  CheckDays(store->days(), response);
  if (const auto fault = FindDisagreement(store->facts(), config.calendar, ingest, now, false)) {
    AddFinding(response, v1::Finding::LEVEL_FAULT, fault->subject, fault->cause, fault->remedy);
  }
}

}  // namespace

v1::CheckStateResponse CheckState(const Config& config, const Path& state, Instant now,
                                  Source& source) {
  v1::CheckStateResponse response;
  const absl::StatusOr<v1::DescribeResponse> ingest = source.Describe();
  CheckStore(config, state, now, ingest.ok() ? &*ingest : nullptr, response);
  const absl::StatusOr<v1::CheckSourcesResponse> sources =
      ingest.ok() ? source.CheckSources(now) : ingest.status();
  if (sources.ok()) {
    response.mutable_findings()->MergeFrom(sources->findings());
  } else {
    AddFault(response, "ingest", sources.status(),
             "check that daybook-ingest runs and, if it is remote, its address and certificates");
  }
  return response;
}

}  // namespace daybook::aggregate
