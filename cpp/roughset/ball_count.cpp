#include "roughset/ball_count.hpp"

#include <algorithm>

#include "common/copies.hpp"
#include "common/kd_tree.hpp"

namespace fewlabel::roughset {
namespace {

using Tree = KdTree<double>;

enum class Overlap { kNone, kPartial, kFull };

Overlap overlap(const Tree& tree, Index a, Index b, double reach) {
  double nearest = 0, farthest = 0;
  for (Index at = 0; at < tree.dimensions(); ++at) {
    const double up = tree.low(b)[at] - tree.high(a)[at], down = tree.low(a)[at] - tree.high(b)[at];
    const double gap = std::max(0.0, std::max(up, down)), extent = std::min(up, down);
    nearest += gap * gap;
    farthest += extent * extent;
    // Stopping early is safe: kPartial only means that the points themselves are tested.
    if (at >= 32 && farthest > reach) break;
  }
  return nearest > reach ? Overlap::kNone : farthest <= reach ? Overlap::kFull : Overlap::kPartial;
}

// Calls found(node, whole) for the nodes wholly within reach of `leaf`, and the leaves partly so.
template <class Found>
void walk(const Tree& tree, Index leaf, Index id, double reach, const Found& found) {
  const Overlap kind = overlap(tree, tree.node_of_leaf(leaf), id, reach);
  if (kind == Overlap::kNone) return;
  const Tree::Node& node = tree.node(id);
  if (kind == Overlap::kFull || !node.left) return found(node, kind == Overlap::kFull);
  walk(tree, leaf, node.left, reach, found);
  walk(tree, leaf, node.left + 1, reach, found);
}

void count_within(const Context& context, MatrixView<const double> points, double reach,
                  std::int64_t* out) {
  // On a few features of whole numbers most rows are copies, so each point stands for all of its.
  std::vector<Index> point_of = first_copies(context, points), copies;
  std::vector<double> distinct;
  for (Index row = 0; row < points.rows; ++row) {
    if (point_of[row] == row) {
      point_of[row] = static_cast<Index>(copies.size());
      copies.push_back(0);
      distinct.insert(distinct.end(), points[row], points[row + 1]);
    } else {
      point_of[row] = point_of[point_of[row]];
    }
    ++copies[point_of[row]];
  }
  const Tree tree(context, {distinct.data(), static_cast<Index>(copies.size()), points.columns});
  std::vector<std::int64_t> weights(tree.leaves() * kTile), before(tree.leaves() + 1),
      found(tree.size());
  for (Index leaf = 0; leaf < tree.leaves(); ++leaf) {
    before[leaf + 1] = before[leaf];
    for (int lane = 0; lane < tree.points_in_leaf(leaf); ++lane) {
      before[leaf + 1] += weights[leaf * kTile + lane] = copies[tree.row(leaf, lane)];
    }
  }
  parallel_each(context, tree.leaves(), 4 * tree.size(), [&](Index leaf) {
    std::int64_t counts[kTile] = {};
    std::int64_t shared = 0;
    walk(tree, leaf, 0, reach, [&](const Tree::Node& node, bool whole) {
      const Index other = node.first_leaf;
      if (whole) {
        shared += before[node.end_leaf] - before[other];
      } else {
        context.kernels->roughset->count_in_panel(
            tree.panel(leaf), tree.panel(other), &weights[other * kTile],
            tree.points_in_leaf(other), points.columns, reach, counts);
      }
    });
    for (int lane = 0; lane < tree.points_in_leaf(leaf); ++lane) {
      found[tree.row(leaf, lane)] = shared + counts[lane];
    }
  });
  for (Index row = 0; row < points.rows; ++row) out[row] = found[point_of[row]];
}

}  // namespace

Counts count_neighbors(const Context& context, const Table& table,
                       const std::vector<Index>& features, double reach) {
  const auto width = static_cast<Index>(features.size());
  Counts counts(table.rows());
  if (width == 0) {
    for (Index row = 0; row < table.rows(); ++row) {
      counts.same[row] = table.class_of(row).size();
      counts.other[row] = table.rows() - counts.same[row];
    }
    return counts;
  }
  const Buffer<double> points = table.gather(context, features);
  count_within(context, {points.data(), table.rows(), width}, reach, counts.other.data());
  for (const RowRange& rows : table.classes()) {
    count_within(context, {points.data() + rows.begin * width, rows.size(), width}, reach,
                 counts.same.data() + rows.begin);
  }
  for (Index row = 0; row < table.rows(); ++row) counts.other[row] -= counts.same[row];
  return counts;
}

void visit_neighbors(const Context& context, const Table& table, const std::vector<Index>& features,
                     double reach, const std::function<void(Index, Index, double)>& visit) {
  const auto width = static_cast<Index>(features.size());
  const Buffer<double> points = table.gather(context, features);
  const Tree tree(context, {points.data(), table.rows(), width});
  const auto visit_leaves = [&](Index leaf, Index other) {
    for (int lane = 0; lane < tree.points_in_leaf(leaf); ++lane) {
      double distances[kTile] = {};
      for (Index a = 0; a < width; ++a) {
        for (int point = 0; point < kTile; ++point) {
          const double gap =
              tree.panel(other)[a * kTile + point] - tree.panel(leaf)[a * kTile + lane];
          distances[point] += gap * gap;
        }
      }
      for (int point = 0; point < tree.points_in_leaf(other); ++point) {
        if (distances[point] > reach) continue;
        visit(tree.row(leaf, lane), tree.row(other, point), distances[point]);
      }
    }
  };
  parallel_each(context, tree.leaves(), 4 * table.rows(), [&](Index leaf) {
    walk(tree, leaf, 0, reach, [&](const Tree::Node& node, bool) {
      for (Index other = node.first_leaf; other < node.end_leaf; ++other) visit_leaves(leaf, other);
    });
  });
}

}  // namespace fewlabel::roughset
