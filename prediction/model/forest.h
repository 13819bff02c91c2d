// Boosted trees whose leaves hold three quantiles at once, of log(1 + seconds).
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "prediction/model/features.h"

namespace daybook::prediction {

inline constexpr std::array<double, 3> kLevels = {0.1, 0.5, 0.9};
// Leaves are whole numbers, so that a model read from its file predicts exactly as in training.
inline constexpr double kLeafUnit = 1e-4;
using LeafValues = std::array<int32_t, kLevels.size()>;

struct TreeNode {
  bool operator==(const TreeNode&) const = default;
  bool is_leaf() const { return left == 0; }

  // A step of `feature` up to `threshold` leads to node `left`, and any other to `left + 1`.
  uint16_t left = 0;
  uint8_t feature = 0;
  Step threshold = 0;
  LeafValues values{};
};

// The root is first, and children come after their parent.
using Tree = std::vector<TreeNode>;

inline size_t LeafOf(const Tree& tree, const Example& example) {
  const TreeNode* nodes = tree.data();
  const Step* steps = example.steps.data();
  size_t at = 0;
  while (nodes[at].left != 0) {
    at = nodes[at].left + (steps[nodes[at].feature] > nodes[at].threshold ? 1 : 0);
  }
  return at;
}

// The quantiles of kLevels, ascending, before calibration.
struct RawQuantiles {
  // The quantile at any level, on the same scale: read off a logistic curve through the three.
  double At(double level) const;

  float low = 0;
  float middle = 0;
  float high = 0;
};

using Forest = std::vector<Tree>;

// What the leaves of a forest for `use` are added to.
inline float BaseOf(const Example& example, Use use) {
  return use == kForRuntime ? example.runtime_guess : 0;
}

RawQuantiles Evaluate(const Forest& forest, Use use, const Example& example);

}  // namespace daybook::prediction
