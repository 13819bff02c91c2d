#include "services/aggregate/update/agreement.h"

#include <absl/strings/str_cat.h>

#include "common/base/text.h"

namespace daybook::aggregate {

std::optional<Disagreement> FindDisagreement(const Facts& facts, const Calendar& calendar,
                                             const v1::DescribeResponse* ingest, Instant now,
                                             bool accept_new_secret) {
  if (ingest != nullptr && ingest->timezone() != calendar.name()) {
    return Disagreement{"timezone",
                        absl::StrCat("ingest's timezone is ", Quoted(ingest->timezone()),
                                     " and aggregate's is ", Quoted(calendar.name())),
                        "give both the same sources.yaml", true};
  }
  if (!facts.timezone.empty() && facts.timezone != calendar.name()) {
    return Disagreement{
        "timezone",
        absl::StrCat("sources.yaml: timezone is ", Quoted(calendar.name()),
                     ", but the stored days are those of ", Quoted(facts.timezone),
                     ", and hours near midnight would be lost or counted twice"),
        "set it back, or carry the published days into fresh state with `daybook adopt`", true};
  }
  if (calendar.DateOf(now) < calendar.DateOf(facts.last_now)) {
    return Disagreement{
        "clock",
        absl::StrCat("the clock has gone back: it is ", calendar.Format(now),
                     ", but an earlier run was at ", calendar.Format(facts.last_now)),
        "correct the clock or --now; to collect past days, use --since and --until"};
  }
  if (ingest != nullptr && facts.secret != 0 && facts.secret != ingest->secret_fingerprint() &&
      !accept_new_secret) {
    return Disagreement{
        "user secret", "the user-name secret is not the one that the stored days were made with",
        "restore the old secret, or run once with --accept-new-secret, after which people cannot "
        "be matched with those of earlier days"};
  }
  return std::nullopt;
}

}  // namespace daybook::aggregate
