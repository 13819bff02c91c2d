#include "site/pages/sizes.h"

#include <algorithm>
#include <optional>

#include <absl/strings/str_cat.h>

namespace daybook::site {
namespace {

int From(const Json& bin) { return static_cast<int>(bin.Number("from").value_or(0)); }

// The largest size of the format's bin that starts at `from`; none for the last.
std::optional<int> UsualTo(const std::vector<int>& edges, int from) {
  const auto next = std::ranges::upper_bound(edges, from);
  return next == edges.end() ? std::nullopt : std::optional<int>(*next - 1);
}

std::optional<int> To(const std::vector<int>& edges, const Json& bin) {
  for (const auto& [key, value] : bin.Members()) {
    if (key != "to") continue;
    const Value to = value.Number();
    return to ? std::optional<int>(static_cast<int>(*to)) : std::nullopt;
  }
  return UsualTo(edges, From(bin));
}

}  // namespace

std::vector<Json> Binning::BinsOf(const Json& month) const {
  std::vector<Json> bins = month.Items(key);
  std::erase_if(bins, [](const Json& bin) { return !bin.Number("jobs"); });
  return bins;
}

std::string Binning::Label(const Json& bin) const {
  const std::optional<int> to = To(edges, bin);
  if (!to) return absl::StrCat(From(bin), "+");
  return to == From(bin) ? absl::StrCat(*to) : absl::StrCat(From(bin), "–", *to);
}

std::string Binning::Name(const Json& bin) const {
  if (Label(bin) == "0") return absl::StrCat("No ", noun);
  return absl::StrCat(Label(bin), " ", noun, Label(bin) == "1" ? "" : "s");
}

bool Binning::IsJoined(const Json& bin) const {
  return To(edges, bin) != UsualTo(edges, From(bin));
}

TimeAxis WorkloadMonths(const Published& data, const PagePeriod& period) {
  return TimeAxis::Months(data, period.first, period.last)
      .Over(data.File("workload").At("months"), "month");
}

std::vector<Binning> BinningsOf(const Published& data, const Json& month) {
  std::vector<Binning> binnings;
  for (const Resource resource : data.processors()) {
    binnings.push_back(resource == Resource::kGpu
                           ? Binning{"by_gpus", "GPU", {0, 1, 2, 5, 9, 17}}
                           : Binning{"by_cores", "core", {kCoreEdges.begin(), kCoreEdges.end()}});
  }
  binnings.push_back({"by_nodes", "node", {1, 2, 5, 9, 17, 65, 257}});
  std::erase_if(binnings, [&month](const Binning& each) { return each.BinsOf(month).empty(); });
  return binnings;
}

std::string BinNote(const Published& data) {
  const bool joins = data.policy().HasMonthlyDetail();
  return absl::StrCat("A size that fewer than ", data.policy().k, " people ran ",
                      joins ? "is joined to its neighbour." : "is left out.");
}

}  // namespace daybook::site
