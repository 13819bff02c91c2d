// The figures that lead a page, each with its change against the like period.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/data/totals.h"
#include "site/pages/words.h"

namespace daybook::site {

// Of one cluster, or of several together.
struct Headlines {
  static Headlines Of(const Published& data, const PagePeriod& period);

  Tile HoursTile(Resource resource) const;
  Tile UtilizationTile(Resource resource) const;
  Tile CostTile() const;
  Tile JobsTile() const;
  Tile PeopleTile() const;
  Tile MedianWaitTile() const;
  // Those that the cluster has figures for, each linked to its page if there are such pages.
  Tiles All() const;
  // Adds `tiles`. If there is no like period, one line under them says why.
  Section& AddTo(Section& section, Tiles tiles) const;

  PagePeriod period;
  SiteTotals totals;
  std::optional<LikeForLike> comparison;
  std::vector<Resource> processors;
  std::string currency_sign;
  // What the cost rests on, or why there is none. Empty if no prices were ever set.
  std::string cost_detail;
  bool approximate_wait = false;
  // Several clusters have no head count, no waits and no pages by topic.
  bool joint = false;
};

// "The cluster allocated ...", as prose that can be pasted into a proposal.
std::string DeliveredText(const Headlines& headlines);

}  // namespace daybook::site
