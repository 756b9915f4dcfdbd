#include "graph/coding.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "common/parallel.hpp"

namespace fewlabel::graph {
namespace {

constexpr double kLassoRidge = 1e-11;   // Keeps a system of dependent rows solvable.
constexpr double kLeastSlope = 1e-9;    // Well above its pull, so a copy of a used row stays out.
constexpr double kSimplexRidge = 1e-3;  // More neighbours than dimensions leave many solutions.

class ActiveSet {
 public:
  ActiveSet(const Context& context, MatrixView<const double> products, const double* gains,
            double ridge)
      : exact_(*context.kernels->exact), products_(products), gains_(gains), ridge_(ridge) {}

  void solve(double* solution) {
    // Each step lowers the loss, so only rounding can bring a set back.
    std::set<std::vector<Index>> tried;
    for (Index row; tried.insert(sorted_rows()).second && (row = steepest()) >= 0;) {
      used_.push_back(row);
      weights_.push_back(0);
      while (!descend()) continue;
    }
    std::fill_n(solution, products_.rows, 0.0);
    for (Index at = 0; at < size(); ++at) solution[used_[at]] = weights_[at];
  }

 private:
  Index size() const { return static_cast<Index>(used_.size()); }

  std::vector<Index> sorted_rows() const {
    std::vector<Index> rows = used_;
    std::sort(rows.begin(), rows.end());
    return rows;
  }

  // The unused row along which the loss falls fastest, or -1 at the optimum.
  Index steepest() const {
    std::vector<double> slopes(gains_, gains_ + products_.rows);
    for (Index at = 0; at < size(); ++at) {
      exact_.add_multiple(slopes.data(), -weights_[at], products_[used_[at]], products_.rows);
    }
    for (const Index row : used_) slopes[row] = 0;
    const auto best = std::max_element(slopes.begin(), slopes.end());
    return *best > kLeastSlope ? best - slopes.begin() : -1;
  }

  // The best weights of the used rows, whatever their signs.
  std::vector<double> optimum() {
    for (Index i = static_cast<Index>(factor_.size()); i < size(); ++i) {
      const double* products = products_[used_[i]];
      double* line = factor_.emplace_back(i + 1).data();
      for (Index j = 0; j < i; ++j) {
        line[j] = (products[used_[j]] - exact_.dot(line, factor_[j].data(), j)) / factor_[j][j];
      }
      line[i] = std::sqrt(std::max(products[used_[i]] - exact_.dot(line, line, i), 0.0) + ridge_);
    }
    std::vector<double> goal(size());
    for (Index i = 0; i < size(); ++i) {
      goal[i] = (gains_[used_[i]] - exact_.dot(factor_[i].data(), goal.data(), i)) / factor_[i][i];
    }
    for (Index i = size() - 1; i >= 0; --i) {
      goal[i] /= factor_[i][i];
      exact_.add_multiple(goal.data(), -goal[i], factor_[i].data(), i);
    }
    return goal;
  }

  // Moves to the optimum, or drops the first row whose weight reaches 0 and returns false.
  bool descend() {
    const std::vector<double> goal = optimum();
    Index dropped = -1;
    double step = std::numeric_limits<double>::infinity();
    for (Index at = 0; at < size(); ++at) {
      if (goal[at] >= 0) continue;
      const double reach = weights_[at] / (weights_[at] - goal[at]);
      if (reach < step) step = reach, dropped = at;
    }
    if (dropped < 0) {
      weights_ = goal;
      return true;
    }
    for (Index at = 0; at < size(); ++at) {
      weights_[at] = std::max(weights_[at] + step * (goal[at] - weights_[at]), 0.0);
    }
    used_.erase(used_.begin() + dropped);
    weights_.erase(weights_.begin() + dropped);
    factor_.resize(dropped);  // The earlier lines do not depend on that row.
    return false;
  }

  const simd::ExactKernels& exact_;
  MatrixView<const double> products_;
  const double* gains_;
  double ridge_;
  std::vector<Index> used_;
  std::vector<double> weights_;
  std::vector<std::vector<double>> factor_;  // The lower triangle, line by line.
};

void require_finite(MatrixView<const double> values) {
  require(std::all_of(values.data, values[values.rows], [](double x) { return std::isfinite(x); }),
          "a value is NaN or infinity");
}

// The products of the offsets, which are scaled first so that their squares stay in range.
std::vector<double> offset_products(const Context& context, MatrixView<const double> points,
                                    Index row, const std::int64_t* neighbors, Index k) {
  const Index d = points.columns;
  std::vector<double> offsets(k * d), products(k * k);
  double largest = std::numeric_limits<double>::min();
  for (Index j = 0; j < k; ++j) {
    const double *from = points[row], *to = points[neighbors[j]];
    double* offset = offsets.data() + j * d;
    for (Index a = 0; a < d; ++a) {
      offset[a] = to[a] - from[a];
      largest = std::max(largest, std::abs(offset[a]));
    }
  }
  const double scale = 1 / largest;
  for (double& offset : offsets) offset *= scale;
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j <= i; ++j) {
      products[i * k + j] = products[j * k + i] =
          context.kernels->exact->dot(offsets.data() + i * d, offsets.data() + j * d, d);
    }
  }
  return products;
}

}  // namespace

void lasso_codes(const Context& context, MatrixView<const double> products, double penalty,
                 double* codes) {
  const Index n = products.rows;
  require(n == products.columns, "products must be square");
  require(penalty >= 0, "penalty must not be negative");
  require_finite(products);
  parallel_each(context, n, 100 * n, [&](Index row) {
    std::vector<double> gains(products[row], products[row] + n);
    for (double& gain : gains) gain -= penalty;
    gains[row] = -std::numeric_limits<double>::infinity();
    ActiveSet(context, products, gains.data(), kLassoRidge).solve(codes + row * n);
  });
}

void simplex_weights(const Context& context, MatrixView<const double> points,
                     MatrixView<const std::int64_t> neighbors, double* weights) {
  const Index n = points.rows, k = neighbors.columns;
  require(neighbors.rows == n && k > 0, "each point needs at least one neighbour");
  require(std::all_of(neighbors.data, neighbors[n], [&](auto row) { return 0 <= row && row < n; }),
          "a neighbour is out of range");
  require_finite(points);
  const std::vector<double> ones(k, 1);
  parallel_each(context, n, k * k * (points.columns + k), [&](Index row) {
    const std::vector<double> products = offset_products(context, points, row, neighbors[row], k);
    double trace = 0;
    for (Index j = 0; j < k; ++j) trace += products[j * k + j];
    double* own = weights + row * k;
    const double ridge = trace > 0 ? kSimplexRidge * trace : 1;  // Copies share alike.
    ActiveSet(context, {products.data(), k, k}, ones.data(), ridge).solve(own);
    const double total = std::accumulate(own, own + k, 0.0);
    for (Index j = 0; j < k; ++j) own[j] /= total;
  });
}

}  // namespace fewlabel::graph
