// Variable neighbourhood search for the features of highest merit, which for a subset S is
//   sum(relevance[a]) / sqrt(|S| + 2 sum(SU(a, b))), over its features and its pairs.
//
// It starts from the groups' leaders. A shake makes k moves, each a swap within a group or else a
// random addition, and is followed by a greedy search forward and then backward. k returns to 1
// after a gain, and rises otherwise. Features are in order of preference: of tied ones the first
// joins and the last leaves.
//
// Each feature's summed SU with the subset is kept, so all d moves are priced in O(d). Making one
// needs a line of SU, of which up to 512 are stored.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "information/information.hpp"

namespace fewlabel::information {

struct SubsetOptions {
  Index max_features;
  Index max_shake;                   // The search ends when so many moves bring no gain.
  std::function<Index(Index)> draw;  // A random number from 0 up to, but not, its argument.
  std::function<void()> on_shake = [] {};
};

struct BestSubset {
  std::vector<Index> chosen;
  double merit;
};

// `leaders` gives each feature's group, as group_features does.
BestSubset search_subsets(const Context& context, const BinnedFeatures& features,
                          const double* relevance, const std::int64_t* leaders,
                          const SubsetOptions& options);

}  // namespace fewlabel::information
