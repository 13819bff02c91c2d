#include "services/privacy-gate/rules/rules.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "common/crypto/digest.h"
#include "joblog/job/job.h"

namespace daybook::gate {

std::string Rules::Fingerprint() const {
  const PrivacyConfig& privacy = config_.privacy;
  std::string text =
      absl::StrCat(privacy.k, " ", privacy.max_share, " ", privacy.reporting_year_starts, "\n",
                   absl::StrJoin(config_.groups.partitions, ","), "\n",
                   absl::StrJoin(config_.groups.qos, ","), "\n");
  for (const auto& [name, model] : config_.cluster.gpu_models) absl::StrAppend(&text, name, ",");
  return Sha256Hex(absl::StrCat(text, "\n", allowlist_.Text()));
}

std::optional<int64_t> Rules::HeadCount(std::optional<int64_t> people) const {
  if (differencing() && people && *people > 0 && !Enough(*people)) return std::nullopt;
  return people;
}

Period Rules::YearOf(Month month) const {
  return Period::YearFrom(month -
                          (month.month() + 12 - config_.privacy.reporting_year_starts) % 12);
}

bool Rules::SettlesSince(Month month, Date last_run) const {
  const auto within = [&](Date first, Date last) {
    return Settled(Period(first)) && SettlesOn(Period(last)) > last_run;
  };
  const Date year_end = YearOf(month).last();
  return within(Date(month), Period(month).last()) || within(year_end, year_end);
}

bool Rules::StillPasses(const v1::Block& block) const {
  return Enough(block.margin()) && block.largest_share() <= config_.privacy.max_share;
}

Owners Rules::ShownAs(const v1::Block& block) const {
  if (block.withdrawn() || !block.unmatched_dates().empty() || !StillPasses(block)) return {};
  return allowlist_.OwnersOf(block);
}

absl::string_view Rules::Model(const std::string& name) const {
  if (name == kUnspecifiedModel || config_.cluster.gpu_models.contains(name)) return name;
  return kOtherLabel;
}

absl::string_view Rules::Partition(const std::string& name) const {
  if (config_.groups.partitions.contains(name)) return name;
  return kOtherLabel;
}

absl::string_view Rules::Qos(const std::string& name) const {
  if (config_.groups.qos.contains(name)) return name;
  return kOtherLabel;
}

}  // namespace daybook::gate
