#include "learning/forward_selection.hpp"

#include <algorithm>
#include <cmath>

namespace fewlabel::learning {
namespace {

using Vector = std::vector<double>;

class Covariances {
 public:
  Covariances(const Context& context, matrix::Rows<double> X, const std::int64_t* batches)
      : exact_(*context.kernels->exact), X_(X) {
    const auto [least, most] = std::minmax_element(batches, batches + X.rows);
    require(*least >= 0 && *most < X.rows, "a batch's number is out of range");
    sizes_.resize(*most + 1);
    sums_.resize(sizes_.size() * X.columns);
    for (Index row = 0; row < X.rows; ++row) {
      sizes_[batches[row]] += 1;
      add_row(row, 1, &sums_[batches[row] * X.columns]);
    }
  }

  Vector variances() const {
    Vector found(X_.columns);
    for (Index row = 0; row < X_.rows; ++row) {
      X_.each(row, [&](Index at, Index column) { found[column] += X_.values[at] * X_.values[at]; });
    }
    for (std::size_t batch = 0; batch < sizes_.size(); ++batch) {
      const double* sums = &sums_[batch * X_.columns];
      for (Index a = 0; a < X_.columns; ++a) {
        found[a] -= sums[a] * sums[a] / std::max(sizes_[batch], 1.0);
      }
    }
    return averaged(std::move(found));
  }

  Vector with(Index column) const {
    Vector found(X_.columns);
    for (Index row = 0; row < X_.rows; ++row) {
      const Index at = X_.first_from(row, X_.start(row), column);
      const bool is_stored =
          !X_.is_sparse() || (at < X_.start(row + 1) && X_.indices[at] == column);
      if (is_stored) add_row(row, X_.values[at], found.data());
    }
    for (std::size_t batch = 0; batch < sizes_.size(); ++batch) {
      const double* sums = &sums_[batch * X_.columns];
      const double mean = sums[column] / std::max(sizes_[batch], 1.0);
      exact_.add_multiple(found.data(), -mean, sums, X_.columns);
    }
    return averaged(std::move(found));
  }

 private:
  void add_row(Index row, double factor, double* sums) const {
    if (!X_.is_sparse()) {
      return exact_.add_multiple(sums, factor, X_.values + X_.start(row), X_.columns);
    }
    X_.each(row, [&](Index at, Index column) { sums[column] += factor * X_.values[at]; });
  }

  Vector averaged(Vector sums) const {
    for (double& sum : sums) sum /= static_cast<double>(X_.rows);
    return sums;
  }

  const simd::ExactKernels& exact_;
  matrix::Rows<double> X_;
  Vector sizes_, sums_;  // By batch.
};

}  // namespace

std::vector<Index> select_forward(const Context& context, matrix::Rows<double> X,
                                  const ForwardProblem& problem) {
  const Index width = X.columns, targets = problem.links.rows;
  require(X.rows > 0 && problem.links.columns == width, "X needs rows, and links for each column");
  require(problem.penalty > 0, "penalty must be positive");
  const simd::ExactKernels& exact = *context.kernels->exact;
  const Covariances covariances(context, X, problem.batches);
  Vector variances = covariances.variances(), strengths(width);
  for (double& variance : variances) variance += problem.penalty;
  Vector links(problem.links.data, problem.links.data + targets * width);
  std::vector<char> is_open(width, 1);
  std::vector<Vector> factors;
  std::vector<Index> chosen;
  while (static_cast<Index>(chosen.size()) < problem.count) {
    context.check_interrupt();
    std::fill(strengths.begin(), strengths.end(), 0.0);
    for (Index target = 0; target < targets; ++target) {
      const double* own = &links[target * width];
      for (Index a = 0; a < width; ++a) strengths[a] += own[a] * own[a];
    }
    Index best = -1;
    for (Index a = 0; a < width; ++a) {
      strengths[a] /= variances[a];
      if (is_open[a] && (best < 0 || strengths[a] > strengths[best])) best = a;
    }
    if (best < 0) break;
    chosen.push_back(best);
    for (Index a = 0; a < width; ++a) is_open[a] &= problem.sources[a] != problem.sources[best];

    Vector factor = covariances.with(best);
    for (const Vector& earlier : factors) {
      exact.add_multiple(factor.data(), -earlier[best], earlier.data(), width);
    }
    const double pivot = std::sqrt(variances[best]);
    for (Index a = 0; a < width; ++a) {
      factor[a] /= pivot;
      variances[a] -= factor[a] * factor[a];
    }
    for (Index target = 0; target < targets; ++target) {
      double* own = &links[target * width];
      exact.add_multiple(own, -own[best] / pivot, factor.data(), width);
    }
    factors.push_back(std::move(factor));
  }
  return chosen;
}

}  // namespace fewlabel::learning
