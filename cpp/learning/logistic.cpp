#include "learning/logistic.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "learning/tiled_rows.hpp"

namespace fewlabel::learning {
namespace {

using Vector = std::vector<double>;

constexpr std::size_t kRemembered = 8;
constexpr int kMostSteps = 1000, kMostHalvings = 40;
// It stops when two steps in a row each gain less than this share of the loss.
constexpr double kTolerance = 1e-6;

class Objective {
 public:
  Objective(const Context& context, MatrixView<const double> X, MatrixView<const bool> candidates,
            double penalty, double intercept_penalty)
      : kernels_(*context.kernels->algebra),
        rows_(context, X),
        classes_(candidates.columns),
        penalties_(rows_.width(), penalty),
        barred_(classes_ * padded(X.rows)),
        all_(classes_ * TiledRows::kRows),
        inside_(all_.size()) {
    penalties_[X.columns] = intercept_penalty;
    for (Index row = 0; row < X.rows; ++row) {
      const Index tile = row / TiledRows::kRows;
      double* barred = barred_of(tile) + row % TiledRows::kRows;
      require(std::count(candidates[row], candidates[row + 1], true) > 0, "a row has no candidate");
      for (Index k = 0; k < classes_; ++k) {
        if (!candidates[row][k]) barred[k * rows_.lanes(tile)] = -kInfinity;
      }
    }
    const Index width = rows_.width();
    Vector curvature = rows_.scatter(Vector(X.rows, 0.25 / static_cast<double>(classes_)));
    inverse_.resize(width * width);
    for (Index a = 0; a < width; ++a) {
      curvature[a * width + a] += penalties_[a];
      inverse_[a * width + a] = 1;
    }
    solve_positive(context, {curvature.data(), width, width}, width, inverse_.data(), width);
  }

  Index width() const { return rows_.width(); }

  // Returns the loss, and writes its slopes.
  double operator()(const Vector& weights, Vector& slopes) {
    double loss = 0;
    for (Index k = 0, at = 0; k < classes_; ++k) {
      for (Index a = 0; a < width(); ++a, ++at) slopes[at] = penalties_[a] * weights[at];
    }
    for (std::size_t at = 0; at < slopes.size(); ++at) loss += slopes[at] * weights[at] / 2;
    for (Index tile = 0; tile < rows_.tiles(); ++tile) {
      const Index lanes = rows_.lanes(tile), size = classes_ * lanes;
      const double* barred = barred_of(tile);
      double of_all[TiledRows::kRows], of_inside[TiledRows::kRows];
      rows_.score(tile, weights.data(), classes_, all_.data());
      for (Index at = 0; at < size; ++at) inside_[at] = all_[at] + barred[at];
      kernels_.softmax(all_.data(), classes_, lanes, of_all);
      kernels_.softmax(inside_.data(), classes_, lanes, of_inside);
      for (Index lane = 0; lane < lanes; ++lane) loss += of_all[lane] - of_inside[lane];
      for (Index at = 0; at < size; ++at) all_[at] -= inside_[at];
      rows_.accumulate(tile, all_.data(), classes_, slopes.data());
    }
    return loss;
  }

  // Multiplies by the inverse of the curvature at the start.
  Vector evened(const Vector& slopes) const {
    Vector out(slopes.size());
    kernels_.multiply({slopes.data(), width(), inverse_.data(), width(), out.data(), width(),
                       classes_, width(), width(), false});
    return out;
  }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  double* barred_of(Index tile) { return &barred_[tile * TiledRows::kRows * classes_]; }

  const simd::AlgebraKernels& kernels_;
  TiledRows rows_;
  Index classes_;
  Vector penalties_, barred_, all_, inside_, inverse_;
};

// A step, and what it did to the slopes.
struct Secant {
  Vector step, change, evened_change;
  double curvature;
};

}  // namespace

void fit_logistic(const Context& context, MatrixView<const double> X,
                  MatrixView<const bool> candidates, double penalty, double intercept_penalty,
                  MatrixView<double> weights) {
  require(X.rows == candidates.rows && candidates.columns > 0, "each row of X needs candidates");
  require(penalty > 0 && intercept_penalty > 0, "the penalties must be positive");
  Objective objective(context, X, candidates, penalty, intercept_penalty);
  const Index size = candidates.columns * objective.width();
  const auto dot = [&](const Vector& a, const Vector& b) {
    return context.kernels->exact->dot(a.data(), b.data(), size);
  };
  const auto add = [&](Vector& to, double factor, const Vector& from) {
    context.kernels->exact->add_multiple(to.data(), factor, from.data(), size);
  };

  Vector place(size), slopes(size), tried, tried_slopes(size);
  double loss = objective(place, slopes), scale = 1;
  Vector evened = objective.evened(slopes);
  std::deque<Secant> past;  // The newest first.
  for (int step = 0, calm = 0; step < kMostSteps && calm < 2; ++step) {
    context.check_interrupt();
    Vector rest = slopes, ascent = evened, shares;
    for (const Secant& secant : past) {
      shares.push_back(dot(secant.step, rest) / secant.curvature);
      add(rest, -shares.back(), secant.change);
      add(ascent, -shares.back(), secant.evened_change);
    }
    for (double& value : ascent) value *= scale;
    for (std::size_t at = past.size(); at-- > 0;) {
      add(ascent, shares[at] - dot(past[at].change, ascent) / past[at].curvature, past[at].step);
    }

    const double promised = dot(ascent, slopes);
    double length = 1, tried_loss = loss;
    for (int halving = 0; promised > 0 && halving < kMostHalvings; ++halving, length /= 2) {
      add(tried = place, -length, ascent);
      tried_loss = objective(tried, tried_slopes);
      if (tried_loss <= loss - 1e-4 * length * promised) break;
    }
    if (!(tried_loss < loss)) break;
    calm = loss - tried_loss < kTolerance * loss ? calm + 1 : 0;

    Vector tried_evened = objective.evened(tried_slopes);
    Secant secant{tried, tried_slopes, tried_evened, 0};
    add(secant.step, -1, place);
    add(secant.change, -1, slopes);
    add(secant.evened_change, -1, evened);
    // With ambiguous labels the loss is not convex, and a step may show no curvature to learn from.
    if ((secant.curvature = dot(secant.step, secant.change)) > 1e-10 * length * promised) {
      scale = secant.curvature / dot(secant.change, secant.evened_change);
      past.push_front(std::move(secant));
      if (past.size() > kRemembered) past.pop_back();
    } else {
      scale *= 2 * length;
      past.clear();
    }
    loss = tried_loss;
    place.swap(tried);
    slopes.swap(tried_slopes);
    evened.swap(tried_evened);
  }
  for (Index a = 0; a < weights.rows; ++a) {
    for (Index k = 0; k < weights.columns; ++k) weights[a][k] = place[k * objective.width() + a];
  }
}

}  // namespace fewlabel::learning
