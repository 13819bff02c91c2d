// The groups, departments and divisions that a repository names.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "site/data/published.h"
#include "site/data/totals.h"

namespace daybook::site {

enum class Level : uint8_t { kGroup, kDepartment, kDivision };
inline constexpr std::array kLevels = {Level::kGroup, Level::kDepartment, Level::kDivision};

inline constexpr std::array kLevelsFromTop = {Level::kDivision, Level::kDepartment, Level::kGroup};

inline Level Above(Level level) {
  return level == Level::kGroup ? Level::kDepartment : Level::kDivision;
}

struct LevelTerms {
  const char* noun;
  // Of its rows in a rollup, and of the folder with its pages.
  const char* plural;
  const char* heading;
};
const LevelTerms& TermsOf(Level level);

// A figure of a row. It has no value where none of it is named.
struct NamedAmount {
  Value value;
  // If it is not whole, the truth may be more.
  bool whole = false;
};

struct NamedRow {
  std::string name;
  // A group's department, or a department's division. It may be empty.
  std::string parent;
  ByResource<NamedAmount> hours{};
  NamedAmount jobs;
  Value people;
};

struct NameRanking {
  // By their shares of the cluster's CPU-hours and GPU-hours together, largest first.
  std::vector<NamedRow> rows;
  // The rest of the total.
  NamedRow other;
  ByResource<Value> total{};
};

// Of a day, a month or a year. Where departments or divisions are not published, they are the sums
// of their named groups.
NameRanking RankingOf(const Published& data, const Json& figures, Level level);
// Adds up several clusters' rows by name.
NameRanking JoinRankings(const std::vector<const NameRanking*>& clusters);

// The rows that a chart of `resource` draws one by one.
std::vector<const NamedRow*> Largest(const NameRanking& ranking, Resource resource);

// Every name's page and colour, and every period's rankings.
class Names {
 public:
  struct Entry {
    // From the top of the site. It depends on the name alone.
    std::string path;
    // Of the palette; 0 for a name that no chart draws beside others.
    int color = 0;
    // By period.
    std::map<std::string, const NamedRow*> rows;
    std::string parent;
  };

  explicit Names(const Published& data);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  const NameRanking& In(const PagePeriod& period, Level level) const;
  const std::map<std::string, Entry>& Entries(Level level) const;
  // Empty for a name without a page.
  std::string PathOf(Level level, const std::string& name) const;

 private:
  void ChooseColors(const Published& data);

  std::array<std::map<std::string, NameRanking>, kLevels.size()> rankings_;
  std::array<std::map<std::string, Entry>, kLevels.size()> entries_;
};

}  // namespace daybook::site
