#include "learning/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace fewlabel::learning {
namespace {

// Writes the softmax of the logits whose class is `held`, and returns the log of their total.
template <class Held>
double softmax(const double* logits, Index classes, const Held& held, double* shares) {
  double best = -std::numeric_limits<double>::infinity(), total = 0;
  for (Index k = 0; k < classes; ++k) best = held(k) ? std::max(best, logits[k]) : best;
  for (Index k = 0; k < classes; ++k) {
    shares[k] = !held(k) ? 0 : logits[k] == best ? 1 : std::exp(logits[k] - best);
    total += shares[k];
  }
  for (Index k = 0; k < classes; ++k) shares[k] /= total;
  return total == 1 ? best : best + std::log(total);
}

}  // namespace

double candidate_loss(MatrixView<const double> logits, MatrixView<const bool> candidates,
                      double* slopes) {
  require(logits.rows == candidates.rows && logits.columns == candidates.columns,
          "logits and candidates need the same shape");
  const Index classes = logits.columns;
  std::vector<double> inside(classes);
  double loss = 0;
  for (Index row = 0; row < logits.rows; ++row, slopes += classes) {
    const bool* held = candidates[row];
    loss += softmax(
                logits[row], classes, [](Index) { return true; }, slopes) -
            softmax(logits[row], classes, [&](Index k) { return held[k]; }, inside.data());
    for (Index k = 0; k < classes; ++k) slopes[k] -= inside[k];
  }
  return loss;
}

}  // namespace fewlabel::learning
