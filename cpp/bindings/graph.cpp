#include <pybind11/stl.h>

#include <optional>
#include <tuple>
#include <utility>

#include "bindings/bindings.hpp"
#include "common/copies.hpp"
#include "graph/cluster_tree.hpp"
#include "graph/coding.hpp"
#include "graph/covering.hpp"
#include "graph/matching.hpp"
#include "graph/neighbors.hpp"
#include "graph/propagation.hpp"
#include "graph/ward.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;

auto find_neighbors(const Array<double>& points, const std::optional<Array<double>>& queries,
                    Index k, int threads) {
  const auto known = matrix(points, "points");
  const auto asked = queries ? matrix(*queries, "queries") : known;
  require(1 <= k && k <= known.rows, "k must be between 1 and the number of points");
  Array<std::int64_t> rows({asked.rows, k});
  Array<double> distances({asked.rows, k});
  const graph::Neighbors out{output(rows), output(distances)};
  without_gil(threads, [&](const Context& context) {
    queries ? graph::find_neighbors(context, known, asked, out)
            : graph::find_neighbors(context, known, out);
  });
  return std::pair(rows, distances);
}

auto find_most_neighbors(const Array<double>& points, Index k, double recall, int threads) {
  const auto known = matrix(points, "points");
  require(1 <= k && k <= known.rows, "k must be between 1 and the number of points");
  Array<std::int64_t> rows({known.rows, k});
  Array<double> distances({known.rows, k});
  const graph::Neighbors out{output(rows), output(distances)};
  const double found = without_gil(threads, [&](const Context& context) {
    return graph::find_most_neighbors(context, known, recall, out);
  });
  return std::tuple(rows, distances, found);
}

Array<Index> spatial_order(const Array<double>& points, int threads) {
  const auto table = matrix(points, "points");
  return copy_of(without_gil(
      threads, [&](const Context& context) { return graph::spatial_order(context, table); }));
}

Array<double> neighbor_spread(const Array<double>& values, const Array<std::int64_t>& neighbors,
                              int threads) {
  const auto table = matrix(values, "values");
  const auto near = matrix(neighbors, "neighbors");
  Array<double> spread({near.rows, table.columns});
  const auto out = output(spread);
  without_gil(threads,
              [&](const Context& context) { graph::neighbor_spread(context, table, near, out); });
  return spread;
}

Array<Index> first_copies(const Array<double>& values, int threads) {
  const auto table = matrix(values, "values");
  return copy_of(without_gil(
      threads, [&](const Context& context) { return fewlabel::first_copies(context, table); }));
}

auto symmetric_graph(const Array<std::int64_t>& neighbors, const Array<double>& weights,
                     int threads) {
  const auto near = matrix(neighbors, "neighbors");
  const auto links = matrix(weights, "weights");
  require(near.rows == links.rows && near.columns == links.columns,
          "neighbors and weights must have the same shape");
  graph::Graph built = without_gil(threads, [&](const Context& context) {
    return graph::symmetric_graph(context, near, links.data);
  });
  return std::tuple(moved(std::move(built.weights)), moved(std::move(built.targets)),
                    moved(std::move(built.starts)));
}

Array<double> lasso_codes(const Array<double>& products, double penalty, int threads) {
  const auto table = matrix(products, "products");
  Array<double> codes({table.rows, table.columns});
  double* out = codes.mutable_data();
  without_gil(threads,
              [&](const Context& context) { graph::lasso_codes(context, table, penalty, out); });
  return codes;
}

Array<double> simplex_weights(const Array<double>& points, const Array<std::int64_t>& neighbors,
                              int threads) {
  const auto table = matrix(points, "points");
  const auto near = matrix(neighbors, "neighbors");
  Array<double> weights({near.rows, near.columns});
  double* out = weights.mutable_data();
  without_gil(threads,
              [&](const Context& context) { graph::simplex_weights(context, table, near, out); });
  return weights;
}

graph::GraphView checked_graph(const Array<double>& weights, const Array<std::int32_t>& targets,
                               const Array<std::int64_t>& starts, Index nodes) {
  require(nodes >= 0, "starts must not be empty");
  const Index edges = weights.size();
  const graph::GraphView view{nodes, vector(starts, nodes + 1, "starts"),
                              vector(targets, edges, "targets"), vector(weights, edges, "weights")};
  graph::check_graph(view, edges);
  return view;
}

Array<Index> components(const Array<double>& weights, const Array<std::int32_t>& targets,
                        const Array<std::int64_t>& starts) {
  return moved(graph::components(checked_graph(weights, targets, starts, starts.size() - 1)));
}

