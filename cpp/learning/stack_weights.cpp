#include "learning/stack_weights.hpp"

#include <algorithm>
#include <cmath>

#include "learning/likelihood.hpp"

namespace fewlabel::learning {
namespace {

using Vector = std::vector<double>;

constexpr int kMostSteps = 200, kMostHalvings = 30, kSweeps = 200;
constexpr double kTolerance = 1e-10;  // The least gain of a step, as a share of the loss.

class Objective {
 public:
  Objective(const Context& context, MatrixView<const double> scores,
            MatrixView<const bool> candidates, const double* start, double trust)
      : exact_(*context.kernels->exact),
        scores_(scores),
        candidates_(candidates),
        start_(start),
        trust_(trust),
        logits_(scores.columns),
        by_logit_(scores.columns) {}

  double operator()(const Vector& weights) {
    std::fill(logits_.begin(), logits_.end(), 0.0);
    double distance = 0;
    for (Index m = 0; m < scores_.rows; ++m) {
      exact_.add_multiple(logits_.data(), weights[m], scores_[m], scores_.columns);
      distance += (weights[m] - start_[m]) * (weights[m] - start_[m]);
    }
    const MatrixView<const double> logits{logits_.data(), candidates_.rows, candidates_.columns};
    return candidate_loss(logits, candidates_, by_logit_.data()) + trust_ * distance;
  }

  // These two are for the weights of the last call.
  Vector slopes(const Vector& weights) const {
    Vector found(scores_.rows);
    for (Index m = 0; m < scores_.rows; ++m) {
      found[m] = exact_.dot(scores_[m], by_logit_.data(), scores_.columns) +
                 2 * trust_ * (weights[m] - start_[m]);
    }
    return found;
  }

  // The covariance of the members' scores under each row's softmax, summed over the rows.
  Vector curvature() const {
    const Index members = scores_.rows, classes = candidates_.columns;
    Vector sums(members * members), shares(classes), centred(members), means(members);
    for (Index row = 0; row < candidates_.rows; ++row) {
      const double* logits = &logits_[row * classes];
      const double best = *std::max_element(logits, logits + classes);
      double total = 0;
      for (Index k = 0; k < classes; ++k) total += shares[k] = std::exp(logits[k] - best);
      for (Index m = 0; m < members; ++m) {
        means[m] = exact_.dot(scores_[m] + row * classes, shares.data(), classes) / total;
      }
      for (Index k = 0; k < classes; ++k) {
        for (Index m = 0; m < members; ++m) centred[m] = scores_[m][row * classes + k] - means[m];
        for (Index m = 0; m < members; ++m) {
          const double factor = shares[k] / total * centred[m];
          for (Index other = 0; other < members; ++other) {
            sums[m * members + other] += factor * centred[other];
          }
        }
      }
    }
    for (Index m = 0; m < members; ++m) sums[m * members + m] += 2 * trust_;
    return sums;
  }

 private:
  const simd::ExactKernels& exact_;
  MatrixView<const double> scores_;
  MatrixView<const bool> candidates_;
  const double* start_;
  double trust_;
  Vector logits_, by_logit_;
};

// The least of the quadratic model among weights that are not negative.
Vector bounded_minimum(Vector weights, Vector slopes, const Vector& curvature) {
  const std::size_t members = weights.size();
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t m = 0; m < members; ++m) {
      const double* row = &curvature[m * members];
      const double move = std::max(-slopes[m] / row[m], -weights[m]);
      weights[m] += move;
      for (std::size_t other = 0; other < members; ++other) slopes[other] += move * row[other];
    }
  }
  return weights;
}

}  // namespace

std::vector<double> fit_stack_weights(const Context& context, MatrixView<const double> scores,
                                      MatrixView<const bool> candidates, const double* start,
                                      double trust) {
  require(scores.columns == candidates.rows * candidates.columns && candidates.columns > 0,
          "each member needs a score for each row and class");
  require(trust > 0, "trust must be positive");
  Objective objective(context, scores, candidates, start, trust);
  Vector weights(start, start + scores.rows);
  double loss = objective(weights);
  for (int step = 0; step < kMostSteps; ++step) {
    context.check_interrupt();
    Vector tried = bounded_minimum(weights, objective.slopes(weights), objective.curvature());
    double tried_loss = objective(tried);
    for (int halving = 0; halving < kMostHalvings && !(tried_loss <= loss); ++halving) {
      for (Index m = 0; m < scores.rows; ++m) tried[m] = (tried[m] + weights[m]) / 2;
      tried_loss = objective(tried);
    }
    if (!(tried_loss <= loss)) break;
    weights.swap(tried);
    if (loss - tried_loss <= kTolerance * loss) break;
    loss = tried_loss;
  }
  return weights;
}

}  // namespace fewlabel::learning
