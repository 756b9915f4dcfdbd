#include "information/binning.hpp"

#include <cmath>
#include <limits>

#include "common/parallel.hpp"

namespace fewlabel::information {
namespace {

constexpr double kLeastGain = 1e-12;

struct Cell {
  double value;
  Index row;
};

using Counts = std::vector<Index>;  // The rows of each class.

class Cutter {
 public:
  Cutter(const std::int64_t* labels, Index rows)
      : labels_(labels), classes_(*std::max_element(labels, labels + rows) + 1), terms_(rows + 1) {
    for (Index count = 1; count <= rows; ++count) {
      terms_[count] = -static_cast<double>(count) * std::log(static_cast<double>(count));
    }
  }

  // How many of the sorted cells lie below their cut, or 0 if none is made.
  Index cut(const Cell* cells, Index n, bool force) const {
    const Counts whole = count(cells, n);
    Counts below(classes_), above = whole;
    Index best = 0;
    double least = std::numeric_limits<double>::infinity();
    for (Index at = 1; at < n; ++at) {
      ++below[labels_[cells[at - 1].row]];
      --above[labels_[cells[at - 1].row]];
      if (cells[at].value == cells[at - 1].value) continue;
      const double remaining = total_entropy(below, at) + total_entropy(above, n - at);
      if (remaining < least) least = remaining, best = at;
    }
    if (best == 0 || force) return best;
    const double k = classes_in(whole);
    const double price =
        std::log(static_cast<double>(n - 1)) + k * std::log(3.0) +
        std::log1p(-2 * std::pow(3.0, -k)) + description(count(cells, best), best) +
        description(count(cells + best, n - best), n - best) - description(whole, n);
    return total_entropy(whole, n) - least > price + kLeastGain ? best : 0;
  }

 private:
  Counts count(const Cell* cells, Index n) const {
    Counts counts(classes_);
    for (Index at = 0; at < n; ++at) ++counts[labels_[cells[at].row]];
    return counts;
  }

  static double classes_in(const Counts& counts) {
    return static_cast<double>(
        std::count_if(counts.begin(), counts.end(), [](Index held) { return held > 0; }));
  }

  // n H
  double total_entropy(const Counts& counts, Index n) const {
    double sum = 0;
    for (const Index held : counts) sum += terms_[held];
    return sum - terms_[n];
  }

  // k H
  double description(const Counts& counts, Index n) const {
    return classes_in(counts) * total_entropy(counts, n) / static_cast<double>(n);
  }

  const std::int64_t* labels_;
  Index classes_;
  std::vector<double> terms_;  // -m ln m, for each count m.
};

}  // namespace

void supervised_bins(const Context& context, MatrixView<const double> X, const std::int64_t* labels,
                     bool force_cut, std::int64_t* bins) {
  const Index n = X.rows;
  require(n > 0, "X has no rows");
  require(std::all_of(labels, labels + n, [](auto code) { return 0 <= code && code < INT32_MAX; }),
          "a label is out of range");
  const Cutter cutter(labels, n);
  parallel_each(context, X.columns, 100 * n, [&](Index column) {
    std::vector<Cell> cells(n);
    for (Index row = 0; row < n; ++row) {
      require(!std::isnan(X[row][column]), "X contains NaN");
      cells[row] = {X[row][column], row};
    }
    std::sort(cells.begin(), cells.end(), [](Cell a, Cell b) { return a.value < b.value; });
    // The lowest open interval runs from `low` to the last of `ends`.
    std::vector<Index> ends{n};
    for (Index low = 0, bin = 0; low < n;) {
      const Index size = ends.back() - low;
      if (const Index below = cutter.cut(&cells[low], size, force_cut && size == n)) {
        ends.push_back(low + below);
        continue;
      }
      for (; low < ends.back(); ++low) bins[column * n + cells[low].row] = bin;
      ends.pop_back();
      ++bin;
    }
  });
}

}  // namespace fewlabel::information