auto propagate(const Array<double>& weights, const Array<std::int32_t>& targets,
               const Array<std::int64_t>& starts, const Array<bool>& free,
               const Array<double>& sources, const Array<double>& fixed, double leak,
               double tolerance, Index max_steps, int threads) {
  const auto given = matrix(fixed, "fixed");
  const auto pushed = matrix(sources, "sources");
  require(given.rows == pushed.rows && given.columns == pushed.columns,
          "sources and fixed must have the same shape");
  const graph::GraphView view = checked_graph(weights, targets, starts, given.rows);
  const bool* unknown = vector(free, given.rows, "free");
  Array<double> values({given.rows, given.columns}, given.data);
  const auto out = output(values);
  const graph::Convergence convergence = without_gil(threads, [&](const Context& context) {
    return graph::propagate(context, view, unknown, pushed, out, {leak, tolerance, max_steps});
  });
  return std::tuple(values, convergence.steps, convergence.residual);
}

Array<double> ward_tree(const Array<double>& points, int threads) {
  const auto table = matrix(points, "points");
  Array<double> joins({std::max<Index>(table.rows - 1, 0), Index{4}});
  const auto out = output(joins);
  without_gil(threads, [&](const Context& context) { graph::ward_tree(context, table, out); });
  return joins;
}

Array<double> cluster_sums(const Array<std::int64_t>& children, const Array<double>& values) {
  const auto joins = matrix(children, "children");
  const auto by_leaf = matrix(values, "values");
  Array<double> sums({2 * joins.rows + 1, by_leaf.columns});
  graph::cluster_sums(joins, by_leaf, output(sums));
  return sums;
}

Array<double> chances_of_cover(const Array<std::int64_t>& children, const Array<double>& log_odds) {
  const auto joins = matrix(children, "children");
  Array<double> chances(2 * joins.rows + 1);
  graph::chances_of_cover(joins, vector(log_odds, chances.size(), "log_odds"),
                          chances.mutable_data());
  return chances;
}

Array<Index> cover_weights(const Array<double>& points, const Array<double>& weights,
                           const Array<bool>& known, Index count) {
  const auto table = matrix(points, "points");
  const double* by_row = vector(weights, table.rows, "weights");
  const bool* is_known = vector(known, table.rows, "known");
  return copy_of(without_gil(1, [&](const Context& context) {
    return graph::cover_weights(context, table, by_row, is_known, count);
  }));
}

auto match_points(const Array<double>& points, const Array<double>& targets,
                  const Array<double>& shift, Index neighbors, int rounds, int threads) {
  const auto own = matrix(points, "points"), theirs = matrix(targets, "targets");
  const double* start = vector(shift, own.columns, "shift");
  const graph::Matching found = without_gil(threads, [&](const Context& context) {
    return graph::match_points(context, own, theirs, {start, start + own.columns}, neighbors,
                               rounds);
  });
  return std::tuple(found.gap, found.gap_back, copy_of(found.points), copy_of(found.targets),
                    copy_of(found.weights));
}

}  // namespace

void register_graph(py::module_& module) {
  module.def("ward_tree", ward_tree, "points"_a, "threads"_a);
  module.def("cluster_sums", cluster_sums, "children"_a, "values"_a);
  module.def("chances_of_cover", chances_of_cover, "children"_a, "log_odds"_a);
  module.def("first_copies", first_copies, "values"_a, "threads"_a);
  module.def("symmetric_graph", symmetric_graph, "neighbors"_a, "weights"_a, "threads"_a);
  module.def("lasso_codes", lasso_codes, "products"_a, "penalty"_a, "threads"_a);
  module.def("simplex_weights", simplex_weights, "points"_a, "neighbors"_a, "threads"_a);
  module.def("components", components, "weights"_a, "targets"_a, "starts"_a);
  module.def("propagate", propagate, "weights"_a, "targets"_a, "starts"_a, "free"_a, "sources"_a,
             "fixed"_a, "leak"_a, "tolerance"_a, "max_steps"_a, "threads"_a);
  module.def("find_neighbors", find_neighbors, "points"_a, "queries"_a, "k"_a, "threads"_a);
  module.def("find_most_neighbors", find_most_neighbors, "points"_a, "k"_a, "recall"_a,
             "threads"_a);
  module.def("cover_weights", cover_weights, "points"_a, "weights"_a, "known"_a, "count"_a);
  module.def("match_points", match_points, "points"_a, "targets"_a, "shift"_a, "neighbors"_a,
             "rounds"_a, "threads"_a);
  module.def("spatial_order", spatial_order, "points"_a, "threads"_a);
  module.def("neighbor_spread", neighbor_spread, "values"_a, "neighbors"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
