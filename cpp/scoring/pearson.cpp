#include "scoring/pearson.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "common/parallel.hpp"

namespace fewlabel::scoring {
namespace {

using simd::kBlock;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
using Members = std::map<std::int64_t, std::vector<Index>>;

// Centres each column of a block and gives it unit length. A constant one becomes zeros.
void standardize(MatrixView<const double> values, const Index* features, Index width,
                 double* block) {
  double mean[kBlock] = {}, largest[kBlock] = {}, squares[kBlock] = {};
  for (Index row = 0; row < values.rows; ++row) {
    double* out = block + row * kBlock;
    std::fill_n(out + width, kBlock - width, 0.0);
    // Offsets from the first row are exactly zero in a constant column.
    for (Index a = 0; a < width; ++a) out[a] = values[row][features[a]] - values[0][features[a]];
    for (int a = 0; a < kBlock; ++a) {
      mean[a] += out[a];
      largest[a] = std::max(largest[a], std::abs(out[a]));
    }
  }
  for (int a = 0; a < kBlock; ++a) {
    mean[a] /= static_cast<double>(values.rows);
    largest[a] = largest[a] > 0 ? 1 / largest[a] : 0;
    require(std::isfinite(mean[a] * largest[a]),
            "X contains NaN or infinity, or is too large for float64");
  }
  for (double* out = block; out < block + values.rows * kBlock; out += kBlock) {
    for (int a = 0; a < kBlock; ++a) {
      out[a] = (out[a] - mean[a]) * largest[a];
      squares[a] += out[a] * out[a];
    }
  }
  for (double& sum : squares) sum = sum > 0 ? 1 / std::sqrt(sum) : 0;
  for (double* out = block; out < block + values.rows * kBlock; out += kBlock) {
    for (int a = 0; a < kBlock; ++a) out[a] *= squares[a];
  }
}

void score_block(const double* block, Index rows, const Members& members, double smoothing,
                 double* scores) {
  double labelled = 0, same[kBlock] = {}, other[kBlock] = {}, sum[kBlock] = {},
         between[kBlock] = {};
  for (const auto& [label, list] : members) labelled += static_cast<double>(list.size());
  const double* origin = block + members.begin()->second.front() * kBlock;
  for (const auto& [label, list] : members) {
    const auto size = static_cast<double>(list.size());
    double mean[kBlock] = {}, squares[kBlock] = {};
    for (const Index row : list) {
      for (int a = 0; a < kBlock; ++a) mean[a] += block[row * kBlock + a] - origin[a];
    }
    for (double& total : mean) total /= size;
    for (const Index row : list) {
      for (int a = 0; a < kBlock; ++a) {
        const double deviation = block[row * kBlock + a] - origin[a] - mean[a];
        squares[a] += deviation * deviation;
      }
    }
    for (int a = 0; a < kBlock; ++a) {
      same[a] += size * squares[a];
      other[a] += (labelled - size) * squares[a];
      sum[a] += size * mean[a];
      between[a] += size * mean[a] * mean[a];
    }
  }
  const double random_pair = 2 / static_cast<double>(rows - 1);
  for (int a = 0; a < kBlock; ++a) {
    const double apart = other[a] + labelled * between[a] - sum[a] * sum[a];
    scores[a] = apart > 0 ? (same[a] + smoothing * random_pair) / apart : kInfinity;
  }
}

// Scores of 0 and up become costs in [0, 1): 0 for the best and 1/2 for the median. A plain range
// would be set by a few useless features.
std::vector<double> rescaled(const std::vector<double>& scores) {
  std::vector<double> finite, costs(scores.size(), 1);
  std::copy_if(scores.begin(), scores.end(), std::back_inserter(finite),
               [](double score) { return score < kInfinity; });
  if (finite.empty()) return costs;
  std::nth_element(finite.begin(), finite.begin() + finite.size() / 2, finite.end());
  const double median = finite[finite.size() / 2],
               best = *std::min_element(finite.begin(), finite.end());
  for (std::size_t at = 0; at < scores.size(); ++at) {
    const double excess = scores[at] - best;
    if (excess < kInfinity) costs[at] = excess / (excess + (median > best ? median - best : 1));
  }
  return costs;
}

class GreedySearch {
 public:
  // `order` has the features that may be chosen, cheapest first.
  GreedySearch(const Context& context, MatrixView<const double> values, std::vector<Index> order,
               const std::vector<double>& costs, double weight)
      : context_(context),
        values_(values),
        weight_(weight),
        order_(std::move(order)),
        blocks_(ceil_div(static_cast<Index>(order_.size()), kBlock)) {
    for (std::size_t at = 0; at < blocks_.size() * kBlock; ++at) {
      blocks_[at / kBlock].costs[at % kBlock] = at < order_.size() ? costs[order_[at]] : kInfinity;
    }
  }

