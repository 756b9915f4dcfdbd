#include "graph/multigrid.hpp"

#include <numeric>
#include <utility>

#include "common/parallel.hpp"

namespace fewlabel::graph {
namespace {

using simd::Apply;

// The share of a row's edges to other blocks that is added to the smoother's diagonal. Above 0,
// which keeps the cycle positive definite.
constexpr double kDamping = 0.25;
constexpr Index kMostBlockRows = 16'384, kLeastBlockWork = 100'000;
constexpr Index kMostCachedValues = 400'000;  // So few stay in cache, where a prefetch only costs.
constexpr double kStrong = 0.4;  // An edge is strong from this share of its node's heaviest.
// Flat aggregates underestimate a smooth error. Below 2, to keep the cycle positive definite.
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

// Reorders each row's edges as the sweeps need them.
std::vector<simd::RowSplit> split_rows(const Context& context, Laplacian& matrix,
                                       Index block_rows) {
  Graph& graph = matrix.graph;
  std::vector<simd::RowSplit> splits(graph.nodes());
  parallel_for(context, graph.nodes(), block_rows, [&](Index top, Index bottom) {
    std::vector<std::pair<std::int32_t, double>> edges;
    for (Index node = top; node < bottom; ++node) {
      const auto run_of = [&](Index target) {
        return 1 - ((target >= top) & (target < node)) + ((target > node) & (target < bottom));
      };
      const Index first = graph.starts[node], last = graph.starts[node + 1];
      std::int32_t sizes[3] = {};
      double weights[3] = {};
      edges.clear();
      for (Index at = first; at < last; ++at) {
        edges.emplace_back(graph.targets[at], graph.weights[at]);
        sizes[run_of(graph.targets[at])] += 1;
        weights[run_of(graph.targets[at])] += graph.weights[at];
      }
      Index next[3] = {first, first + sizes[0], last - sizes[2]};
      for (const auto& [target, weight] : edges) {
        const Index at = next[run_of(target)]++;
        graph.targets[at] = target;
        graph.weights[at] = weight;
      }
      const double surplus = kDamping * weights[1];
      const double diagonal = weights[0] + weights[1] + weights[2] + matrix.ground[node];
      splits[node] = {sizes[0], sizes[2], 1 / (diagonal + surplus), surplus};
    }
  });
  return splits;
}

void add_row(const double* __restrict row, Index width, double* __restrict sum) {
  for (Index first = 0; first < width; first += simd::kColumnStep) {
    for (int lane = 0; lane < simd::kColumnStep; ++lane) sum[first + lane] += row[first + lane];
  }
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
  level.grain = grain_for(size_of(matrix.graph) / nodes * (4 + width_) / 12);
  // A power of two, which threads can share evenly. Fewer blocks make for a better smoother.
  Index blocks = 1;
  while (nodes > blocks * kMostBlockRows) blocks *= 2;
  while (blocks < 4 && size_of(matrix.graph) * width_ > 2 * blocks * kLeastBlockWork) blocks *= 2;
  level.block_rows = ceil_div(nodes, blocks);
  level.splits = split_rows(context_, matrix, level.block_rows);
  level.matrix = std::move(matrix);
  level.guess = Buffer<double>(nodes * width_);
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
  const simd::LaplacianRows rows{graph.starts.data(),
                                 graph.targets.data(),
                                 graph.weights.data(),
                                 level.matrix.ground.data(),
                                 level.splits.data(),
                                 width_,
                                 graph.nodes() * width_ > kMostCachedValues};
  const bool is_sweep = mode == Apply::kSweepForward || mode == Apply::kSweepBack;
  parallel_for(context_, graph.nodes(), is_sweep ? level.block_rows : level.grain,
               [&](Index begin, Index end) {
                 context_.kernels->exact->apply_laplacian(mode, rows, begin, end, x, b, out);
               });
}

void Multigrid::multiply(const double* x, double* out) const {
  apply(levels_.front(), Apply::kProduct, x, nullptr, out);
}

void Multigrid::cycle(std::size_t depth, const double* b, double* out) const {
  const Level& level = levels_[depth];
  apply(level, Apply::kSweepForward, nullptr, b, level.guess.data());
  if (depth + 1 < levels_.size()) {
    apply(level, Apply::kLeftBySweep, level.guess.data(), nullptr, out);
    correct(depth, out);
  }
  apply(level, Apply::kSweepBack, level.guess.data(), b, out);
}

void Multigrid::correct(std::size_t depth, const double* residuals) const {
  const Level& level = levels_[depth];
  const Level& next = levels_[depth + 1];
  parallel_for(context_, level.children.nodes(), level.grain, [&](Index begin, Index end) {
    for (Index parent = begin; parent < end; ++parent) {
      double* sum = next.b.data() + parent * width_;
      std::fill_n(sum, width_, 0.0);
      for (Index at = level.children.starts[parent]; at < level.children.starts[parent + 1]; ++at) {
        add_row(residuals + level.children.targets[at] * width_, width_, sum);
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
      add_row(next.x.data() + level.parents[node] * width_, width_, &level.guess[node * width_]);
    }
  });
}

}  // namespace fewlabel::graph
