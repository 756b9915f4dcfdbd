#include "learning/chances.hpp"

#include <algorithm>
#include <vector>

#include "common/parallel.hpp"
#include "learning/tiled_rows.hpp"

namespace fewlabel::learning {
namespace {

// Calls visit(draw, first row, end row, lanes, shares), with the shares as [class][lane].
template <class Visit>
void each_softmax(const Context& context, const Logits& logits, const Visit& visit) {
  const Index rows = logits.scores.rows, classes = logits.scores.columns;
  require(classes > 0 && logits.offsets.columns == classes &&
              (logits.offsets.rows == 1 || logits.offsets.rows == rows),
          "offsets need one row, or the shape of the scores");
  // A tile stays in the first-level cache, unless the classes are very many.
  const Index tile = std::clamp<Index>(1024 / classes / simd::kLaneStep, 1, 8) * simd::kLaneStep;
  parallel_for(context, rows, tile, [&](Index top, Index bottom) {
    const Index lanes = padded(bottom - top), size = classes * lanes;
    std::vector<double> scores(size), offsets(size), shares(size);
    for (Index row = top; row < bottom; ++row) {
      const double* own = logits.offsets[logits.offsets.rows == 1 ? 0 : row];
      for (Index k = 0; k < classes; ++k) {
        scores[k * lanes + row - top] = logits.scores[row][k];
        offsets[k * lanes + row - top] = own[k];
      }
    }
    for (Index draw = 0; draw < logits.draws; ++draw) {
      shares = offsets;
      context.kernels->exact->add_multiple(shares.data(), logits.sharpness[draw], scores.data(),
                                           size);
      context.kernels->algebra->softmax(shares.data(), classes, lanes, nullptr);
      visit(draw, top, bottom, lanes, shares.data());
    }
  });
}

}  // namespace

void mean_chances(const Context& context, const Logits& logits, double* out) {
  const Index classes = logits.scores.columns;
  const double weight = 1 / static_cast<double>(logits.draws);
  std::fill_n(out, logits.scores.rows * classes, 0.0);
  each_softmax(context, logits,
               [&](Index, Index top, Index bottom, Index lanes, const double* shares) {
                 for (Index row = top; row < bottom; ++row) {
                   for (Index k = 0; k < classes; ++k) {
                     out[row * classes + k] += weight * shares[k * lanes + row - top];
                   }
                 }
               });
}

void draw_chances(const Context& context, const Logits& logits, const std::int64_t* codes,
                  double* out) {
  const Index rows = logits.scores.rows;
  for (Index row = 0; row < rows; ++row) {
    require(0 <= codes[row] && codes[row] < logits.scores.columns, "a class is out of range");
  }
  each_softmax(context, logits,
               [&](Index draw, Index top, Index bottom, Index lanes, const double* shares) {
                 for (Index row = top; row < bottom; ++row) {
                   out[draw * rows + row] = shares[codes[row] * lanes + row - top];
                 }
               });
}

}  // namespace fewlabel::learning
