// An approximate inverse of a grounded Laplacian, A = D - W + diag(ground), by aggregation.
//
// Diagonal scaling alone moves information one edge a step, so it needs hundreds of steps on a
// low-dimensional graph. Here each node is merged with its strong neighbours, again and again, and
// smooth errors are corrected on the smaller graphs. Sums of such Laplacians' rows give another,
// so no level suffers cancellation. The smoother sweeps fixed blocks of rows, forwards before the
// correction and backwards after it. The result is a fixed symmetric positive definite operator.
// Layout: vectors are nodes x width, all right-hand sides side by side. Cost: about three products.
#pragma once

#include <vector>

#include "graph/sparse_graph.hpp"

namespace fewlabel::graph {

struct Laplacian {
  Graph graph;  // Symmetric, without loops.
  std::vector<double> ground;
};

class Multigrid {
 public:
  // `width` must be a multiple of simd::kColumnStep.
  Multigrid(const Context& context, Laplacian finest, Index width);

  void multiply(const double* x, double* out) const;
  void solve_roughly(const double* b, double* out) const { cycle(0, b, out); }

  // Rows for one task. It does not depend on the threads, so neither do sums over tasks.
  Index grain() const { return levels_.front().grain; }

 private:
  struct Level {
    Laplacian matrix;
    std::vector<simd::RowSplit> splits;
    std::vector<std::int32_t> parents;  // Each node's aggregate on the next level, or -1.
    Graph children;                     // The nodes of each of those aggregates.
    bool twice = false;                 // Whether the next level is cheap enough to visit twice.
    Index grain = 1, block_rows = 1;
    Buffer<double> guess;
    Buffer<double> b, x, second_b, second_x;  // The level above passes its problem in these.
  };

  void add_level(Laplacian matrix);
  void apply(const Level& level, simd::Apply mode, const double* x, const double* b,
             double* out) const;
  void cycle(std::size_t depth, const double* b, double* out) const;
  void correct(std::size_t depth, const double* residuals) const;

  const Context& context_;
  Index width_;
  std::vector<Level> levels_;
};

}  // namespace fewlabel::graph
