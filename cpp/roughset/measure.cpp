#include "roughset/measure.hpp"

#include <cmath>
#include <tuple>

namespace fewlabel::roughset {

double discrimination(std::int64_t other, std::int64_t same) {
  return std::log(static_cast<double>(other + same) / static_cast<double>(same));
}

Score score_counts(Measure measure, const Counts& counts, RowRange rows) {
  Score score{0, 0, 0};
  for (Index row = rows.begin; row < rows.end; ++row) {
    const std::int64_t same = counts.same[row], other = counts.other[row];
    score.same += same;
    score.other += other;
    if (other == 0) continue;
    score.loss +=
        measure == Measure::kEntropy ? static_cast<double>(same) * discrimination(other, same) : 1;
  }
  score.loss = measure == Measure::kDiscrimination ? discrimination(score.other, score.same)
                                                   : score.loss / static_cast<double>(rows.size());
  return score;
}

bool wins_tie(const RatedFeature& a, const RatedFeature& b) {
  return std::tuple(a.score.other, -a.score.same, a.feature) <
         std::tuple(b.score.other, -b.score.same, b.feature);
}

Index pick_feature(const std::vector<RatedFeature>& rated) {
  const RatedFeature* best = &rated.front();
  for (const RatedFeature& entry : rated) {
    if (entry.score.loss < best->score.loss) best = &entry;
  }
  const double tied = best->score.loss + kSlack;
  for (const RatedFeature& entry : rated) {
    if (entry.score.loss <= tied && wins_tie(entry, *best)) best = &entry;
  }
  return best->feature;
}

}  // namespace fewlabel::roughset
