#include "learning/forest.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "common/copies.hpp"
#include "common/parallel.hpp"
#include "learning/tiled_rows.hpp"

namespace fewlabel::learning {
namespace {

using Shares = std::vector<std::pair<Index, double>>;  // Those that are not 0, by class.

Shares listed_shares(const double* shares, Index classes) {
  Shares listed;
  for (Index k = 0; k < classes; ++k) {
    if (shares[k] != 0) listed.emplace_back(k, shares[k]);
  }
  return listed;
}

// What all trees read.
struct Training {
  Training(const Context& context, MatrixView<const double> X, MatrixView<const double> by_row)
      : rows(X.rows),
        columns(X.columns),
        width(padded(X.columns)),
        classes(by_row.columns),
        values(rows * width),
        labels(first_copies(context, by_row)) {
    for (Index row = 0; row < rows; ++row) {
      std::copy_n(X[row], columns, values.data() + row * width);
      shares.push_back(listed_shares(by_row[row], classes));
    }
  }

  Index rows, columns, width, classes;
  std::vector<double> values;
  std::vector<Index> labels;  // The first row with the same shares.
  std::vector<Shares> shares;
};

// A pure leaf links to its label, and a mixed one to the training rows' count plus its place here.
struct Tree {
  std::vector<std::int64_t> links;
  std::vector<double> thresholds;
  std::vector<Shares> mixed;
};

class TreeGrower {
 public:
  TreeGrower(const Context& context, const Training& data, const ForestOptions& options, Index tree)
      : kernels_(*context.kernels->algebra),
        data_(data),
        options_(options),
        random_(options.seed * 1'000'003 + static_cast<std::uint64_t>(tree)),
        rows_(data.rows),
        columns_(data.columns),
        above_(std::min(data.rows, options.max_rows)),
        low_(data.width),
        high_(data.width),
        thresholds_(data.width),
        counts_(data.width),
        all_below_(data.width),
        slots_(data.classes, -1) {
    std::iota(rows_.begin(), rows_.end(), 0);
    std::iota(columns_.begin(), columns_.end(), 0);
  }

  Tree grow() {
    const Index size = std::min(data_.rows, options_.max_rows);
    for (Index at = 0; at < size; ++at) draw(rows_, at);
    std::sort(rows_.begin(), rows_.begin() + size,
              [&](Index a, Index b) { return data_.labels[a] < data_.labels[b]; });
    Tree tree;
    std::vector<std::pair<Index, Index>> spans{{0, size}};  // Of rows_, for each node.
    for (std::size_t node = 0; node < spans.size(); ++node) {
      const auto [begin, end] = spans[node];
      const bool is_pure = label_at(begin) == label_at(end - 1);
      const Split split = is_pure ? Split() : best_split(begin, end);
      tree.links.push_back(split.column);
      tree.thresholds.push_back(split.threshold);
      if (is_pure) {
        tree.links.push_back(label_at(begin));
      } else if (split.column < 0) {
        tree.links.push_back(data_.rows + static_cast<Index>(tree.mixed.size()));
        for (auto& entry : tree.mixed.emplace_back(totals_)) {
          entry.second /= static_cast<double>(end - begin);
        }
      } else {
        const Index middle = partition(begin, end, split);
        tree.links.push_back(static_cast<Index>(spans.size()));
        spans.emplace_back(begin, middle);
        spans.emplace_back(middle, end);
      }
    }
    return tree;
  }

 private:
  struct Split {
    Index column = -1;
    double threshold = 0, merit = -1;
  };

  Index label_at(Index at) const { return data_.labels[rows_[at]]; }

  simd::ListedRows listed(Index begin, Index end) const {
    return {data_.values.data(), data_.width, &rows_[begin], end - begin};
  }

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
      const bool is_below = data_.values[row * data_.width + split.column] < split.threshold;
      rows_[middle] = above_[n_above] = row;
      middle += is_below;
      n_above += !is_below;
    }
    std::copy_n(above_.begin(), n_above, rows_.begin() + middle);
    return middle;
  }

  Split best_split(Index begin, Index end) {
    draw_thresholds(begin, end);
    sum_shares(begin, end);
    Split best;
    for (const Index column : tried_) {
      const double count = all_below_[column];
      double first = 0, second = 0;
      for (std::size_t slot = 0; slot < totals_.size(); ++slot) {
        const double below = below_[slot * data_.width + column];
        first += below * below;
        second += (totals_[slot].second - below) * (totals_[slot].second - below);
      }
      const double merit = first / count + second / (static_cast<double>(end - begin) - count);
      if (merit > best.merit * (1 + 1e-12)) best = {column, thresholds_[column], merit};
    }
    return best;
  }

  // Fills tried_ with columns that vary. Each of their thresholds has rows on both sides.
  void draw_thresholds(Index begin, Index end) {
    kernels_.listed_ranges(listed(begin, end), low_.data(), high_.data());
    tried_.clear();
    for (Index drawn = 0;
         drawn < data_.columns && static_cast<Index>(tried_.size()) < options_.n_tried; ++drawn) {
      const Index column = draw(columns_, drawn);
      const double low = low_[column], high = high_[column];
      const double place = static_cast<double>(random_() >> 11) * 0x1p-53;
      const double between = low * (1 - place) + high * place;
      thresholds_[column] = between > low && between < high ? between : high;
      if (low < high) tried_.push_back(column);
    }
  }

