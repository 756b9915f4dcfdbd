// The error model's softmax(sharpness * scores[row] + offsets[row]), under many sharpnesses.
//
// Layout: a tile of rows is turned to [class][row], so that the softmax runs along vectors.
// Cost: an exponential for each sharpness, row and class, and no array of that size.
#pragma once

#include <cstdint>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::learning {

struct Logits {
  MatrixView<const double> scores;
  // A row for each of `scores`, or one for all. May be -infinity.
  MatrixView<const double> offsets;
  const double* sharpness;
  Index draws;
};

// `out` has the shape of the scores, and gets the mean over the draws.
void mean_chances(const Context& context, const Logits& logits, double* out);

// `out` is [draw][row], and gets the chance of the class in `codes`.
void draw_chances(const Context& context, const Logits& logits, const std::int64_t* codes,
                  double* out);

}  // namespace fewlabel::learning
