// A balanced k-d tree whose leaves are laid out for vector kernels.
//
// Layout: points are reordered so that every leaf but the last holds exactly kTile of them. A leaf
// is a panel [dimension][kTile]; the last one is padded with copies of its last point. Each node
// has the bounding box of its points. Cost: O(n log n + n d) time and O(n d) memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel {

using simd::kTile;

template <class T>
class KdTree {
 public:
  struct Node {
    Index first_leaf;
    Index end_leaf;
    Index left = 0;  // The right child is left + 1. The root is node 0, so 0 marks a leaf.
  };

  // `points` needs at least one row, and finite values.
  KdTree(const Context& context, MatrixView<const T> points)
      : size_(points.rows),
        dimensions_(points.columns),
        order_(size_),
        panels_(leaves() * kTile * dimensions_),
        boxes_(4 * leaves() * dimensions_) {
    std::iota(order_.begin(), order_.end(), 0);
    split_nodes(context, points);
    fill_leaves(context, points);
    bound_inner_nodes();
  }

  Index size() const { return size_; }
  Index dimensions() const { return dimensions_; }
  Index leaves() const { return ceil_div(size_, kTile); }
  const Node& node(Index id) const { return nodes_[id]; }
  Index node_of_leaf(Index leaf) const { return leaf_nodes_[leaf]; }
  Index points_in(const Node& node) const {
    return std::min(size_, node.end_leaf * kTile) - node.first_leaf * kTile;
  }
  int points_in_leaf(Index leaf) const {
    return static_cast<int>(std::min<Index>(kTile, size_ - leaf * kTile));
  }
  // The row of `points` that sits in a leaf's lane.
  Index row(Index leaf, int lane) const { return order_[std::min(leaf * kTile + lane, size_ - 1)]; }
  T* panel(Index leaf) const { return panels_.data() + leaf * kTile * dimensions_; }
  T* low(Index id) const { return boxes_.data() + 2 * id * dimensions_; }
  T* high(Index id) const { return low(id) + dimensions_; }

 private:
  void split_nodes(const Context& context, MatrixView<const T> points) {
    nodes_.push_back({0, leaves()});
    leaf_nodes_.resize(leaves());
    for (Index level = 0, end = 1; level < end; level = std::exchange(end, nodes_.size())) {
      for (Index id = level; id < end; ++id) {
        const Node parent = nodes_[id];
        const Index middle = (parent.first_leaf + parent.end_leaf) / 2;
        if (middle == parent.first_leaf) {
          leaf_nodes_[middle] = id;
          continue;
        }
        nodes_[id].left = static_cast<Index>(nodes_.size());
        nodes_.push_back({parent.first_leaf, middle});
        nodes_.push_back({middle, parent.end_leaf});
      }
      const Index cost = 10 * points_in(nodes_[level]) + 32 * dimensions_;
      parallel_each(context, end - level, cost, [&](Index at) {
        if (nodes_[level + at].left) partition(points, nodes_[level + at]);
      });
    }
  }

  void partition(MatrixView<const T> points, const Node& node) {
    Index* rows = order_.data() + node.first_leaf * kTile;
    const Index count = points_in(node);
    const Index dimension = widest_dimension(points, rows, count);
    std::vector<std::pair<T, Index>> keyed(count);
    for (Index at = 0; at < count; ++at) keyed[at] = {points[rows[at]][dimension], rows[at]};
    std::nth_element(keyed.begin(), keyed.begin() + points_in(nodes_[node.left]), keyed.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (Index at = 0; at < count; ++at) rows[at] = keyed[at].second;
  }

  // By mean absolute deviation in a sample: a range would follow outliers, which a median cut
  // does not split off.
  Index widest_dimension(MatrixView<const T> points, const Index* rows, Index count) const {
    const Index samples = std::min<Index>(count, 64);
    std::vector<T> mean(dimensions_), spread(dimensions_);
    for (Index sample = 0; sample < samples; ++sample) {
      const T* point = points[rows[sample * count / samples]];
      for (Index a = 0; a < dimensions_; ++a) mean[a] += point[a];
    }
    for (T& sum : mean) sum /= static_cast<T>(samples);
    for (Index sample = 0; sample < samples; ++sample) {
      const T* point = points[rows[sample * count / samples]];
      for (Index a = 0; a < dimensions_; ++a) spread[a] += std::abs(point[a] - mean[a]);
    }
    return std::max_element(spread.begin(), spread.end()) - spread.begin();
  }

  void fill_leaves(const Context& context, MatrixView<const T> points) {
    parallel_each(context, leaves(), kTile * dimensions_, [&](Index leaf) {
      const T* rows[kTile];
      for (int lane = 0; lane < kTile; ++lane) rows[lane] = points[row(leaf, lane)];
      for (Index a = 0; a < dimensions_; ++a) {
        T* values = panel(leaf) + a * kTile;
        T least = rows[0][a], most = least;
        for (int lane = 0; lane < kTile; ++lane) {
          values[lane] = rows[lane][a];
          least = std::min(least, values[lane]);
          most = std::max(most, values[lane]);
        }
        low(leaf_nodes_[leaf])[a] = least;
        high(leaf_nodes_[leaf])[a] = most;
      }
    });
  }

  void bound_inner_nodes() {
    for (Index id = static_cast<Index>(nodes_.size()) - 1; id >= 0; --id) {
      const Index left = nodes_[id].left;
      if (!left) continue;
      for (Index a = 0; a < dimensions_; ++a) {
        low(id)[a] = std::min(low(left)[a], low(left + 1)[a]);
        high(id)[a] = std::max(high(left)[a], high(left + 1)[a]);
      }
    }
  }

  Index size_;
  Index dimensions_;
  std::vector<Index> order_;
  std::vector<Node> nodes_;
  std::vector<Index> leaf_nodes_;
  Buffer<T> panels_;
  Buffer<T> boxes_;
};

}  // namespace fewlabel
