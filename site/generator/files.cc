#include "site/generator/files.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "format/schema/json_schema.h"
#include "site/generator/frame.h"
#include "site/output/csv.h"
#include "site/page/layout.h"
#include "site/pages/words.h"

namespace daybook::site {
namespace {

class PageWriter {
 public:
  PageWriter(const Outline& outline, std::string folder, SiteFolder& site)
      : outline_(outline), folder_(std::move(folder)), site_(site) {
    const Brand& brand = outline.brand;
    if (!brand.logo_path.empty()) site.Add(folder_ + brand.logo_path, brand.logo_bytes);
  }

  void Add(const Place& place, page::Document document) {
    page::DropBlanks(document);
    const std::string own = place.period ? Dated(*place.period, place.file) : place.path;
    std::set<std::string> taken;
    const page::SaveSheet save = [&](const page::Sheet& sheet) {
      std::string path =
          absl::StrCat("csv/", absl::StripSuffix(own, ".html"), "-", page::Slug(sheet.title));
      while (!taken.insert(path).second) path += "-2";
      path += ".csv";
      site_.Add(folder_ + path, SheetCsv(sheet));
      return path;
    };
    site_.Add(folder_ + place.path, RenderPage(outline_, place, document, save));
    ++pages;
  }

  // One page in the folder of each period, and the leading year's once more at the top.
  void AddForEachPeriod(const std::string& file,
                        const std::function<page::Document(const PagePeriod&)>& make) {
    for (const PagePeriod* period : outline_.periods.All()) {
      Add({Dated(*period, file), file, period}, make(*period));
    }
    const PagePeriod& leading = outline_.periods.Leading();
    Add({file, file, &leading}, make(leading));
  }

  int64_t pages = 0;

 private:
  const Outline& outline_;
  std::string folder_;
  SiteFolder& site_;
};

Outline OutlineOf(const Published& data, const Brand& brand) {
  return {.brand = brand,
          .periods = data.periods(),
          .last_run = data.File("health").Text("last_run"),
          .timezone = data.policy().timezone,
          .live = data.File("health").Text("mode") == "live"};
}

}  // namespace

int64_t AddCluster(const SiteCluster& cluster, const Brand& brand, SiteFolder& site) {
  const Published& data = cluster.data;
  const std::string& folder = cluster.folder;
  for (const std::string& path : data.repository().paths()) {
    site.Add(folder + path, data.repository().Read(path));
  }
  for (const CsvFile& csv : CsvFiles()) site.Add(folder + csv.path, csv.make(data.repository()));
  const int version = data.policy().format_version;
  for (const FileSchema& kind : FileSchemas()) {
    if (kind.shape.InVersion(version))
      site.Add(folder + SchemaPath(kind), JsonSchemaOf(kind, version));
  }

  Outline outline = OutlineOf(data, brand);
  outline.kinds = PageKinds();
  outline.to_joint = folder.empty() ? "" : "../../";
  PageWriter writer(outline, folder, site);
  const Subject leading{data, cluster.names, outline.periods.Leading()};
  for (const PageKind& kind : outline.kinds) {
    if (kind.periodic) {
      writer.AddForEachPeriod(kind.file, [&](const PagePeriod& period) {
        return kind.make({data, cluster.names, period});
      });
    } else {
      writer.Add({kind.file, kind.file}, kind.make(leading));
    }
  }
  writer.Add({kRangePath}, RangePage({{data, cluster.names, ""}}, outline.periods));
  for (const Level level : kLevels) {
    for (const auto& [name, entry] : cluster.names.Entries(level)) {
      writer.Add({entry.path}, NamePage(leading, level, name));
    }
  }
  return writer.pages;
}

int64_t AddJointPages(const Clusters& clusters, const Brand& brand, SiteFolder& site) {
  const auto newest = std::ranges::max_element(
      clusters, {}, [](const SiteCluster& each) { return each.data.last_day(); });
  Outline outline = OutlineOf(newest->data, brand);
  outline.kinds = {{"Overview", "index.html"}, {"Report", "report.html"}};
  std::vector<const Periods*> periods;
  for (const SiteCluster& cluster : clusters) {
    periods.push_back(&cluster.data.periods());
    outline.links.push_back({cluster.data.policy().cluster_name,
                             cluster.folder + Dated(periods.back()->Leading(), "index.html")});
  }
  outline.periods = JoinPeriods(periods);
  PageWriter writer(outline, "", site);
  for (const bool report : {false, true}) {
    writer.AddForEachPeriod(report ? "report.html" : "index.html", [&](const PagePeriod& period) {
      return JointPage(clusters, period, report);
    });
  }
  writer.Add({kRangePath}, RangePage(clusters, outline.periods));
  return writer.pages;
}

}  // namespace daybook::site
