#include "graph/propagation.hpp"

#include <cmath>
#include <utility>

#include "common/parallel.hpp"
#include "graph/multigrid.hpp"

namespace fewlabel::graph {
namespace {

// Without it, a part that hangs on by a very light edge would magnify rounding without bound.
constexpr double kLeastLeak = 1e-13;

struct System {
  std::vector<std::int32_t> nodes;  // The free nodes, in their new order.
  Laplacian matrix;
  Buffer<double> b;
};

// Whether a large graph's own order already keeps most neighbours near each other.
bool is_local(GraphView graph) {
  constexpr Index kNear = 4096;
  Index near = 0, all = 0;
  for (Index node = 0; node < graph.nodes; node += 1 + graph.nodes / 1000) {
    for (Index at = graph.starts[node]; at < graph.starts[node + 1]; ++at, ++all) {
      near += std::abs(graph.targets[at] - node) < kNear;
    }
  }
  return graph.nodes > 8 * kNear && 3 * near > all;
}

System free_part(const Context& context, GraphView graph, const bool* free,
                 MatrixView<const double> sources, MatrixView<double> values, Index width,
                 double leak) {
  System system;
  const Index count = std::count(free, free + graph.nodes, true);
  system.b = Buffer<double>(count * width);
  system.matrix.graph.targets.reserve(graph.starts[graph.nodes]);
  system.matrix.graph.weights.reserve(graph.starts[graph.nodes]);
  prefer_huge_pages(system.matrix.graph.targets.data(),
                    sizeof(std::int32_t) * graph.starts[graph.nodes]);
  prefer_huge_pages(system.matrix.graph.weights.data(), sizeof(double) * graph.starts[graph.nodes]);
  std::vector<std::int32_t> numbers(graph.nodes, -1);
  const auto number_of = [&](Index node) {
    if (numbers[node] < 0) {
      numbers[node] = static_cast<std::int32_t>(system.nodes.size());
      system.nodes.push_back(static_cast<std::int32_t>(node));
    }
    return numbers[node];
  };
  for (Index node = 0, keeps = is_local(graph); keeps && node < graph.nodes; ++node) {
    if (free[node]) number_of(node);
  }
  for (Index row = 0, unseen = 0; row < count; ++row) {
    if (row % 256 == 0) context.check_interrupt();
    for (; row == static_cast<Index>(system.nodes.size()); ++unseen) {
      if (free[unseen]) number_of(unseen);
    }
    const Index node = system.nodes[row];
    double* b = system.b.data() + row * width;
    std::fill_n(std::copy_n(sources[node], sources.columns, b), width - sources.columns, 0.0);
    double degree = 0, ground = 0;
    for (Index at = graph.starts[node]; at < graph.starts[node + 1]; ++at) {
      const Index target = graph.targets[at];
      const double weight = graph.weights[at];
      degree += weight;
      if (!free[target]) {
        ground += weight;
        for (Index column = 0; column < values.columns; ++column)
          b[column] += weight * values[target][column];
      } else if (target != node) {
        system.matrix.graph.add_edge(number_of(target), weight);
      }
    }
    require(degree > 0, "a free node has no edge");
    system.matrix.graph.end_row();
    system.matrix.ground.push_back(ground + std::max(leak, kLeastLeak) * degree);
  }
  return system;
}

double largest_of(const double* values, Index count) {
  double largest = 0;
  for (Index at = 0; at < count; ++at) largest = std::max(largest, std::abs(values[at]));
  return largest;
}

// How many times larger than the preconditioned residual the error may be: up to one over the least
// eigenvalue of the preconditioned matrix, which is small on a long chain. The step lengths are the
// factors of each column's Lanczos matrix, whose least eigenvalue approaches that one.
class ErrorGain {
 public:
  void turn(const std::vector<double>& betas) { betas_.push_back(betas); }

  void advance(const std::vector<double>& alphas) {
    alphas_.push_back(alphas);
    for (std::size_t column = 0; column < alphas.size(); ++column) {
      while (gain_ < 1e300 && has_eigenvalue_below(column, 1 / gain_)) gain_ *= 1.25;
    }
  }

  double largest() const { return gain_; }

 private:
  // Whether the matrix less `shift` has a negative pivot, by the stationary qd transform.
  bool has_eigenvalue_below(std::size_t column, double shift) const {
    double change = -shift;
    for (std::size_t step = 0; step < alphas_.size() && alphas_[step][column] > 0; ++step) {
      const double before = 1 / alphas_[step][column], pivot = before + change;
      if (pivot <= 0) return true;
      if (step + 1 == alphas_.size()) break;
      change = change * betas_[step + 1][column] * before / pivot - shift;
    }
    return false;
  }

