// Exact neighbourhoods on a set of features, without storing pairs.
//
// Each leaf of a k-d tree walks the tree. A node wholly beyond reach is skipped and one wholly
// within it is counted at once, so only the boundary costs distances. Rounding is monotone and
// boxes are summed in the points' order, so both shortcuts agree with the pair-by-pair test.
// Memory: O(n |B|). Time: O(n^2 |B|) at worst, and far less for a few features.
#pragma once

#include <functional>
#include <vector>

#include "roughset/table.hpp"

namespace fewlabel::roughset {

Counts count_neighbors(const Context& context, const Table& table,
                       const std::vector<Index>& features, double reach);

// Calls visit(row, partner, squared distance) for all neighbours. One thread sees all of a row's.
void visit_neighbors(const Context& context, const Table& table, const std::vector<Index>& features,
                     double reach, const std::function<void(Index, Index, double)>& visit);

}  // namespace fewlabel::roughset
