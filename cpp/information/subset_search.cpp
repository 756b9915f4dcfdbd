#include "information/subset_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace fewlabel::information {
namespace {

constexpr double kLeastGain = 1e-9;
constexpr std::size_t kStoredLines = 512;

struct Subset {
  std::vector<char> holds;
  std::vector<double> overlap;  // Each feature's summed SU with the other chosen ones.
  Index size = 0;
  double relevance = 0, spread = 0;

  double merit() const { return relevance / std::sqrt(spread); }
};

class Search {
 public:
  Search(const Context& context, const BinnedFeatures& features, const double* relevance,
         const std::int64_t* leaders, const SubsetOptions& options)
      : context_(context),
        features_(features),
        relevance_(relevance),
        leaders_(leaders),
        options_(options),
        count_(features.size()) {}

  BestSubset run() {
    Subset best{std::vector<char>(count_), std::vector<double>(count_)};
    for (const Index leader : where([&](Index a) { return leaders_[a] == a; }))
      toggle(best, leader);
    require(best.size > 0, "no feature leads a group");
    improve(best);
    for (Index moves = 1; moves <= options_.max_shake; ++moves) {
      Subset trial = best;
      for (Index move = 0; move < moves; ++move) shake(trial);
      improve(trial);
      if (trial.merit() > best.merit() + kLeastGain) best = trial, moves = 0;
      options_.on_shake();
    }
    return {where([&](Index a) { return best.holds[a]; }), best.merit()};
  }

 private:
  template <class Test>
  std::vector<Index> where(const Test& test) const {
    std::vector<Index> found;
    for (Index a = 0; a < count_; ++a) {
      if (test(a)) found.push_back(a);
    }
    return found;
  }

  Index any_of(const std::vector<Index>& features) const {
    const auto size = static_cast<Index>(features.size());
    const Index at = options_.draw(size);
    require(0 <= at && at < size, "a random number is out of range");
    return features[at];
  }

  const std::vector<double>& redundancy(Index feature) {
    if (const auto stored = lines_.find(feature); stored != lines_.end()) return stored->second;
    if (lines_.size() == kStoredLines) lines_.clear();
    std::vector<double>& line = lines_[feature] =
        features_.symmetric_uncertainty(features_[feature]);
    line[feature] = 0;
    return line;
  }

  void toggle(Subset& subset, Index feature) {
    context_.check_interrupt();
    const int sign = (subset.holds[feature] ^= 1) ? 1 : -1;
    const std::vector<double>& line = redundancy(feature);
    subset.size += sign;
    subset.relevance = subset.spread = 0;
    for (Index a = 0; a < count_; ++a) {
      subset.overlap[a] += sign * line[a];
      if (!subset.holds[a]) continue;
      subset.relevance += relevance_[a];
      subset.spread += 1 + subset.overlap[a];
    }
  }

  void shake(Subset& subset) {
    const Index member = any_of(where([&](Index a) { return subset.holds[a]; }));
    const auto mates =
        where([&](Index a) { return !subset.holds[a] && leaders_[a] == leaders_[member]; });
    if (!mates.empty()) {
      toggle(subset, member);
      toggle(subset, any_of(mates));
    } else if (subset.size < count_) {
      toggle(subset, any_of(where([&](Index a) { return !subset.holds[a]; })));
    }
  }

  // Adds (sign 1) or drops (sign -1) the best feature, if that is a gain or is forced.
  bool step(Subset& subset, int sign, bool forced) {
    const auto merit = [&](Index a) {
      return (subset.relevance + sign * relevance_[a]) /
             std::sqrt(subset.spread + sign * (1 + 2 * subset.overlap[a]));
    };
    auto movable = where([&](Index a) { return subset.holds[a] == (sign < 0); });
    if (sign < 0) std::reverse(movable.begin(), movable.end());
    double best = -std::numeric_limits<double>::infinity();
    for (const Index a : movable) best = std::max(best, merit(a));
    if (!forced && best - subset.merit() <= kLeastGain) return false;
    const auto first = std::find_if(movable.begin(), movable.end(),
                                    [&](Index a) { return merit(a) >= best - kLeastGain / 2; });
    if (first == movable.end()) return false;
    toggle(subset, *first);
    return true;
  }

  void improve(Subset& subset) {
    const Index most = options_.max_features;
    while (subset.size < most && step(subset, 1, false)) continue;
    while (subset.size > 1 && step(subset, -1, subset.size > most)) continue;
  }

  const Context& context_;
  const BinnedFeatures& features_;
  const double* relevance_;
  const std::int64_t* leaders_;
  const SubsetOptions& options_;
  Index count_;
  std::unordered_map<Index, std::vector<double>> lines_;
};

}  // namespace

BestSubset search_subsets(const Context& context, const BinnedFeatures& features,
                          const double* relevance, const std::int64_t* leaders,
                          const SubsetOptions& options) {
  require(options.max_features > 0, "max_features must be at least 1");
  require(std::all_of(relevance, relevance + features.size(),
                      [](double value) { return 0 <= value && value <= 1; }),
          "relevance must be from 0 to 1");
  return Search(context, features, relevance, leaders, options).run();
}

}  // namespace fewlabel::information
