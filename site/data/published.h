// One cluster's verified repository, as its pages see it. Figures that an older format lacks are
// simply missing.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/files.h"
#include "format/read/json.h"
#include "format/verify/policy.h"
#include "format/verify/repository.h"
#include "joblog/job/resource.h"
#include "site/data/periods.h"

namespace daybook::site {

class Published {
 public:
  // A repository without a day is an error.
  static absl::StatusOr<Published> Load(const Path& root);

  const Repository& repository() const { return repository_; }
  const Policy& policy() const { return repository_.policy(); }
  bool differencing() const { return policy().protection == Protection::kDifferencing; }
  // "storage" is data/storage.json.
  Json File(absl::string_view name) const { return repository_.File(name); }

  const Periods& periods() const { return periods_; }
  Date first_day() const { return periods_.first_day(); }
  Date last_day() const { return periods_.last_day(); }
  // Each is missing if it is not published. A day has the rows of the largest groups only.
  Json Day(Date date) const;
  Json Rollup(const std::string& id) const;
  Json Rollup(const PagePeriod& period) const { return Rollup(period.id); }

  // Whether the figures of a period that ends on `end` have stopped changing.
  bool IsSettled(const Json& figures, Date end) const;
  // The last day that a period's label tables, week and cost take in; none until there is one.
  std::optional<Date> DetailThrough(const PagePeriod& period) const;

  // What the cluster has ever had or allocated. GPUs come first if most jobs use them.
  const std::vector<Resource>& resources() const { return resources_; }
  // The same without memory: what groups are ranked by.
  const std::vector<Resource>& processors() const { return processors_; }
  bool Has(Resource resource) const { return std::ranges::count(resources_, resource) > 0; }

  // The entry of the capacity timeline that is in force on `date`.
  Json CapacityOn(Date date) const;
  // What people call a GPU model's key.
  std::string ModelName(const std::string& key) const;

 private:
  explicit Published(Repository repository) : repository_(std::move(repository)) {}
  std::vector<PagePeriod> ReadPeriods(absl::string_view file);
  void FindResources();

  Repository repository_;
  Periods periods_;
  std::map<std::string, Json> rollups_;
  std::vector<Resource> resources_;
  std::vector<Resource> processors_;
};

}  // namespace daybook::site