  // The next feature. There must be one left.
  Index choose() {
    // Correlations that a block has not seen can only add to its costs.
    const auto count = static_cast<Index>(blocks_.size());
    for (Block& block : blocks_) find_leader(block);
    const Index likeliest = leading_block();
    catch_up(likeliest, kInfinity);
    const double bar = blocks_[likeliest].least;
    std::vector<Index> hopeful;
    for (Index number = 0; number < count; ++number) {
      if (blocks_[number].least <= bar) hopeful.push_back(number);
    }
    parallel_each(context_, static_cast<Index>(hopeful.size()), 6 * values_.rows,
                  [&](Index at) { catch_up(hopeful[at], bar); });
    const Index number = leading_block();
    Block& block = blocks_[number];
    block.costs[block.leader] = kInfinity;
    for (Index row = 0; row < values_.rows; ++row)
      chosen_.push_back(block.columns[row * kBlock + block.leader]);
    return order_[number * kBlock + block.leader];
  }

 private:
  struct Block {
    Buffer<double> columns;       // Standardised when first needed.
    double costs[kBlock];         // Infinite once a feature is chosen.
    double overlap[kBlock] = {};  // Sums of |correlation| with the first `seen` chosen features.
    Index seen = 0;
    double least = 0;  // The least cost so far, and whose it is.
    int leader = 0;
  };

  Index chosen_count() const { return static_cast<Index>(chosen_.size()) / values_.rows; }

  Index leading_block() const {
    const auto cheaper = [](const Block& a, const Block& b) { return a.least < b.least; };
    return std::min_element(blocks_.begin(), blocks_.end(), cheaper) - blocks_.begin();
  }

  void find_leader(Block& block) const {
    const double share = weight_ / static_cast<double>(std::max<Index>(1, chosen_count()));
    block.least = kInfinity;
    for (int lane = 0; lane < kBlock; ++lane) {
      const double cost = block.costs[lane] + share * block.overlap[lane];
      block.leader = cost < block.least ? lane : block.leader;
      block.least = std::min(cost, block.least);
    }
  }

  void catch_up(Index number, double bar) {
    Block& block = blocks_[number];
    if (!block.columns.data()) {
      block.columns = Buffer<double>(values_.rows * kBlock);
      const Index width =
          std::min<Index>(kBlock, static_cast<Index>(order_.size()) - number * kBlock);
      standardize(values_, &order_[number * kBlock], width, block.columns.data());
    }
    while (block.seen < chosen_count() && block.least <= bar) {
      context_.kernels->exact->add_correlations(
          block.columns.data(), &chosen_[block.seen++ * values_.rows], values_.rows, block.overlap);
      find_leader(block);
    }
  }

  const Context& context_;
  MatrixView<const double> values_;
  double weight_;
  std::vector<Index> order_;
  std::vector<Block> blocks_;
  std::vector<double> chosen_;  // The chosen columns, one after another.
};

}  // namespace

PearsonSelection select_features(const Context& context, MatrixView<const double> values,
                                 const std::int64_t* labels, const PearsonOptions& options) {
  require(values.columns > 0, "X has no columns");
  require(options.redundancy >= 0 && options.smoothing >= 0 &&
              options.redundancy + options.smoothing < 1e100,
          "redundancy and smoothing must be finite and not negative");
  Members members;
  for (Index row = 0; row < values.rows; ++row) {
    if (labels[row] >= 0) members[labels[row]].push_back(row);
  }
  require(members.size() >= 2, "fewer than two classes have a label");
  PearsonSelection result{std::vector<double>(values.columns), {}};
  std::vector<Index> order(values.columns);
  std::iota(order.begin(), order.end(), 0);
  std::vector<char> varies(values.columns);
  parallel_for(context, values.columns, 4 * kBlock, [&](Index begin, Index end) {
    const Buffer<double> block(values.rows * kBlock);
    for (Index first = begin; first < end; first += kBlock) {
      const Index width = std::min<Index>(kBlock, end - first);
      double scores[kBlock];
      standardize(values, &order[first], width, block.data());
      score_block(block.data(), values.rows, members, options.smoothing, scores);
      std::copy_n(scores, width, &result.scores[first]);
      for (Index a = 0; a < width; ++a) {
        for (Index row = 0; row < values.rows && !varies[first + a]; ++row)
          varies[first + a] = block[row * kBlock + a] != 0;
      }
    }
  });
  const std::vector<double> costs = rescaled(result.scores);
  order.erase(std::remove_if(order.begin(), order.end(), [&](Index a) { return !varies[a]; }),
              order.end());
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return costs[a] < costs[b]; });
  const Index count = std::min(options.features, static_cast<Index>(order.size()));
  GreedySearch search(context, values, std::move(order), costs, options.redundancy);
  for (Index step = 0; step < count; ++step) result.chosen.push_back(search.choose());
  return result;
}

}  // namespace fewlabel::scoring
