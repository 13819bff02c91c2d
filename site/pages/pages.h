// The site's pages. Each turns published figures into a document, and so holds all its own words.
#pragma once

#include <string>
#include <vector>

#include "format/schema/files.h"
#include "site/data/names.h"
#include "site/data/published.h"
#include "site/page/document.h"

namespace daybook::site {

inline constexpr char kRangePath[] = "range.html";
inline std::string SchemaPath(const FileSchema& kind) {
  return "schema/" + kind.name + ".schema.json";
}

// What a page is about. One without a period of its own is given the leading year.
struct Subject {
  Json rollup() const { return data.Rollup(period); }

  const Published& data;
  const Names& names;
  const PagePeriod& period;
};

struct PageKind {
  const char* name = nullptr;
  const char* file = nullptr;
  page::Document (*make)(const Subject& subject) = nullptr;
  // Whether there is one for each month and year.
  bool periodic = true;
};

// In the order of the navigation.
const std::vector<PageKind>& PageKinds();

page::Document OverviewPage(const Subject& subject);
page::Document CapacityPage(const Subject& subject);
page::Document ResponsivenessPage(const Subject& subject);
page::Document WorkloadPage(const Subject& subject);
page::Document CommunityPage(const Subject& subject);
page::Document ValuePage(const Subject& subject);
page::Document StoragePage(const Subject& subject);
page::Document RecordsPage(const Subject& subject);
page::Document ReportPage(const Subject& subject);
page::Document MethodologyPage(const Subject& subject);
page::Document OpenDataPage(const Subject& subject);

// It is reached by links, not from the navigation.
page::Document NamePage(const Subject& subject, Level level, const std::string& name);

}  // namespace daybook::site
