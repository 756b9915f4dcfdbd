// Chooses the rows that are nearest to most of the doubt that no known row is near yet.
//
// After Bae, Oliveira and Sutherland, "Uncertainty Herding: One Active Learning Method for All
// Label Budgets". Two rows are alike by exp(-d^2 / w), where w is the mean squared distance to the
// nearest known row. Each choice gains the most weight times likeness. Gains only fall, so a stale
// one is worked out again only when it leads. Memory: the square of the rows that are not known.
#pragma once

#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

// Returns at most `count` rows that are not known, in order of choice. The first of equals leads.
std::vector<Index> cover_weights(const Context& context, MatrixView<const double> points,
                                 const double* weights, const bool* known, Index count);

}  // namespace fewlabel::graph
