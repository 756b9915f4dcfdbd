// Forward greedy reduction: add the feature with the least loss until all features do no better.
//
// On a tall table every candidate is first scored by ball_count, which stores no pairs. Once the
// neighbours are few enough, they go into a pair list and stored_search takes over.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "roughset/table.hpp"

namespace fewlabel::roughset {

struct ReductOptions {
  Measure measure = Measure::kEntropy;
  double radius = 0.15;
  double tolerance = 0;  // Stop this far above the loss of all features.
  Index max_features = std::numeric_limits<Index>::max();
  bool prune = false;            // Afterwards drop each feature that the rest can do without.
  bool by_class = false;         // Each class nominates a feature, and the most nominated is added.
  Index max_pairs = 32'000'000;  // The memory budget, at 16 bytes a pair.
  std::function<void()> on_feature = [] {};
};

struct Reduct {
  std::vector<Index> features;  // In order of choice. Empty only if every column is constant.
  std::vector<double> losses;   // After each of them.
  double target = 0;            // The loss of all features.
};

Reduct find_reduct(const Context& context, const Table& table, const ReductOptions& options);

double loss_of(const Context& context, const Table& table, const std::vector<Index>& features,
               Measure measure, double radius);

}  // namespace fewlabel::roughset
