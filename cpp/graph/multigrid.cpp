#include "graph/multigrid.hpp"

#include <numeric>
#include <utility>

#include "common/parallel.hpp"

namespace fewlabel::graph {
namespace {

using simd::Apply;

constexpr double kDamping = 0.8;  // Below 1, which keeps the cycle positive definite.
constexpr double kStrong = 0.25;  // An edge is strong from this share of its node's heaviest.
// Flat aggregates underestimate a smooth error. Below 2, for the same reason as kDamping.
constexpr double kOvercorrection = 1.6;

double degree(const Graph& graph, Index node) {
  return std::accumulate(graph.weights.data() + graph.starts[node],
                         graph.weights.data() + graph.starts[node + 1], 0.0);
}

// A node whose strong neighbours are all free starts an aggregate with them, and the others join
// their heaviest neighbour's. A node held mostly by its ground needs no coarse help and joins none.
std::vector<std::int32_t> aggregate(const Context& context, const Laplacian& matrix) {
  const Graph& graph = matrix.graph;
  constexpr std::int32_t kFree = -2;
  std::vector<std::int32_t> parents(graph.nodes());
  for (Index node = 0; node < graph.nodes(); ++node) {
    parents[node] = 4 * degree(graph, node) > matrix.ground[node] ? kFree : -1;
  }
  std::int32_t count = 0;
  std::vector<std::int32_t> strong;
  for (Index node = 0; node < graph.nodes(); ++node) {
    if (node % 256 == 0) context.check_interrupt();
    if (parents[node] != kFree) continue;
    const Index begin = graph.starts[node], end = graph.starts[node + 1];
    const double least =
        kStrong * *std::max_element(graph.weights.data() + begin, graph.weights.data() + end);
    strong.clear();
    bool taken = false;
    for (Index at = begin; at < end && !taken; ++at) {
      if (graph.weights[at] < least) continue;
      taken = parents[graph.targets[at]] >= 0;
      if (parents[graph.targets[at]] == kFree) strong.push_back(graph.targets[at]);
    }
    if (taken || strong.empty()) continue;
    for (const std::int32_t member : strong) parents[member] = count;
    parents[node] = count++;
  }
  const std::vector<std::int32_t> first = parents;
  parallel_each(context, graph.nodes(), 4 + 2 * graph.edges() / graph.nodes(), [&](Index node) {
    if (first[node] != kFree) return;
    double heaviest = 0;
    parents[node] = -1;
    for (Index at = graph.starts[node]; at < graph.starts[node + 1]; ++at) {
      if (first[graph.targets[at]] < 0 || graph.weights[at] <= heaviest) continue;
      heaviest = graph.weights[at];
      parents[node] = first[graph.targets[at]];
    }
  });
  return parents;
}

Graph children_of(const std::vector<std::int32_t>& parents) {
  Graph children;
  children.starts.assign(*std::max_element(parents.begin(), parents.end()) + 2, 0);
  for (const std::int32_t parent : parents) children.starts[parent + 1] += parent >= 0;
  std::partial_sum(children.starts.begin(), children.starts.end(), children.starts.begin());
  children.targets.resize(children.starts.back());
  std::vector<std::int64_t> next = children.starts;
  for (std::size_t node = 0; node < parents.size(); ++node) {
    if (parents[node] >= 0)
      children.targets[next[parents[node]]++] = static_cast<std::int32_t>(node);
  }
  return children;
}

Laplacian coarsen(const Context& context, const Laplacian& fine,
                  const std::vector<std::int32_t>& parents, const Graph& children) {
  Laplacian coarse{{}, std::vector<double>(children.nodes())};
  std::vector<Index> slots(children.nodes(), -1);  // Where this row's edge to each aggregate is.
  for (Index parent = 0; parent < children.nodes(); ++parent) {
    if (parent % 64 == 0) context.check_interrupt();
    for (Index child = children.starts[parent]; child < children.starts[parent + 1]; ++child) {
      const Index node = children.targets[child];
      coarse.ground[parent] += fine.ground[node];
      for (Index at = fine.graph.starts[node]; at < fine.graph.starts[node + 1]; ++at) {
        const Index target = parents[fine.graph.targets[at]];
        if (target == parent) continue;
        if (target < 0) {
          coarse.ground[parent] += fine.graph.weights[at];
        } else if (slots[target] >= coarse.graph.starts[parent]) {
          coarse.graph.weights[slots[target]] += fine.graph.weights[at];
        } else {
          slots[target] = coarse.graph.edges();
          coarse.graph.add_edge(target, fine.graph.weights[at]);
        }
      }
    }
    coarse.graph.end_row();
  }
  return coarse;
}

Index size_of(const Graph& graph) { return graph.edges() + 4 * graph.nodes(); }

}  // namespace

Multigrid::Multigrid(const Context& context, Laplacian finest, Index width)
    : context_(context), width_(width) {
  add_level(std::move(finest));
  // Every aggregate has two nodes or more, and a lone node joins none, so this ends.
  while (true) {
    Level& level = levels_.back();
    level.parents = aggregate(context, level.matrix);
    level.children = children_of(level.parents);
    if (level.children.nodes() == 0) break;
    Laplacian coarse = coarsen(context, level.matrix, level.parents, level.children);
    level.twice = 4 * size_of(coarse.graph) <= size_of(level.matrix.graph);
    add_level(std::move(coarse));
  }
}

void Multigrid::add_level(Laplacian matrix) {
  Level level;
  const Index nodes = matrix.graph.nodes();
  level.step.resize(nodes);
  for (Index node = 0; node < nodes; ++node) {
    level.step[node] = kDamping / (degree(matrix.graph, node) + matrix.ground[node]);
  }
  level.grain = grain_for(size_of(matrix.graph) / nodes * (4 + width_) / 12);
  level.matrix = std::move(matrix);
  for (Buffer<double>* vector : {&level.guess, &level.residual})
    *vector = Buffer<double>(nodes * width_);
  if (!levels_.empty()) {
    for (Buffer<double>* vector : {&level.b, &level.x, &level.second_b, &level.second_x}) {
      *vector = Buffer<double>(nodes * width_);
    }
  }
  levels_.push_back(std::move(level));
}

void Multigrid::apply(const Level& level, Apply mode, const double* x, const double* b,
                      double* out) const {
  const Graph& graph = level.matrix.graph;
  const simd::LaplacianRows rows{graph.starts.data(),  graph.targets.data(),
                                 graph.weights.data(), level.matrix.ground.data(),
                                 level.step.data(),    width_};
  parallel_for(context_, graph.nodes(), level.grain, [&](Index begin, Index end) {
    context_.kernels->exact->apply_laplacian(mode, rows, begin, end, x, b, out);
  });
}

void Multigrid::multiply(const double* x, double* out) const {
  apply(levels_.front(), Apply::kProduct, x, nullptr, out);
}

void Multigrid::cycle(std::size_t depth, const double* b, double* out) const {
  const Level& level = levels_[depth];
  parallel_for(context_, level.matrix.graph.nodes(), 4 * level.grain, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      const double step = level.step[node];
      for (Index at = node * width_; at < (node + 1) * width_; ++at) level.guess[at] = step * b[at];
    }
  });
  if (depth + 1 < levels_.size()) correct(depth, b);
  apply(level, Apply::kSmooth, level.guess.data(), b, out);
}

