// Fayyad and Irani's bins: cut a column where the class entropy falls most, and then each side in
// turn, for as long as a cut pays for its description.
//
// For n rows of k classes with entropy H, and sides with k1, H1 and k2, H2, a cut pays if
//   n H - n1 H1 - n2 H2 > ln(n - 1) + ln(3^k - 2) - k H + k1 H1 + k2 H2.
// Of equal cuts the lowest wins. A column costs O(n log n), and O(n k) for each level of cuts.
#pragma once

#include <cstdint>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::information {

// `bins` has a row for each column of X. `force_cut` makes the first cut even if it does not pay.
void supervised_bins(const Context& context, MatrixView<const double> X, const std::int64_t* labels,
                     bool force_cut, std::int64_t* bins);

}  // namespace fewlabel::information
