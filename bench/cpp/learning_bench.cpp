// For a product an item is one multiplication; for a fit, a row; for a tree, a pair of points.
#include <memory>
#include <numeric>

#include "common.hpp"
#include "graph/cluster_tree.hpp"
#include "graph/covering.hpp"
#include "graph/matching.hpp"
#include "graph/ward.hpp"
#include "learning/chances.hpp"
#include "learning/forest.hpp"
#include "learning/forward_selection.hpp"
#include "learning/logistic.hpp"
#include "learning/mixture.hpp"
#include "learning/stack_weights.hpp"

namespace fewlabel::learning {
namespace {

using bench::measure;
using bench::operations;

constexpr Index kClasses = 16, kColumns = 55, kLanes = 64, kRows = 2000, kLabelled = 160;

KERNEL(multiply) {
  const auto values = bench::uniform_values(kLanes * kLanes);
  std::vector<double> out(kClasses * kLanes);
  measure(state, kClasses * kColumns * kLanes, operations<double>(1), [&] {
    context.kernels->algebra->multiply({values.data(), kColumns, values.data(), kLanes, out.data(),
                                        kLanes, kClasses, kColumns, kLanes, false});
  });
}

KERNEL(exponentiate) {
  std::vector<double> values(1024);
  measure(state, 1024, operations<double>(20), [&] {
    std::fill(values.begin(), values.end(), -0.7);
    context.kernels->algebra->exponentiate(values.data(), 1024);
  });
}

KERNEL(softmax) {
  auto logits = bench::uniform_values(kClasses * kLanes);
  measure(state, kClasses * kLanes, operations<double>(24),
          [&] { context.kernels->algebra->softmax(logits.data(), kClasses, kLanes, nullptr); });
}

KERNEL(nearest_cluster) {
  const auto costs = bench::uniform_values<float>(2048);
  const std::vector<float> barred(2048);
  measure(state, 2048, operations<float>(2),
          [&] { context.kernels->algebra->nearest_cluster(costs.data(), barred.data(), 2048); });
}

KERNEL(join_clusters) {
  const std::vector<float> ones(2048, 1);
  std::vector<float> costs = ones;
  measure(state, 2048, operations<float>(9), [&] {
    context.kernels->algebra->join_clusters(costs.data(), ones.data(), ones.data(), 1, 1, 1, 2048);
  });
}

JOB(ward_2000x55) {
  const auto points = bench::uniform_values(kRows * kColumns);
  std::vector<double> joins(4 * kRows);
  measure(state, kRows * kRows / 2, operations<double>(kColumns), [&] {
    graph::ward_tree(context, {points.data(), kRows, kColumns}, {joins.data(), kRows - 1, 4});
  });
}

KERNEL(cluster_sums) {
  static_cast<void>(context);
  const auto values = bench::uniform_values(kRows * kClasses);
  std::vector<std::int64_t> children(2 * (kRows - 1));
  for (std::size_t at = 0; at < children.size(); ++at) children[at] = static_cast<Index>(at);
  std::vector<double> sums(2 * values.size());
  measure(state, kRows * kClasses, bench::memory(24), [&] {
    graph::cluster_sums({children.data(), kRows - 1, 2}, {values.data(), kRows, kClasses},
                        {sums.data(), 2 * kRows - 1, kClasses});
  });
}

KERNEL(mixture_2000x55) {
  constexpr int kSteps = 12;
  const auto X = bench::uniform_values(kRows * kColumns);
  std::vector<double> start(kLabelled * kClasses), odds(start.size()), weights(kLanes * kClasses);
  for (Index row = 0; row < kLabelled; ++row) start[row * kClasses + row % kClasses] = 1;
  measure(state, kRows, operations<double>(kColumns * (2 * kSteps * kClasses + kColumns)), [&] {
    fit_mixture(context, {X.data(), kRows, kColumns}, {start.data(), kLabelled, kClasses},
                {odds.data(), kLabelled, kClasses}, {kSteps, 0.1, 0.5, 1.5, 0.7},
                {weights.data(), kColumns + 1, kClasses});
  });
}

KERNEL(logistic_160x55) {
  const auto X = bench::uniform_values(kLabelled * kColumns);
  const auto held = std::make_unique<bool[]>(kLabelled * kClasses);
  for (Index row = 0; row < kLabelled; ++row) held[row * kClasses + row % kClasses] = true;
  std::vector<double> weights(kLanes * kClasses);
  measure(state, kLabelled, [&] {
    fit_logistic(context, {X.data(), kLabelled, kColumns}, {held.get(), kLabelled, kClasses}, 1,
                 1e-5, {weights.data(), kColumns + 1, kClasses});
  });
}

JOB(forest_200x20) {
  const auto values = bench::uniform_values(200 * 20);
  measure(state, 200, [&] {
    grow_forest(context, {values.data(), 200, 20}, {values.data(), 200, 4}, {100, 10});
  });
}

KERNEL(stack_weights_160x12) {
  constexpr Index kMembers = 12, kCells = kLabelled * kClasses;
  const auto scores = bench::uniform_values(kMembers * kCells);
  const auto held = std::make_unique<bool[]>(kCells);
  for (Index row = 0; row < kLabelled; ++row) held[row * kClasses + row % kClasses] = true;
  const std::vector<double> start(kMembers, 0.5);
  measure(state, kLabelled, [&] {
    fit_stack_weights(context, {scores.data(), kMembers, kCells}, {held.get(), kLabelled, kClasses},
                      start.data(), 1);
  });
}

KERNEL(draw_chances_2000x400) {
  constexpr Index kDraws = 400;
  const auto values = bench::uniform_values(kRows * kClasses);
  const Logits logits{
      {values.data(), kRows, kClasses}, {values.data(), 1, kClasses}, values.data(), kDraws};
  const std::vector<std::int64_t> codes(kRows);
  std::vector<double> out(kDraws * kRows);
  measure(state, kDraws * kRows * kClasses, operations<double>(26),
          [&] { draw_chances(context, logits, codes.data(), out.data()); });
}

KERNEL(forward_30_of_1000) {
  constexpr Index kWidth = 1000;
  const auto X = bench::uniform_values(kLabelled * kWidth);
  std::vector<std::int64_t> batches(kLabelled), sources(kWidth);
  std::iota(sources.begin(), sources.end(), 0);
  const ForwardProblem problem{
      batches.data(), {X.data(), kClasses, kWidth}, sources.data(), 30, 20};
  measure(state, kLabelled, [&] {
    select_forward(context, {X.data(), nullptr, nullptr, kLabelled, kWidth}, problem);
  });
}

JOB(cover_20_of_2000) {
  const auto points = bench::uniform_values(kRows * kColumns);
  const auto known = std::make_unique<bool[]>(kRows);
  std::fill_n(known.get(), kLabelled, true);
  measure(state, kRows * kRows, [&] {
    graph::cover_weights(context, {points.data(), kRows, kColumns}, points.data(), known.get(), 20);
  });
}

JOB(match_2000x55) {
  const auto points = bench::uniform_values(2 * kRows * kColumns);
  const MatrixView<const double> targets{&points[kRows * kColumns], kRows, kColumns};
  measure(state, kRows * kRows, [&] {
    graph::match_points(context, {points.data(), kRows, kColumns}, targets,
                        std::vector<double>(kColumns), 10, 10);
  });
}

}  // namespace
}  // namespace fewlabel::learning