  std::vector<std::vector<double>> alphas_, betas_;
  double gain_ = 1;
};

// Conjugate gradients, with its own step lengths for each column.
class Solver {
 public:
  Solver(const Context& context, System& system, Index width)
      : context_(context),
        rows_(static_cast<Index>(system.nodes.size())),
        width_(width),
        multigrid_(context, std::move(system.matrix), width),
        grain_(4 * multigrid_.grain()),
        x_(rows_ * width),
        direction_(rows_ * width),
        residual_(std::move(system.b)),
        work_(rows_ * width) {
    parallel_for(context, rows_ * width, 1 << 18, [&](Index begin, Index end) {
      std::fill(&x_[begin], x_.data() + end, 0.0);
      std::fill(&direction_[begin], direction_.data() + end, 0.0);
    });
  }

  Convergence run(const SolverOptions& options) {
    std::vector<double> energy(width_), factors(width_);
    ErrorGain gain;
    for (Index step = 0;; ++step) {
      multigrid_.solve_roughly(residual_.data(), work_.data());
      const Products now = products(residual_.data(), work_.data());
      const double doubt = gain.largest() * now.largest;
      const double error = doubt == 0 ? 0 : doubt / std::max(largest_x_, doubt);
      if (!(error > options.tolerance) || step == options.max_steps) return {step, error};

      divide(now.sums, energy, factors);
      energy = now.sums;
      gain.turn(factors);
      combine(work_.data(), factors, direction_.data(), direction_.data());
      multigrid_.multiply(direction_.data(), work_.data());
      divide(energy, products(direction_.data(), work_.data()).sums, factors);
      gain.advance(factors);
      combine(x_.data(), factors, direction_.data(), x_.data());
      for (double& factor : factors) factor = -factor;
      combine(residual_.data(), factors, work_.data(), residual_.data());
      // It soon settles, and only sets the scale of the tolerance.
      if (step < 2 || step % 6 == 0) largest_x_ = products(direction_.data(), x_.data()).largest;
    }
  }

  const double* solution(Index row) const { return x_.data() + row * width_; }

 private:
  struct Products {
    std::vector<double> sums;  // Of a * b, for each column.
    double largest;            // Of |b|.
  };

  // A column that is solved, or was zero from the start, stays where it is.
  static void divide(const std::vector<double>& a, const std::vector<double>& b,
                     std::vector<double>& out) {
    for (std::size_t at = 0; at < a.size(); ++at) out[at] = b[at] > 0 ? a[at] / b[at] : 0;
  }

  void combine(const double* a, const std::vector<double>& factors, const double* b,
               double* out) const {
    parallel_for(context_, rows_, grain_, [&](Index begin, Index end) {
      const Index at = begin * width_;
      context_.kernels->exact->combine_columns(a + at, factors.data(), b + at, end - begin, width_,
                                               out + at);
    });
  }

  Products products(const double* a, const double* b) const {
    const Index tasks = ceil_div(rows_, grain_);
    std::vector<double> sums(tasks * width_), largest(tasks);
    parallel_for(context_, rows_, grain_, [&](Index begin, Index end) {
      largest[begin / grain_] = context_.kernels->exact->column_products(
          a + begin * width_, b + begin * width_, end - begin, width_,
          &sums[begin / grain_ * width_]);
    });
    for (Index at = width_; at < tasks * width_; ++at) sums[at % width_] += sums[at];
    sums.resize(width_);
    for (const double sum : sums)
      require(std::isfinite(sum), "the graph's weights span too wide a range");
    return {sums, largest_of(largest.data(), tasks)};
  }

  const Context& context_;
  Index rows_;
  Index width_;
  Multigrid multigrid_;
  Index grain_;
  Buffer<double> x_, direction_, residual_, work_;
  double largest_x_ = 0;
};

}  // namespace

Convergence propagate(const Context& context, GraphView graph, const bool* free,
                      MatrixView<const double> sources, MatrixView<double> values,
                      const SolverOptions& options) {
  require(options.leak >= 0 && options.tolerance >= 0 && options.max_steps >= 0,
          "leak, tolerance and max_steps must not be negative");
  const Index width = ceil_div(values.columns, simd::kColumnStep) * simd::kColumnStep;
  System system = free_part(context, graph, free, sources, values, width, options.leak);
  const Index size = static_cast<Index>(system.nodes.size()) * width;
  if (size == 0) return {0, 0};
  // Squares of very small scores would underflow.
  const double largest = largest_of(system.b.data(), size);
  const double scale = largest > 0 ? largest : 1;
  for (Index at = 0; at < size; ++at) system.b[at] /= scale;
  Solver solver(context, system, width);
  const Convergence convergence = solver.run(options);
  parallel_each(context, static_cast<Index>(system.nodes.size()), 10 + width, [&](Index row) {
    for (Index column = 0; column < values.columns; ++column) {
      values[system.nodes[row]][column] = scale * solver.solution(row)[column];
    }
  });
  return convergence;
}

}  // namespace fewlabel::graph
