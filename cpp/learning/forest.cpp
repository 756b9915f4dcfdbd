#include "learning/forest.hpp"

#include <numeric>
#include <random>

#include "common/parallel.hpp"

namespace fewlabel::learning {
namespace {

class TreeGrower {
 public:
  TreeGrower(MatrixView<const double> X, MatrixView<const double> shares,
             const ForestOptions& options, Index tree)
      : X_(X),
        shares_(shares),
        options_(options),
        random_(options.seed * 1'000'003 + static_cast<std::uint64_t>(tree)),
        rows_(X.rows),
        columns_(X.columns),
        listed_(std::min(X.rows, options.max_rows)),
        values_(listed_.size()),
        total_(shares.columns),
        below_(shares.columns) {
    std::iota(rows_.begin(), rows_.end(), 0);
    std::iota(columns_.begin(), columns_.end(), 0);
  }

  // Returns a forest of one tree.
  Forest grow() {
    const Index size = std::min(X_.rows, options_.max_rows);
    for (Index at = 0; at < size; ++at) draw(rows_, at);
    Forest tree;
    std::vector<std::pair<Index, Index>> spans{{0, size}};  // Of rows_, for each node.
    for (std::size_t node = 0; node < spans.size(); ++node) {
      const auto [begin, end] = spans[node];
      const Split split = best_split(begin, end);
      tree.links.push_back(split.column);
      tree.thresholds.push_back(split.threshold);
      if (split.column < 0) {
        tree.links.push_back(static_cast<Index>(tree.leaves.size()) / shares_.columns);
        for (double sum : total_) tree.leaves.push_back(sum / static_cast<double>(end - begin));
        continue;
      }
      const Index middle = partition(begin, end, split);
      tree.links.push_back(static_cast<Index>(spans.size()));
      spans.emplace_back(begin, middle);
      spans.emplace_back(middle, end);
    }
    return tree;
  }

 private:
  struct Split {
    Index column = -1;
    double threshold = 0, merit = -1;
  };

  // One step of a shuffle. The standard's distributions differ between libraries.
  Index draw(std::vector<Index>& items, Index at) {
    std::swap(items[at], items[at + random_() % (items.size() - at)]);
    return items[at];
  }

  // Moves the rows below the threshold to the front, in order, and returns where the others start.
  Index partition(Index begin, Index end, const Split& split) {
    Index middle = begin, n_above = 0;
    for (Index at = begin; at < end; ++at) {
      const Index row = rows_[at];
      const bool is_below = X_[row][split.column] < split.threshold;
      rows_[middle] = listed_[n_above] = row;
      middle += is_below;
      n_above += !is_below;
    }
    std::copy_n(listed_.begin(), n_above, rows_.begin() + middle);
    return middle;
  }

  // Also leaves the rows' summed shares in total_.
  Split best_split(Index begin, Index end) {
    std::fill(total_.begin(), total_.end(), 0.0);
    bool is_pure = true;
    for (Index at = begin; at < end; ++at) {
      const double* own = shares_[rows_[at]];
      for (Index k = 0; k < shares_.columns; ++k) total_[k] += own[k];
      is_pure = is_pure && std::equal(own, own + shares_.columns, shares_[rows_[begin]]);
    }
    Split best;
    for (Index drawn = 0, tried = 0; !is_pure && drawn < X_.columns && tried < options_.n_tried;) {
      const Split split = random_split(begin, end, draw(columns_, drawn++));
      tried += split.column >= 0;
      if (split.merit > best.merit * (1 + 1e-12)) best = split;
    }
    return best;
  }

