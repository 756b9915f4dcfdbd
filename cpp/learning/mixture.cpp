#include "learning/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "learning/tiled_rows.hpp"

namespace fewlabel::learning {
namespace {

using Vector = std::vector<double>;

// By class: its weighted sum of rows, whose added 1 gives its size, and its labelled rows.
struct Totals {
  Vector sums, labelled;
};

// Returns the weights of the logits, as TiledRows takes them. `within` is used up.
Vector discriminants(const Context& context, const Totals& totals, MatrixView<double> within,
                     Index columns, bool centres, const MixtureOptions& options) {
  const auto classes = static_cast<Index>(totals.labelled.size());
  const Index width = within.columns, lanes = padded(classes);
  const double total = within[columns][columns];
  Vector sizes(classes), means(classes * width), slopes(width * lanes), moved(width * lanes);
  for (Index k = 0; k < classes; ++k) {
    sizes[k] = totals.sums[k * width + columns] + 1e-3;
    for (Index a = 0; a < columns; ++a) {
      slopes[a * lanes + k] = means[k * width + a] = totals.sums[k * width + a] / sizes[k];
      moved[a * lanes + k] = -totals.sums[k * width + a];
    }
  }
  if (centres) {
    context.kernels->algebra->multiply({moved.data(), lanes, means.data(), width, within.data,
                                        width, columns, classes, width, true});
  }
  double trace = 0;
  for (Index a = 0; a < columns; ++a) trace += within[a][a] / total;
  for (Index a = 0; a < columns; ++a) {
    for (Index b = 0; b <= a; ++b) within[a][b] *= (1 - options.sphere) / total;
    within[a][a] += options.sphere * trace / static_cast<double>(columns) + 1e-9;
  }
  solve_positive(context, within, columns, slopes.data(), lanes);

  const auto share = [&](const Vector& counts, Index k) {
    return (counts[k] + 1) /
           std::accumulate(counts.begin(), counts.end(), static_cast<double>(classes));
  };
  Vector weights(classes * width);
  for (Index k = 0; k < classes; ++k) {
    double* own = &weights[k * width];
    for (Index a = 0; a < columns; ++a) own[a] = slopes[a * lanes + k] / options.softening;
    const double prior = options.trust_in_labelled * share(totals.labelled, k) +
                         (1 - options.trust_in_labelled) * share(sizes, k);
    own[columns] = std::log(prior) / options.softening -
                   context.kernels->exact->dot(own, &means[k * width], columns) / 2;
  }
  return weights;
}

}  // namespace

void fit_mixture(const Context& context, MatrixView<const double> X, MatrixView<const double> start,
                 MatrixView<const double> log_odds, const MixtureOptions& options,
                 MatrixView<double> weights) {
  const Index n_labelled = log_odds.rows;
  const bool starts_all = start.rows > n_labelled && start.rows == X.rows;
  require(0 < n_labelled && n_labelled <= X.rows && start.columns > 0 &&
              (starts_all || start.rows == n_labelled) && log_odds.columns == start.columns,
          "start and log_odds need a row for each labelled row of X");
  require(options.steps > 0, "steps must be positive");
  const TiledRows rows(context, X);
  const Index classes = start.columns, width = rows.width();
  Vector row_weights(padded(X.rows), options.blank_weight);
  std::fill_n(row_weights.begin(), n_labelled, 1.0);
  const Vector scatter = rows.scatter(row_weights);

  Vector found, shares(classes * TiledRows::kRows);
  for (int step = 0; step < options.steps; ++step) {
    context.check_interrupt();
    Totals totals{Vector(classes * width), Vector(classes)};
    for (Index tile = 0; tile < rows.tiles(); ++tile) {
      const Index top = tile * TiledRows::kRows, lanes = rows.lanes(tile);
      const Index labelled = std::clamp<Index>(n_labelled - top, 0, lanes);
      if (step == 0 && top >= start.rows) break;
      const auto each_labelled = [&](const auto& visit) {
        for (Index lane = 0; lane < labelled; ++lane) {
          for (Index k = 0; k < classes; ++k) visit(shares[k * lanes + lane], top + lane, k);
        }
      };
      if (step == 0) {
        std::fill(shares.begin(), shares.end(), 0.0);
        for (Index row = top; row < std::min(start.rows, top + lanes); ++row) {
          for (Index k = 0; k < classes; ++k) shares[k * lanes + row - top] = start[row][k];
        }
      } else {
        rows.score(tile, found.data(), classes, shares.data());
        each_labelled([&](double& logit, Index row, Index k) { logit += log_odds[row][k]; });
        context.kernels->algebra->softmax(shares.data(), classes, lanes, nullptr);
      }
      each_labelled([&](double share, Index, Index k) { totals.labelled[k] += share; });
      for (Index k = 0; k < classes; ++k) {
        for (Index lane = 0; lane < lanes; ++lane)
          shares[k * lanes + lane] *= row_weights[top + lane];
      }
      rows.accumulate(tile, shares.data(), classes, totals.sums.data());
    }
    // Until the blank rows have classes, all their scatter counts as lying within the classes.
    Vector within = scatter;
    found = discriminants(context, totals, {within.data(), width, width}, X.columns,
                          step > 0 || starts_all, options);
  }
  for (Index a = 0; a < weights.rows; ++a) {
    for (Index k = 0; k < classes; ++k) weights[a][k] = found[k * width + a];
  }
}

}  // namespace fewlabel::learning
