#include "site/data/names.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include "common/crypto/digest.h"
#include "format/schema/resource_keys.h"
#include "site/page/document.h"

namespace daybook::site {
namespace {

constexpr size_t kChartedNames = 6;
constexpr std::array kRanked = {Resource::kCpu, Resource::kGpu};

size_t IndexOf(Level level) { return static_cast<size_t>(level); }

NamedAmount AmountOf(const Published& data, const Json& row, absl::string_view key) {
  const Json flag = row.Member(absl::StrCat(key, "_whole"));
  const bool whole = flag.present() ? flag.Flag() : !data.differencing();
  const Value value = row.Number(key);
  return {whole || value > 0 ? value : std::nullopt, whole};
}

NamedRow RowOf(const Published& data, const Json& row, const char* name, const char* parent) {
  NamedRow read{.name = row.Text(name),
                .parent = row.Member(parent).Text(),
                .jobs = AmountOf(data, row, "jobs"),
                .people = row.Number("users")};
  for (const Resource resource : kRanked) {
    read.hours[resource] = AmountOf(data, row, kResourceTerms[resource].key);
  }
  return read;
}

// Rows of one name as one row, which is a lower bound and has no head count.
std::vector<NamedRow> AddByName(const std::vector<NamedRow>& rows) {
  std::map<std::string, NamedRow> sums;
  for (const NamedRow& row : rows) {
    NamedRow& sum = sums.try_emplace(row.name, NamedRow{row.name, row.parent}).first->second;
    sum.jobs.value = Plus(sum.jobs.value, row.jobs.value);
    for (const Resource resource : kRanked) {
      sum.hours[resource].value = Plus(sum.hours[resource].value, row.hours[resource].value);
    }
  }
  std::vector<NamedRow> added;
  added.reserve(sums.size());
  for (auto& entry : sums) added.push_back(std::move(entry.second));
  return added;
}

// The total less the named rows. The fallback row's own figure is taken where the two differ only
// by the rounding of the rows.
NamedAmount Rest(const NameRanking& ranking, Value total,
                 absl::FunctionRef<Value(const NamedRow&)> of) {
  if (!total) return {std::nullopt, true};
  double left = *total;
  for (const NamedRow& row : ranking.rows) left -= of(row).value_or(0);
  const double published = of(ranking.other).value_or(0);
  const double rounding = 0.005 * static_cast<double>(ranking.rows.size() + 2);
  return {std::abs(left - published) <= rounding ? published : std::max(0.0, left), true};
}

void Rank(NameRanking& ranking) {
  const auto weight = [&ranking](const NamedRow& row) {
    double sum = 0;
    for (const Resource resource : kRanked) {
      sum += Share(row.hours[resource].value, ranking.total[resource]).value_or(0);
    }
    return sum;
  };
  std::ranges::stable_sort(ranking.rows, std::greater(), weight);
}

// The hash keeps apart names that differ only in case, punctuation or script.
std::string PagePath(Level level, const std::string& name) {
  return absl::StrCat(
      TermsOf(level).plural, "/",
      page::Slug(absl::StrCat(name.substr(0, 48), " ", Sha256Hex(name).substr(0, 8))), ".html");
}

}  // namespace

const LevelTerms& TermsOf(Level level) {
  static constexpr std::array<LevelTerms, kLevels.size()> kTerms = {{
      {"group", "groups", "Group"},
      {"department", "departments", "Department"},
      {"division", "divisions", "Division"},
  }};
  return kTerms[IndexOf(level)];
}

NameRanking RankingOf(const Published& data, const Json& figures, Level level) {
  const Group& fallback = data.policy().fallback;
  const bool published = figures.At(TermsOf(level).plural).present();
  const char* parent = level == Level::kDivision ? "" : TermsOf(Above(level)).noun;
  std::vector<NamedRow> rows;
  for (const Json& row : figures.Items(published ? TermsOf(level).plural : "groups")) {
    rows.push_back(RowOf(data, row, published ? "name" : TermsOf(level).noun, parent));
  }

  const std::array others = {&fallback.name, &fallback.department, &fallback.division};
  NameRanking ranking;
  if (!published) rows = AddByName(rows);
  for (NamedRow& row : rows) {
    if (row.name == fallback.name || row.name == *others[IndexOf(level)]) {
      ranking.other = std::move(row);
    } else {
      ranking.rows.push_back(std::move(row));
    }
  }
  ranking.other.name = fallback.name;
  ranking.other.parent.clear();
  ranking.other.jobs = Rest(ranking, figures.Number("jobs.total"),
                            [](const NamedRow& row) { return row.jobs.value; });
  for (const Resource resource : kRanked) {
    ranking.total[resource] = figures.Number(KeysOf(resource).allocated);
    ranking.other.hours[resource] =
        Rest(ranking, ranking.total[resource],
             [resource](const NamedRow& row) { return row.hours[resource].value; });
  }
  Rank(ranking);
  return ranking;
}

NameRanking JoinRankings(const std::vector<const NameRanking*>& clusters) {
  NameRanking joint{.other = {.name = clusters.front()->other.name}};
  for (const NameRanking* cluster : clusters) {
    joint.rows.insert(joint.rows.end(), cluster->rows.begin(), cluster->rows.end());
    for (const Resource resource : kRanked) {
      joint.total[resource] = Plus(joint.total[resource], cluster->total[resource]);
      NamedAmount& rest = joint.other.hours[resource];
      rest = {Plus(rest.value, cluster->other.hours[resource].value), true};
    }
  }
  joint.rows = AddByName(joint.rows);
  Rank(joint);
  return joint;
}

std::vector<const NamedRow*> Largest(const NameRanking& ranking, Resource resource) {
  std::vector<const NamedRow*> rows;
  for (const NamedRow& row : ranking.rows) {
    if (row.hours[resource].value > 0) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [resource](const NamedRow* row) { return row->hours[resource].value; });
  rows.resize(std::min(rows.size(), kChartedNames));
  return rows;
}

Names::Names(const Published& data) {
  for (const PagePeriod* period : data.periods().All()) {
    for (const Level level : kLevels) {
      const NameRanking& ranking = rankings_[IndexOf(level)][period->id] =
          RankingOf(data, data.Rollup(*period), level);
      for (const NamedRow& row : ranking.rows) {
        Entry& entry = entries_[IndexOf(level)][row.name];
        if (entry.path.empty()) entry.path = PagePath(level, row.name);
        entry.rows[period->id] = &row;
        entry.parent = row.parent;
      }
    }
  }
  ChooseColors(data);
}

// Each group, in order of its first chart, takes the colour that it meets least often in its
// charts.
void Names::ChooseColors(const Published& data) {
  std::vector<Entry*> order;
  std::map<Entry*, std::vector<Entry*>> neighbours;
  for (const PagePeriod* period : data.periods().All()) {
    for (const Resource resource : data.processors()) {
      std::vector<Entry*> drawn;
      for (const NamedRow* row : Largest(In(*period, Level::kGroup), resource)) {
        drawn.push_back(&entries_[IndexOf(Level::kGroup)][row->name]);
      }
      for (Entry* entry : drawn) {
        if (!neighbours.contains(entry)) order.push_back(entry);
        neighbours[entry].insert(neighbours[entry].end(), drawn.begin(), drawn.end());
      }
    }
  }
  for (Entry* entry : order) {
    std::array<int, page::kPaletteSize + 1> met{};
    for (const Entry* neighbour : neighbours[entry]) ++met[static_cast<size_t>(neighbour->color)];
    entry->color = static_cast<int>(std::min_element(met.begin() + 1, met.end()) - met.begin());
  }
}

const NameRanking& Names::In(const PagePeriod& period, Level level) const {
  return rankings_[IndexOf(level)].at(period.id);
}

const std::map<std::string, Names::Entry>& Names::Entries(Level level) const {
  return entries_[IndexOf(level)];
}

std::string Names::PathOf(Level level, const std::string& name) const {
  const auto entry = Entries(level).find(name);
  return entry == Entries(level).end() ? "" : entry->second.path;
}

}  // namespace daybook::site