  Split random_split(Index begin, Index end, Index column) {
    double low = X_[rows_[begin]][column], high = low;
    for (Index at = begin; at < end; ++at) {
      values_[at] = X_[rows_[at]][column];
      low = std::min(low, values_[at]);
      high = std::max(high, values_[at]);
    }
    const double place = static_cast<double>(random_() >> 11) * 0x1p-53;
    const double between = low * (1 - place) + high * place;
    const double threshold = between > low && between < high ? between : high;
    // Listed without a branch, which a random threshold would make unpredictable.
    Index count = 0;
    for (Index at = begin; at < end; ++at) {
      listed_[count] = rows_[at];
      count += values_[at] < threshold;
    }
    if (count == 0 || count == end - begin) return {};
    std::fill(below_.begin(), below_.end(), 0.0);
    for (Index at = 0; at < count; ++at) {
      const double* own = shares_[listed_[at]];
      for (Index k = 0; k < shares_.columns; ++k) below_[k] += own[k];
    }
    double first = 0, second = 0;
    for (Index k = 0; k < shares_.columns; ++k) {
      first += below_[k] * below_[k];
      second += (total_[k] - below_[k]) * (total_[k] - below_[k]);
    }
    return {column, threshold,
            first / static_cast<double>(count) + second / static_cast<double>(end - begin - count)};
  }

  MatrixView<const double> X_, shares_;
  ForestOptions options_;
  std::mt19937_64 random_;
  std::vector<Index> rows_, columns_, listed_;
  std::vector<double> values_, total_, below_;
};

}  // namespace

Forest grow_forest(const Context& context, MatrixView<const double> X,
                   MatrixView<const double> shares, const ForestOptions& options) {
  require(X.rows > 0 && shares.rows == X.rows && shares.columns > 0,
          "shares needs a row for each row of X");
  require(options.n_trees > 0 && options.n_tried > 0 && options.max_rows > 0,
          "the counts of a forest must be positive");
  std::vector<Forest> trees(options.n_trees);
  parallel_each(context, options.n_trees, 30 * X.rows * options.n_tried,
                [&](Index tree) { trees[tree] = TreeGrower(X, shares, options, tree).grow(); });

  Forest all{
      std::vector<std::int64_t>(2 * options.n_trees), std::vector<double>(options.n_trees), {}};
  for (Index root = 0; root < options.n_trees; ++root) {
    const Forest& tree = trees[root];
    const auto size = static_cast<Index>(tree.thresholds.size());
    const Index node_shift = static_cast<Index>(all.thresholds.size()) - 1;
    const Index leaf_shift = static_cast<Index>(all.leaves.size()) / shares.columns;
    all.thresholds.resize(node_shift + size);
    all.links.resize(2 * (node_shift + size));
    for (Index node = 0; node < size; ++node) {
      const Index place = node == 0 ? root : node_shift + node, column = tree.links[2 * node];
      all.thresholds[place] = tree.thresholds[node];
      all.links[2 * place] = column;
      all.links[2 * place + 1] = tree.links[2 * node + 1] + (column < 0 ? leaf_shift : node_shift);
    }
    all.leaves.insert(all.leaves.end(), tree.leaves.begin(), tree.leaves.end());
  }
  return all;
}

void forest_shares(const Context& context, MatrixView<const double> X, Index n_trees,
                   MatrixView<const std::int64_t> links, const double* thresholds,
                   MatrixView<const double> leaves, double* out) {
  require(links.columns == 2 && n_trees > 0 && n_trees <= links.rows, "each tree needs a root");
  for (Index node = 0; node < links.rows; ++node) {
    const Index column = links[node][0], next = links[node][1];
    require(column < 0 ? next >= 0 && next < leaves.rows
                       : column < X.columns && next > node && next < links.rows - 1,
            "a node of the forest leads nowhere");
  }
  std::fill_n(out, X.rows * leaves.columns, 0.0);
  parallel_for(context, X.rows, 256, [&](Index begin, Index end) {
    for (Index tree = 0; tree < n_trees; ++tree) {
      for (Index row = begin; row < end; ++row) {
        Index node = tree;
        while (links[node][0] >= 0) {
          node = links[node][1] + !(X[row][links[node][0]] < thresholds[node]);
        }
        for (Index k = 0; k < leaves.columns; ++k) {
          out[row * leaves.columns + k] += leaves[links[node][1]][k] / static_cast<double>(n_trees);
        }
      }
    }
  });
}

}  // namespace fewlabel::learning
