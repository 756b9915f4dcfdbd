#include "subspace/pearson.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "common/parallel.hpp"

namespace fewlabel::subspace {
namespace {

using simd::kBlock;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Index kStrip = 256;  // Columns that are scored together, while they are in the cache.

// The rows of each class. The blank rows are class -1.
using Members = std::map<std::int64_t, std::vector<const double*>>;

// (value - centre) * factor is centred and has unit length. A constant column has a factor of 0.
struct Standard {
  double centre, factor;
};

// The moments of several groups of rows, merged one group at a time.
struct Pool {
  double rows = 0, mean[kStrip] = {}, within[kStrip] = {}, between[kStrip] = {};

  void add(double size, const double* means, const double* squares, Index width) {
    const double share = size / (rows + size);
    for (Index a = 0; a < width; ++a) {
      const double gap = means[a] - mean[a];
      mean[a] += share * gap;
      within[a] += squares[a];
      between[a] += rows * share * gap * gap;
    }
    rows += size;
  }
};

void score_strip(const Context& context, MatrixView<const double> values, Index first, Index width,
                 const Members& members, double smoothing, double* scores, Standard* standards) {
  double low[kStrip], high[kStrip], factor[kStrip], mean[kStrip], squares[kStrip];
  std::fill_n(low, width, kInfinity);
  std::fill_n(high, width, -kInfinity);
  require(context.kernels->roughset->column_ranges(values.data + first, values.columns, values.rows,
                                                   width, low, high),
          "X contains NaN or infinity");
  for (Index a = 0; a < width; ++a) {
    // On a range of 1, squares neither overflow nor underflow.
    factor[a] = high[a] > low[a] ? 1 / (high[a] - low[a]) : 0;
    require(std::isfinite(factor[a] * (high[a] - low[a])),
            "the range of a column is beyond float64; rescale X");
  }
  const auto blank = members.find(-1);
  const auto labelled =
      static_cast<double>(values.rows - (blank == members.end() ? 0 : blank->second.size()));
  Pool all, classes;
  double same[kStrip] = {}, other[kStrip] = {};
  for (const auto& [label, rows] : members) {
    const auto size = static_cast<double>(rows.size());
    context.kernels->exact->moments(rows.data(), static_cast<Index>(rows.size()), first, width, low,
                                    factor, mean, squares);
    all.add(size, mean, squares, width);
    if (label < 0) continue;
    classes.add(size, mean, squares, width);
    for (Index a = 0; a < width; ++a) {
      same[a] += size * squares[a];
      other[a] += (labelled - size) * squares[a];
    }
  }
  for (Index a = 0; a < width; ++a) {
    const double total = all.within[a] + all.between[a];
    const double random_pair = 2 * total / static_cast<double>(values.rows - 1);
    const double apart = other[a] + labelled * classes.between[a];
    scores[a] = apart > 0 ? (same[a] + smoothing * random_pair) / apart : kInfinity;
    standards[a] = {low[a] + all.mean[a] * (high[a] - low[a]),
                    total > 0 ? factor[a] / std::sqrt(total) : 0};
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

using Candidate = std::pair<double, Index>;  // A cost and its feature.

class GreedySearch {
 public:
  // `order` has the features that may be chosen, cheapest first.
  GreedySearch(const Context& context, MatrixView<const double> values,
               const std::vector<Standard>& standards, std::vector<Candidate> order, double weight)
      : context_(context),
        values_(values),
        standards_(standards),
        weight_(weight),
        order_(std::move(order)),
        blocks_(ceil_div(static_cast<Index>(order_.size()), kBlock)) {
    for (std::size_t at = 0; at < blocks_.size() * kBlock; ++at) {
      blocks_[at / kBlock].costs[at % kBlock] = at < order_.size() ? order_[at].first : kInfinity;
    }
  }

  // The next feature. There must be one left.
  Index choose() {
    // Correlations that a block has not seen can only add to its costs.
    const auto count = static_cast<Index>(blocks_.size());
    share_ = weight_ / static_cast<double>(std::max<Index>(1, chosen_count()));
    for (Block& block : blocks_) find_least(block);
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
    int leader = 0;
    while (block.cost(leader, share_) > block.least) ++leader;
    block.costs[leader] = kInfinity;
    for (Index row = 0; row < values_.rows; ++row)
      chosen_.push_back(block.columns[row * kBlock + leader]);
    return order_[number * kBlock + leader].second;
  }

 private:
  struct Block {
    Buffer<double> columns;       // Standardised when first needed.
    double costs[kBlock];         // Infinite once a feature is chosen.
    double overlap[kBlock] = {};  // Sums of |correlation| with the first `seen` chosen features.
    Index seen = 0;
    double least = 0;  // The least cost so far.

    double cost(int lane, double share) const { return costs[lane] + share * overlap[lane]; }
  };

  Index chosen_count() const { return static_cast<Index>(chosen_.size()) / values_.rows; }

  Index leading_block() const {
    const auto cheaper = [](const Block& a, const Block& b) { return a.least < b.least; };
    return std::min_element(blocks_.begin(), blocks_.end(), cheaper) - blocks_.begin();
  }

  // By halves, which vectorises.
  void find_least(Block& block) const {
    double costs[kBlock];
    for (int lane = 0; lane < kBlock; ++lane) costs[lane] = block.cost(lane, share_);
#pragma GCC unroll 5
    for (int half = kBlock / 2; half > 0; half /= 2) {
      for (int lane = 0; lane < half; ++lane)
        costs[lane] = std::min(costs[lane], costs[lane + half]);
    }
    block.least = costs[0];
  }

  Buffer<double> standardized(Index number) const {
    Index features[kBlock];
    double centre[kBlock], factor[kBlock];
    for (int lane = 0; lane < kBlock; ++lane) {
      // Spare lanes repeat the last feature. Their cost is infinite.
      features[lane] =
          order_[std::min<std::size_t>(number * kBlock + lane, order_.size() - 1)].second;
      centre[lane] = standards_[features[lane]].centre;
      factor[lane] = standards_[features[lane]].factor;
    }
    Buffer<double> columns(values_.rows * kBlock);
    for (Index row = 0; row < values_.rows; ++row) {
      for (int lane = 0; lane < kBlock; ++lane)
        columns[row * kBlock + lane] = (values_[row][features[lane]] - centre[lane]) * factor[lane];
    }
    return columns;
  }

  void catch_up(Index number, double bar) {
    Block& block = blocks_[number];
    if (!block.columns.data()) block.columns = standardized(number);
    while (block.seen < chosen_count() && block.least <= bar) {
      const Index count = std::min<Index>(simd::kCorrelated, chosen_count() - block.seen);
      context_.kernels->exact->add_correlations(block.columns.data(),
                                                &chosen_[block.seen * values_.rows], count,
                                                values_.rows, block.overlap);
      block.seen += count;
      find_least(block);
    }
  }

  const Context& context_;
  MatrixView<const double> values_;
  const std::vector<Standard>& standards_;
  double weight_;
  double share_ = 0;  // Of the weight, for each chosen feature.
  std::vector<Candidate> order_;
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
  for (Index row = 0; row < values.rows; ++row)
    members[std::max<std::int64_t>(labels[row], -1)].push_back(values[row]);
  require(members.size() - members.count(-1) >= 2, "fewer than two classes have a label");
  PearsonSelection result{std::vector<double>(values.columns), {}};
  std::vector<Standard> standards(values.columns);
  parallel_for(context, values.columns, kStrip, [&](Index begin, Index end) {
    score_strip(context, values, begin, end - begin, members, options.smoothing,
                &result.scores[begin], &standards[begin]);
  });
  const std::vector<double> costs = rescaled(result.scores);
  std::vector<Candidate> order;
  for (Index a = 0; a < values.columns; ++a) {
    if (standards[a].factor > 0) order.emplace_back(costs[a], a);
  }
  std::sort(order.begin(), order.end());
  const Index count = std::min(options.features, static_cast<Index>(order.size()));
  GreedySearch search(context, values, standards, std::move(order), options.redundancy);
  for (Index step = 0; step < count; ++step) result.chosen.push_back(search.choose());
  return result;
}

}  // namespace fewlabel::subspace
