// Which files a site has, and their bytes.
#pragma once

#include <cstdint>

#include "site/output/brand.h"
#include "site/output/folder.h"
#include "site/pages/clusters.h"

namespace daybook::site {

// Adds a cluster's pages, CSV files, schemas and published files, in its folder. That is empty for
// a site of one cluster. Both functions give the number of pages.
int64_t AddCluster(const SiteCluster& cluster, const Brand& brand, SiteFolder& site);
int64_t AddJointPages(const Clusters& clusters, const Brand& brand, SiteFolder& site);

}  // namespace daybook::site