  // Fills totals_ with the node's classes, and below_ with a row of sums for each.
  void sum_shares(Index begin, Index end) {
    const Index width = data_.width;
    for (const auto& entry : totals_) slots_[entry.first] = -1;
    totals_.clear();
    below_.clear();
    std::fill(all_below_.begin(), all_below_.end(), 0.0);
    for (Index first = begin, last = begin; first < end; first = last) {
      while (last < end && label_at(last) == label_at(first)) ++last;
      kernels_.count_below(listed(first, last), thresholds_.data(), counts_.data());
      for (Index a = 0; a < width; ++a) all_below_[a] += counts_[a];
      for (const auto& [k, share] : data_.shares[label_at(first)]) {
        if (slots_[k] < 0) {
          slots_[k] = static_cast<Index>(totals_.size());
          totals_.emplace_back(k, 0);
          below_.resize(below_.size() + width);
        }
        totals_[slots_[k]].second += share * static_cast<double>(last - first);
        double* sums = below_.data() + slots_[k] * width;
        for (Index a = 0; a < width; ++a) sums[a] += share * counts_[a];
      }
    }
  }

  const simd::AlgebraKernels& kernels_;
  const Training& data_;
  ForestOptions options_;
  std::mt19937_64 random_;
  std::vector<Index> rows_, columns_, above_, tried_;
  std::vector<double> low_, high_, thresholds_, counts_, all_below_, below_;
  std::vector<Index> slots_;  // Each class's place in totals_, or -1.
  Shares totals_;
};

Forest joined(const std::vector<Tree>& trees, const Training& data) {
  const auto n_trees = static_cast<Index>(trees.size());
  Forest all{std::vector<std::int64_t>(2 * n_trees), std::vector<double>(n_trees), {}};
  std::map<Shares, Index> places;
  const auto place_of = [&](const Shares& leaf) {
    const auto [entry, is_new] = places.try_emplace(leaf, static_cast<Index>(places.size()));
    if (is_new) {
      all.leaves.resize(places.size() * data.classes);
      for (const auto& [k, share] : leaf) all.leaves[entry->second * data.classes + k] = share;
    }
    return entry->second;
  };
  for (Index root = 0; root < n_trees; ++root) {
    const Tree& tree = trees[root];
    const auto size = static_cast<Index>(tree.thresholds.size());
    const Index shift = static_cast<Index>(all.thresholds.size()) - 1;
    all.thresholds.resize(shift + size);
    all.links.resize(2 * (shift + size));
    for (Index node = 0; node < size; ++node) {
      const Index place = node == 0 ? root : shift + node;
      const Index column = tree.links[2 * node], link = tree.links[2 * node + 1];
      all.thresholds[place] = tree.thresholds[node];
      all.links[2 * place] = column;
      all.links[2 * place + 1] =
          column >= 0
              ? link + shift
              : place_of(link < data.rows ? data.shares[link] : tree.mixed[link - data.rows]);
    }
  }
  return all;
}

}  // namespace

Forest grow_forest(const Context& context, MatrixView<const double> X,
                   MatrixView<const double> shares, const ForestOptions& options) {
  require(X.rows > 0 && shares.rows == X.rows && shares.columns > 0,
          "shares needs a row for each row of X");
  require(options.n_trees > 0 && options.n_tried > 0 && options.max_rows > 0,
          "the counts of a forest must be positive");
  require(std::all_of(X.data, X[X.rows], [](double value) { return std::isfinite(value); }),
          "X contains NaN or infinity");
  const Training data(context, X, shares);
  std::vector<Tree> trees(options.n_trees);
  parallel_each(context, options.n_trees, 10 * X.rows * X.columns,
                [&](Index tree) { trees[tree] = TreeGrower(context, data, options, tree).grow(); });
  return joined(trees, data);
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
  std::vector<Shares> shares;
  for (Index leaf = 0; leaf < leaves.rows; ++leaf) {
    shares.push_back(listed_shares(leaves[leaf], leaves.columns));
  }
  constexpr Index kRows = 512;
  parallel_for(context, X.rows, kRows, [&](Index begin, Index end) {
    const Index size = end - begin;
    Index nodes[kRows], moving[kRows];
    for (Index tree = 0; tree < n_trees; ++tree) {
      std::fill_n(nodes, size, tree);
      std::iota(moving, moving + size, 0);
      // All rows take one step at a time, so that none waits for memory or a wrong branch.
      for (Index count = links[tree][0] < 0 ? 0 : size, left = 0; count > 0; count = left) {
        left = 0;
        for (Index at = 0; at < count; ++at) {
          const Index row = moving[at], node = nodes[row];
          nodes[row] = links[node][1] + !(X[begin + row][links[node][0]] < thresholds[node]);
          moving[left] = row;
          left += links[nodes[row]][0] >= 0;
        }
      }
      for (Index row = 0; row < size; ++row) {
        double* sums = out + (begin + row) * leaves.columns;
        for (const auto& [k, share] : shares[links[nodes[row]][1]]) sums[k] += share;
      }
    }
    for (Index at = begin * leaves.columns; at < end * leaves.columns; ++at) {
      out[at] /= static_cast<double>(n_trees);
    }
  });
}

}  // namespace fewlabel::learning
