#include "roughset/stored_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/parallel.hpp"

namespace fewlabel::roughset {
namespace {

using simd::BlockBounds;
using simd::Screen;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max();

bool ranks_before(const RatedFeature& a, const RatedFeature& b) {
  return a.score.loss != b.score.loss ? a.score.loss < b.score.loss : wins_tie(a, b);
}

// The rows that a screen has to visit, cut into parts of similar work.
struct RowParts {
  std::vector<std::uint32_t> rows;
  std::vector<Index> ends;
  Index pairs = 0;
};

class Search {
 public:
  Search(const Context& context, const Table& table, const PairList& pairs, Measure measure,
         RowRange rows)
      : context_(context), table_(table), pairs_(pairs), measure_(measure), rows_(rows) {}

  void consider(const std::vector<Index>& blocks, const std::vector<char>& open) {
    std::vector<RatedFeature> hopeful = bound_features(blocks, open);
    if (hopeful.empty()) return;
    // One exact score usually rules out all the rest, so try that before sorting them.
    std::iter_swap(hopeful.begin(), std::min_element(hopeful.begin(), hopeful.end(), ranks_before));
    rate(hopeful.front().feature);
    hopeful.erase(hopeful.begin());
    drop_beaten(hopeful);
    if (measure_ != Measure::kDiscrimination && hopeful.size() > 2) {
      bound_same_pairs(hopeful);
      drop_beaten(hopeful);
    }
    std::sort(hopeful.begin(), hopeful.end(), ranks_before);
    for (const RatedFeature& bound : hopeful) {
      if (!beaten(bound)) rate(bound.feature);
    }
  }

  Index best() const { return pick_feature(rated_); }

 private:
  // If a feature's loss is no less than the leader's and it would lose a tie, it cannot win.
  bool beaten(const RatedFeature& bound) const {
    return bound.score.loss > leader_.score.loss + kSlack ||
           (bound.score.loss >= leader_.score.loss && wins_tie(leader_, bound));
  }

  void drop_beaten(std::vector<RatedFeature>& bounds) const {
    const auto lost = [&](const RatedFeature& bound) { return beaten(bound); };
    bounds.erase(std::remove_if(bounds.begin(), bounds.end(), lost), bounds.end());
  }

  void rate(Index feature) {
    rated_.push_back({feature, score_counts(measure_, pairs_.counts_with(feature, rows_), rows_)});
    if (ranks_before(rated_.back(), leader_)) leader_ = rated_.back();
  }

  std::vector<RatedFeature> bound_features(const std::vector<Index>& blocks,
                                           const std::vector<char>& open) const {
    const bool by_ratio = measure_ == Measure::kDiscrimination;
    const std::vector<BlockBounds> bounds =
        screen(by_ratio                        ? Screen::kOther
               : measure_ == Measure::kQuality ? Screen::kImpure
                                               : Screen::kEntropy,
               blocks);
    const std::vector<BlockBounds> same =
        by_ratio ? screen(Screen::kSame, blocks) : std::vector<BlockBounds>();
    // Most features are dismissed by this test, which spares them a division and a logarithm.
    const double ceiling = by_ratio ? std::expm1(leader_.score.loss + 2 * kSlack) : cutoff();
    std::vector<RatedFeature> hopeful;
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      for (int lane = 0; lane < kBlock; ++lane) {
        const Index feature = blocks[at] * kBlock + lane;
        if (feature >= table_.features() || !open[feature]) continue;
        Score score{bounds[at].loss[lane], pairs_.other_total(bounds[at].other[lane]), kUnbounded};
        if (by_ratio) {
          score.same = pairs_.same_total(same[at].same[lane], rows_.size());
          if (static_cast<double>(score.other) > ceiling * static_cast<double>(score.same))
            continue;
          score.loss = discrimination(score.other, score.same);
        } else {
          if (score.loss > ceiling) continue;
          score.loss /= static_cast<double>(rows_.size());
        }
        if (!beaten({feature, score})) hopeful.push_back({feature, score});
      }
    }
    return hopeful;
  }

