// The best feature to add, found from a list of pairs without scoring most features exactly.
//
// One pair is tested against a block of features at once, on 16-bit values, with its limit rounded
// to the safe side. That bounds every feature's score: quality and entropy grow with the counts, so
// undercounting bounds them below; discrimination needs same-class pairs overcounted. Only features
// whose bound can still win or tie are scored in float64, so the choice is the exhaustive one.
// Blocks go in growing waves, and later ones are left once they exceed the best loss so far.
// Cost: about one cycle for each pair and 16 features.
#pragma once

#include <vector>

#include "roughset/pair_list.hpp"

namespace fewlabel::roughset {

// The feature with open[feature] set that has the best score on `rows`. There must be one.
Index best_feature(const Context& context, const Table& table, const PairList& pairs,
                   Measure measure, const std::vector<char>& open, RowRange rows);

}  // namespace fewlabel::roughset
