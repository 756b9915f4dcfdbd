#include "graph/sparse_graph.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "common/parallel.hpp"

namespace fewlabel::graph {

void check_graph(GraphView graph, Index edges) {
  require(graph.nodes <= std::numeric_limits<std::int32_t>::max(), "the graph has too many nodes");
  require(graph.starts[0] == 0 && graph.starts[graph.nodes] == edges &&
              std::is_sorted(graph.starts, graph.starts + graph.nodes + 1),
          "the graph's row starts do not fit its edges");
  for (Index at = 0; at < edges; ++at) {
    require(0 <= graph.targets[at] && graph.targets[at] < graph.nodes,
            "an edge's target is out of range");
    require(graph.weights[at] >= 0 && std::isfinite(graph.weights[at]),
            "an edge's weight is negative or not finite");
  }
}

std::vector<Index> components(GraphView graph) {
  std::vector<Index> parts(graph.nodes, -1), waiting;
  for (Index first = 0, count = 0; first < graph.nodes; ++first) {
    if (parts[first] >= 0) continue;
    parts[first] = count++;
    waiting.assign(1, first);
    for (std::size_t next = 0; next < waiting.size(); ++next) {
      const Index node = waiting[next];
      for (Index at = graph.starts[node]; at < graph.starts[node + 1]; ++at) {
        if (parts[graph.targets[at]] >= 0) continue;
        parts[graph.targets[at]] = parts[first];
        waiting.push_back(graph.targets[at]);
      }
    }
  }
  return parts;
}

Graph symmetric_graph(const Context& context, MatrixView<const std::int64_t> neighbors,
                      const double* weights) {
  const Index n = neighbors.rows, k = neighbors.columns;
  require(n <= std::numeric_limits<std::int32_t>::max(), "the graph has too many nodes");
  // Each link's weight with its mirror's added, and whether the target has to be told of it.
  const Buffer<double> merged(n * k);
  const Buffer<bool> one_way(n * k);
  parallel_each(context, n, 10 * k * k, [&](Index row) {
    for (Index at = row * k; at < (row + 1) * k; ++at) {
      const Index target = neighbors.data[at];
      require(0 <= target && target < n, "a row number is out of range");
      const Index mirror =
          std::find(neighbors[target], neighbors[target] + k, row) - neighbors.data;
      const bool mutual = mirror < (target + 1) * k;
      merged[at] = (weights[at] + (mutual ? weights[mirror] : 0)) / 2;
      one_way[at] = !mutual;
    }
  });
  const auto for_each_edge = [&](const auto& visit) {
    for (Index row = 0; row < n; ++row) {
      if (row % 4096 == 0) context.check_interrupt();
      for (Index at = row * k; at < (row + 1) * k; ++at) {
        if (merged[at] == 0) continue;
        visit(row, neighbors.data[at], merged[at]);
        if (one_way[at]) visit(neighbors.data[at], row, merged[at]);
      }
    }
  };
  Graph graph;
  graph.starts.assign(n + 1, 0);
  for_each_edge([&](Index from, Index, double) { ++graph.starts[from + 1]; });
  std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
  graph.targets.resize(graph.starts.back());
  graph.weights.resize(graph.starts.back());
  std::vector<std::int64_t> next = graph.starts;
  for_each_edge([&](Index from, Index to, double weight) {
    graph.targets[next[from]] = static_cast<std::int32_t>(to);
    graph.weights[next[from]++] = weight;
  });
  return graph;
}

}  // namespace fewlabel::graph