  // Many features tie once the last different-class pairs go, and same-class pairs then decide.
  void bound_same_pairs(std::vector<RatedFeature>& hopeful) const {
    std::vector<Index> blocks, position(table_.blocks(), -1);
    for (const RatedFeature& bound : hopeful) {
      Index& at = position[bound.feature / kBlock];
      if (at >= 0) continue;
      at = static_cast<Index>(blocks.size());
      blocks.push_back(bound.feature / kBlock);
    }
    const std::vector<BlockBounds> bounds = screen(Screen::kSame, blocks);
    for (RatedFeature& bound : hopeful) {
      const BlockBounds& block = bounds[position[bound.feature / kBlock]];
      bound.score.same = pairs_.same_total(block.same[bound.feature % kBlock], rows_.size());
    }
  }

  // A loss, summed over rows, that is surely beaten.
  double cutoff() const {
    return (leader_.score.loss + 2 * kSlack) * static_cast<double>(rows_.size());
  }

  RowParts split_rows(Screen kind, Index blocks) const {
    const auto work = [&](Index row) -> Index {
      const simd::RowPairs& runs = pairs_.runs()[row];
      if (kind == Screen::kSame) return runs.same.count;
      // A row without partners of another class adds nothing to the loss, now or later.
      return runs.other.count +
             (kind == Screen::kEntropy && runs.other.count ? runs.same.count : 0);
    };
    RowParts parts;
    for (Index row = rows_.begin; row < rows_.end; ++row) parts.pairs += work(row);
    // Whole blocks can be left sooner, so rows are cut only to occupy threads and bound a task.
    const Index wanted = blocks >= 2 * context_.threads ? 1 : 12 * context_.threads;
    const Index part_size = std::clamp<Index>(parts.pairs / wanted, 10'000, 4'000'000);
    Index filled = 0;
    for (Index row = rows_.begin; row < rows_.end; ++row) {
      if (work(row) == 0) continue;
      if (filled >= part_size) {
        parts.ends.push_back(static_cast<Index>(parts.rows.size()));
        filled = 0;
      }
      parts.rows.push_back(static_cast<std::uint32_t>(row));
      filled += work(row);
    }
    parts.ends.push_back(static_cast<Index>(parts.rows.size()));
    return parts;
  }

  std::vector<BlockBounds> screen(Screen kind, const std::vector<Index>& blocks) const {
    const auto block_count = static_cast<Index>(blocks.size());
    const RowParts parts = split_rows(kind, block_count);
    const auto part_count = static_cast<Index>(parts.ends.size());
    std::vector<BlockBounds> bounds(part_count * block_count);
    const Index cost =
        100 + (parts.pairs + 10 * static_cast<Index>(parts.rows.size())) / part_count;
    parallel_each(context_, part_count * block_count, cost, [&](Index task) {
      const Index part = task / block_count, first = part ? parts.ends[part - 1] : 0;
      context_.kernels->roughset->screen_block(
          kind, table_.block(blocks[task % block_count]), parts.rows.data() + first,
          parts.ends[part] - first, pairs_.runs(), pairs_.pairs(), cutoff(), &bounds[task]);
    });
    for (Index task = block_count; task < part_count * block_count; ++task) {
      BlockBounds& sum = bounds[task % block_count];
      for (int lane = 0; lane < kBlock; ++lane) {
        sum.loss[lane] += bounds[task].loss[lane];
        sum.other[lane] += bounds[task].other[lane];
        sum.same[lane] += bounds[task].same[lane];
      }
    }
    bounds.resize(block_count);
    return bounds;
  }

  const Context& context_;
  const Table& table_;
  const PairList& pairs_;
  Measure measure_;
  RowRange rows_;
  std::vector<RatedFeature> rated_;
  RatedFeature leader_{0, {kInfinity, 0, 0}};
};

}  // namespace

Index best_feature(const Context& context, const Table& table, const PairList& pairs,
                   Measure measure, const std::vector<char>& open, RowRange rows) {
  Search search(context, table, pairs, measure, rows);
  // Each wave costs an exact score, which only pays where it lets many blocks be left early.
  constexpr Index kGrowth = 6;
  Index stride = 1;
  while (table.blocks() >= 4 * kGrowth * stride) stride *= kGrowth;
  // Waves are spread over the table, so that a thread keeps to the blocks in its cache.
  for (bool first = true; stride > 0; stride /= kGrowth, first = false) {
    std::vector<Index> blocks;
    for (Index block = 0; block < table.blocks(); block += stride) {
      if (first || block % (kGrowth * stride)) blocks.push_back(block);
    }
    search.consider(blocks, open);
  }
  return search.best();
}

}  // namespace fewlabel::roughset