void Multigrid::correct(std::size_t depth, const double* b) const {
  const Level& level = levels_[depth];
  const Level& next = levels_[depth + 1];
  apply(level, Apply::kResidual, level.guess.data(), b, level.residual.data());
  parallel_for(context_, level.children.nodes(), level.grain, [&](Index begin, Index end) {
    for (Index parent = begin; parent < end; ++parent) {
      double* sum = next.b.data() + parent * width_;
      std::fill_n(sum, width_, 0.0);
      for (Index at = level.children.starts[parent]; at < level.children.starts[parent + 1]; ++at) {
        const double* residual = level.residual.data() + level.children.targets[at] * width_;
        for (Index column = 0; column < width_; ++column) sum[column] += residual[column];
      }
    }
  });
  cycle(depth + 1, next.b.data(), next.x.data());
  if (level.twice) {
    apply(next, Apply::kResidual, next.x.data(), next.b.data(), next.second_b.data());
    cycle(depth + 1, next.second_b.data(), next.second_x.data());
    for (Index at = 0; at < level.children.nodes() * width_; ++at) {
      next.x[at] = kOvercorrection * (next.x[at] + next.second_x[at]);
    }
  }
  parallel_for(context_, level.matrix.graph.nodes(), 4 * level.grain, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      if (level.parents[node] < 0) continue;
      const double* change = next.x.data() + level.parents[node] * width_;
      double* guess = level.guess.data() + node * width_;
      for (Index column = 0; column < width_; ++column) guess[column] += change[column];
    }
  });
}

}  // namespace fewlabel::graph
