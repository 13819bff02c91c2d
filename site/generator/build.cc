#include "site/generator/build.h"

#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/crypto/digest.h"
#include "format/release/paths.h"
#include "format/verify/checkout.h"
#include "site/data/published.h"
#include "site/generator/files.h"
#include "site/generator/frame.h"
#include "site/output/brand.h"
#include "site/output/folder.h"
#include "site/page/bundle.h"
#include "site/pages/words.h"

namespace daybook::site {
namespace {

absl::StatusOr<Published> VerifyAndLoad(const SiteSource& source) {
  ASSIGN_OR_RETURN(
      const CheckoutVerdict verdict,
      VerifyCheckout(source.repository, {.config = source.config, .gate_key = source.gate_key}));
  if (!verdict.ok()) {
    return At(absl::StrCat(source.repository.string(), ": no page was written"),
              verdict.ToStatus());
  }
  return Published::Load(source.repository);
}

// The folder of one cluster among several. Two of one name are most likely one, given twice.
absl::StatusOr<std::string> FolderOf(const Published& data,
                                     const std::vector<SiteCluster>& earlier) {
  const std::string& name = data.policy().cluster_name;
  const std::string slug = page::Slug(name);
  std::string folder =
      absl::StrCat("clusters/", slug.empty() ? Sha256Hex(name).substr(0, 8) : slug, "/");
  for (const SiteCluster& cluster : earlier) {
    if (cluster.folder != folder) continue;
    return UsageError("two repositories are of the cluster ", Quoted(name),
                      "; give each cluster once, ",
                      "and each its own cluster_name in sources.yaml");
  }
  return folder;
}

// Gives the number of pages.
absl::StatusOr<int64_t> WriteSite(const BuildOptions& options) {
  const bool several = options.sources.size() > 1;
  std::list<Published> data;
  std::list<Names> names;
  std::vector<SiteCluster> clusters;
  for (const SiteSource& source : options.sources) {
    ASSIGN_OR_RETURN(Published one, VerifyAndLoad(source));
    ASSIGN_OR_RETURN(const std::string folder, FolderOf(one, clusters));
    data.push_back(std::move(one));
    clusters.push_back({data.back(), names.emplace_back(data.back()), several ? folder : ""});
  }

  const SiteConfig shared = options.appearance ? *options.appearance : SiteConfig{};
  std::vector<std::string> cluster_names;
  std::vector<Brand> brands;
  for (size_t i = 0; i < clusters.size(); ++i) {
    const Config* config = options.sources[i].config;
    SiteConfig own = config && !options.appearance ? config->site : shared;
    // The shared title is that of all the clusters together.
    if (several && options.appearance) own.title.clear();
    cluster_names.push_back(clusters[i].data.policy().cluster_name);
    ASSIGN_OR_RETURN(brands.emplace_back(), LoadBrand(own, cluster_names.back()));
  }
  if (several) {
    ASSIGN_OR_RETURN(brands.emplace_back(), LoadBrand(shared, Listed(cluster_names)));
  }
  ASSIGN_OR_RETURN(const page::Bundle bundle, page::LoadBundle());

  ASSIGN_OR_RETURN(const std::unique_ptr<SiteFolder> folder,
                   SiteFolder::Begin(options.out, options.out_flag));
  folder->Add(kScriptPath, bundle.script);
  folder->Add(kStylePath, bundle.style);
  folder->Add(kLicensesPath, bundle.licenses);
  int64_t pages = several ? AddJointPages(clusters, brands.back(), *folder) : 0;
  for (size_t i = 0; i < clusters.size(); ++i) pages += AddCluster(clusters[i], brands[i], *folder);
  RETURN_IF_ERROR(folder->Finish());
  return pages;
}

}  // namespace

absl::StatusOr<BuiltSite> BuildSite(const BuildOptions& options) {
  for (const SiteSource& source : options.sources) {
    // Pages among the data would fail its next check.
    if (!IsWithin(options.out, source.repository / kDataFolder)) continue;
    return UsageError(options.out.string(),
                      ": inside the repository's data; give --out another folder");
  }
  RETURN_IF_ERROR(CheckSiteFolder(options.out, options.out_flag));
  ASSIGN_OR_RETURN(const int64_t pages, WriteSite(options));
  return BuiltSite{Resolved(options.out) / "index.html", pages};
}

}  // namespace daybook::site
