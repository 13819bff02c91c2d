#include "site/data/published.h"

#include <iterator>

#include "common/base/status.h"
#include "format/schema/resource_keys.h"
#include "joblog/job/job.h"
#include "site/data/names.h"

namespace daybook::site {
namespace {

// Those that some chart of the month's days may draw.
Repository::GroupsByMonth ChartedGroups(const Published& data) {
  Repository::GroupsByMonth groups;
  for (const char* file : {"rollups/monthly", "rollups/yearly", "rollups/reporting-yearly"}) {
    for (const Json& rollup : data.repository().Periods(file)) {
      const PagePeriod period =
          PagePeriod::Named(rollup.Text("period"), data.policy().reporting_year_starts);
      const NameRanking ranking = RankingOf(data, rollup, Level::kGroup);
      for (const Resource resource : {Resource::kCpu, Resource::kGpu}) {
        for (const NamedRow* row : Largest(ranking, resource)) {
          for (absl::CivilMonth month(period.start); Date(month) <= period.end; ++month) {
            groups[month].insert(row->name);
          }
        }
      }
    }
  }
  return groups;
}

}  // namespace

absl::StatusOr<Published> Published::Load(const Path& root) {
  ASSIGN_OR_RETURN(Repository repository, Repository::Load(root));
  Published data(std::move(repository));
  RETURN_IF_ERROR(data.repository_.LoadDays(ChartedGroups(data)));
  data.periods_.months = data.ReadPeriods("rollups/monthly");
  data.periods_.calendar_years = data.ReadPeriods("rollups/yearly");
  data.periods_.fiscal_years = data.ReadPeriods("rollups/reporting-yearly");
  if (data.periods_.months.empty() || data.periods_.calendar_years.empty()) {
    return Failure(root.string(), ": no day is published yet; run `daybook run` first");
  }
  data.FindResources();
  return data;
}

std::vector<PagePeriod> Published::ReadPeriods(absl::string_view file) {
  const std::map<Date, Json>& days = repository_.days();
  std::vector<PagePeriod> periods;
  for (const Json& rollup : repository_.Periods(file)) {
    PagePeriod period = PagePeriod::Named(rollup.Text("period"), policy().reporting_year_starts);
    const auto first = days.lower_bound(period.start);
    const auto after = days.upper_bound(period.end);
    if (first == after) continue;
    period.first = first->first;
    period.last = std::prev(after)->first;
    period.open = period.end > days.rbegin()->first;
    period.settled = IsSettled(rollup, period.end);
    rollups_[period.id] = rollup;
    periods.push_back(std::move(period));
  }
  return periods;
}

void Published::FindResources() {
  double gpu_jobs = 0;
  double cpu_jobs = 0;
  for (const PagePeriod& year : periods_.calendar_years) {
    for (const auto& [size, jobs] : Rollup(year).Members("jobs.by_size")) {
      if (size == "not_started") continue;
      (size == "cpu_only" ? cpu_jobs : gpu_jobs) += jobs.Number().value_or(0);
    }
  }
  resources_ = {Resource::kCpu, Resource::kGpu, Resource::kMemory};
  if (gpu_jobs > cpu_jobs) std::swap(resources_[0], resources_[1]);
  std::erase_if(resources_, [this](Resource resource) {
    const auto& days = repository_.days();
    const ResourceKeys& keys = KeysOf(resource);
    return std::ranges::none_of(days, [&keys](const auto& day) {
      return day.second.Number(keys.allocated) > 0 ||
             day.second.At(keys.capacity).Number("reported") > 0;
    });
  });
  processors_ = resources_;
  std::erase(processors_, Resource::kMemory);
}

Json Published::Day(Date date) const {
  const auto day = repository_.days().find(date);
  return day == repository_.days().end() ? Json() : day->second;
}

Json Published::Rollup(const std::string& id) const {
  const auto rollup = rollups_.find(id);
  return rollup == rollups_.end() ? Json() : rollup->second;
}

bool Published::IsSettled(const Json& figures, Date end) const {
  if (figures.At("settled").present()) return figures.Flag("settled");
  return end + policy().resettle_days <= repository_.days().rbegin()->first;
}

std::optional<Date> Published::DetailThrough(const PagePeriod& period) const {
  if (!policy().HasMonthlyDetail()) return period.last;
  return ParseDate(Rollup(period).Text("detail_through"));
}

Json Published::CapacityOn(Date date) const {
  Json in_force;
  for (const Json& entry : File("capacity").Items("timeline")) {
    if (ParseDate(entry.Text("effective")) <= date) in_force = entry;
  }
  return in_force;
}

std::string Published::ModelName(const std::string& key) const {
  std::string display = File("capacity").At("models").Member(key).Text("display");
  if (!display.empty()) return display;
  if (key == kUnspecifiedModel) return "Model not recorded";
  return key == "other" ? policy().fallback.name : key;
}

}  // namespace daybook::site
