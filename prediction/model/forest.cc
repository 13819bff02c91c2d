#include "prediction/model/forest.h"

#include <algorithm>
#include <cmath>

namespace daybook::prediction {

double RawQuantiles::At(double level) const {
  const auto logit = [](double share) { return std::log(share / (1 - share)); };
  const double reach = logit(level) / logit(kLevels.back());
  return middle + reach * (reach > 0 ? high - middle : middle - low);
}

RawQuantiles Evaluate(const Forest& forest, Use use, const Example& example) {
  int64_t low = 0;
  int64_t middle = 0;
  int64_t high = 0;
  for (const Tree& tree : forest) {
    const LeafValues& values = tree[LeafOf(tree, example)].values;
    low += values[0];
    middle += values[1];
    high += values[2];
  }
  const auto total = [&](int64_t sum) -> float { return BaseOf(example, use) + sum * kLeafUnit; };
  return {total(std::min(low, middle)), total(middle), total(std::max(high, middle))};
}

}  // namespace daybook::prediction
