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
  std::vector<double> b;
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
  system.b.resize(count * width);
  system.matrix.graph.targets.reserve(graph.starts[graph.nodes]);
  system.matrix.graph.weights.reserve(graph.starts[graph.nodes]);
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
    std::copy_n(sources[node], sources.columns, b);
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
// eigenvalue of the preconditioned matrix, which is small on a long chain. The step lengths give
// the trace of the inverse Lanczos matrix, and that bounds its largest eigenvalue.
class ErrorGain {
 public:
  explicit ErrorGain(Index width) : lengths_(width), traces_(width) {}

  void turn(const std::vector<double>& betas) {
    for (std::size_t at = 0; at < betas.size(); ++at) lengths_[at] = 1 + betas[at] * lengths_[at];
  }

  void advance(const std::vector<double>& alphas) {
    for (std::size_t at = 0; at < alphas.size(); ++at) traces_[at] += alphas[at] * lengths_[at];
  }

  double largest() const {
    return std::max(1.0, *std::max_element(traces_.begin(), traces_.end()));
  }

 private:
  std::vector<double> lengths_, traces_;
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
        work_(rows_ * width) {}

  Convergence run(const SolverOptions& options) {
    std::vector<double> energy(width_), factors(width_);
    ErrorGain gain(width_);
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

  void combine(const double* a, const std::vector<double>& factors, const double* b, double* out) const {
    parallel_for(context_, rows_, grain_, [&](Index begin, Index end) {
      const Index at = begin * width_;
      context_.kernels->exact->combine_columns(a + at, factors.data(), b + at, end - begin, width_, out + at);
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
  std::vector<double> x_, direction_, residual_;
  Buffer<double> work_;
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
  if (system.b.empty()) return {0, 0};
  // Squares of very small scores would underflow.
  const double largest = largest_of(system.b.data(), static_cast<Index>(system.b.size()));
  const double scale = largest > 0 ? largest : 1;
  for (double& value : system.b) value /= scale;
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
