#include <pybind11/stl.h>

#include <optional>
#include <utility>

#include "bindings/bindings.hpp"
#include "graph/neighbors.hpp"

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

}  // namespace

void register_graph(py::module_& module) {
  module.def("find_neighbors", find_neighbors, "points"_a, "queries"_a, "k"_a, "threads"_a);
  module.def("neighbor_spread", neighbor_spread, "values"_a, "neighbors"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
