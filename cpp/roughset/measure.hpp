// The three neighbourhood measures, as losses, and the rule that picks a feature by them.
//
// With t_i the neighbours of row i (itself included) and s_i those of its class:
//   quality         the share of rows with s_i < t_i
//   entropy         the mean of s_i ln(t_i / s_i)
//   discrimination  ln(sum t_i / sum s_i)
#pragma once

#include <cstdint>
#include <vector>

#include "common/matrix.hpp"

namespace fewlabel::roughset {

enum class Measure { kQuality, kEntropy, kDiscrimination };

// Losses this close are tied. It also keeps grid data on a neighbourhood's boundary inside.
constexpr double kSlack = 1e-9;

// The greatest squared distance between neighbours.
inline double reach_of(double radius) { return radius * radius * (1 + kSlack); }

struct RowRange {
  Index begin;
  Index end;

  Index size() const { return end - begin; }
};

// Neighbours of each row, of its own class and of others.
struct Counts {
  explicit Counts(Index rows) : same(rows), other(rows) {}
  std::vector<std::int64_t> same;
  std::vector<std::int64_t> other;
};

// A loss, with the sums of the counts that break its ties.
struct Score {
  double loss;
  std::int64_t other;
  std::int64_t same;
};

struct RatedFeature {
  Index feature;
  Score score;
};

double discrimination(std::int64_t other, std::int64_t same);

Score score_counts(Measure measure, const Counts& counts, RowRange rows);

// Fewer different-class pairs, then more same-class pairs, then the lower index.
bool wins_tie(const RatedFeature& a, const RatedFeature& b);

// The winner of the tie among those within kSlack of the least loss. `rated` must not be empty.
Index pick_feature(const std::vector<RatedFeature>& rated);

}  // namespace fewlabel::roughset
