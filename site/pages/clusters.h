// The pages of several clusters, and what they draw on. They add only what can be added.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "site/data/names.h"
#include "site/data/published.h"
#include "site/data/time_axis.h"
#include "site/pages/headlines.h"

namespace daybook::site {

inline constexpr char kSameNameSentence[] = "Rows of the same name are added up.";
inline constexpr char kJointSentence[] =
    "Each cluster adds the days that it has published, in its own time zone. An hour counts the "
    "same on every cluster, whatever its hardware.";

struct SiteCluster {
  // Its own period of that name; null if it has no day in it.
  const PagePeriod* Own(const std::string& id) const { return data.periods().Find(id); }

  const Published& data;
  const Names& names;
  // Its own pages, from the top of the site, with a final slash.
  std::string folder;
};
using Clusters = std::vector<SiteCluster>;

// None unless every cluster that has either period can compare the two.
std::optional<LikeForLike> JointComparison(const Clusters& clusters, const PagePeriod& period,
                                           int months_back);

Headlines JointHeadlines(const Clusters& clusters, const PagePeriod& period);

// Each cluster's name in the legend leads to its own `file`.
Chart HoursByCluster(const Clusters& clusters, Resource resource, const std::string& file,
                     absl::FunctionRef<TimeAxis(const Published&)> axis_of);

// The overview of several clusters together, or their report.
Document JointPage(const Clusters& clusters, const PagePeriod& period, bool report);
// Of one cluster or several. `periods` are those that any of them has.
Document RangePage(const Clusters& clusters, const Periods& periods);

}  // namespace daybook::site
