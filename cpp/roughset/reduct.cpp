#include "roughset/reduct.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "roughset/ball_count.hpp"
#include "roughset/stored_search.hpp"

namespace fewlabel::roughset {
namespace {

// The neighbourhoods of a growing set of features, in whichever form is cheaper.
class GrowingSet {
 public:
  GrowingSet(const Context& context, const Table& table, const ReductOptions& options)
      : context_(context),
        table_(table),
        options_(options),
        reach_(reach_of(options.radius)),
        open_(table.features()),
        counts_(count_neighbors(context, table, {}, reach_)) {
    for (Index feature = 0; feature < table.features(); ++feature) {
      open_[feature] = table.varies(feature);
    }
    open_count_ = std::count(open_.begin(), open_.end(), char{1});
  }

  bool can_grow() const { return open_count_ > 0; }
  const std::vector<Index>& features() const { return chosen_; }

  // Adds the best feature and returns the new loss.
  double grow() {
    if (!pairs_ && pairs_pay()) {
      pairs_.emplace(context_, table_, reach_, listing(), chosen_, counts_);
    }
    const Index feature = best();
    chosen_.push_back(feature);
    open_[feature] = 0;
    --open_count_;
    if (pairs_) pairs_->add(feature);
    counts_ = pairs_ ? pairs_->counts() : count_neighbors(context_, table_, chosen_, reach_);
    return score_counts(options_.measure, counts_, all_rows()).loss;
  }

  double loss_of_all_features() const {
    const Counts counts =
        pairs_ ? pairs_->counts_with_all_features()
               : count_neighbors(context_, table_, table_.varying_features(), reach_);
    return score_counts(options_.measure, counts, all_rows()).loss;
  }

 private:
  RowRange all_rows() const { return {0, table_.rows()}; }

  Listing listing() const {
    if (options_.by_class) return {true, true};
    return {options_.measure == Measure::kEntropy, options_.measure != Measure::kDiscrimination};
  }

  bool pairs_pay() const {
    Index pairs = 0;
    for (Index row = 0; row < table_.rows(); ++row) {
      const Index partners = counts_.same[row] + counts_.other[row];
      if (partners > PairList::kMostPartners) return false;
      pairs += partners;
    }
    // Rough cycles for one step each way. They choose the route and never the result.
    const Index by_pairs = pairs * (24 + open_count_ / 16);
    const Index by_tree = open_count_ * table_.rows() * 1500;
    return pairs <= options_.max_pairs && by_pairs <= by_tree;
  }

  Counts counts_with(Index feature) const {
    if (pairs_) return pairs_->counts_with(feature, all_rows());
    std::vector<Index> trial = chosen_;
    trial.push_back(feature);
    return count_neighbors(context_, table_, trial, reach_);
  }

  // The best feature for each group of rows.
  std::vector<Index> nominate(const std::vector<RowRange>& groups) const {
    std::vector<Index> nominees;
    if (pairs_) {
      for (const RowRange rows : groups) {
        nominees.push_back(best_feature(context_, table_, *pairs_, options_.measure, open_, rows));
      }
      return nominees;
    }
    std::vector<std::vector<RatedFeature>> rated(groups.size());
    for (Index feature = 0; feature < table_.features(); ++feature) {
      if (!open_[feature]) continue;
      const Counts counts = counts_with(feature);
      for (std::size_t at = 0; at < groups.size(); ++at) {
        rated[at].push_back({feature, score_counts(options_.measure, counts, groups[at])});
      }
    }
    for (const auto& group : rated) nominees.push_back(pick_feature(group));
    return nominees;
  }

  Index best() const {
    // A class that is already apart from the others would only nominate features that do nothing.
    std::vector<RowRange> mixed;
    for (const RowRange rows : options_.by_class ? table_.classes() : std::vector<RowRange>()) {
      if (score_counts(options_.measure, counts_, rows).other > 0) mixed.push_back(rows);
    }
    if (mixed.empty()) return nominate({all_rows()}).front();
    std::map<Index, Index> votes;
    Index most = 0;
    for (const Index feature : nominate(mixed)) most = std::max(most, ++votes[feature]);
    std::vector<RatedFeature> tied;
    for (const auto& [feature, count] : votes) {
      if (count < most) continue;
      tied.push_back({feature, score_counts(options_.measure, counts_with(feature), all_rows())});
    }
    return pick_feature(tied);
  }

  const Context& context_;
  const Table& table_;
  const ReductOptions& options_;
  double reach_;
  std::vector<char> open_;
  Index open_count_;
  std::vector<Index> chosen_;
  Counts counts_;
  std::optional<PairList> pairs_;
};

// Goes from the last choice to the first. A search that was cut short keeps the loss it reached.
void prune(const Context& context, const Table& table, const ReductOptions& options,
           Reduct& reduct) {
  const auto loss = [&](const std::vector<Index>& features) {
    return loss_of(context, table, features, options.measure, options.radius);
  };
  const double allowed = std::max(reduct.target + options.tolerance, reduct.losses.back()) + kSlack;
  for (auto at = static_cast<Index>(reduct.features.size()) - 1;
       at >= 0 && reduct.features.size() > 1; --at) {
    std::vector<Index> rest = reduct.features;
    rest.erase(rest.begin() + at);
    if (loss(rest) <= allowed) reduct.features = rest;
  }
  if (reduct.features.size() == reduct.losses.size()) return;
  reduct.losses.clear();
  for (auto end = reduct.features.begin(); end != reduct.features.end();) {
    reduct.losses.push_back(loss({reduct.features.begin(), ++end}));
  }
}

}  // namespace

Reduct find_reduct(const Context& context, const Table& table, const ReductOptions& options) {
  require(options.radius >= 0, "radius must not be negative");
  require(options.max_features >= 1, "max_features must be at least 1");
  // The screen sums its counts in 32 bits.
  require(options.max_pairs < (Index{1} << 31), "max_pairs must be below 2^31");
  Reduct reduct;
  {
    GrowingSet set(context, table, options);
    if (!set.can_grow()) return reduct;
    do {
      reduct.losses.push_back(set.grow());
      // After one feature, since only the pairs left by it can be neighbours on all of them.
      if (reduct.losses.size() == 1) reduct.target = set.loss_of_all_features();
      options.on_feature();
    } while (set.can_grow() && static_cast<Index>(reduct.losses.size()) < options.max_features &&
             reduct.losses.back() > reduct.target + options.tolerance + kSlack);
    reduct.features = set.features();
  }
  if (options.prune) prune(context, table, options, reduct);
  return reduct;
}

double loss_of(const Context& context, const Table& table, const std::vector<Index>& features,
               Measure measure, double radius) {
  require(radius >= 0, "radius must not be negative");
  for (const Index feature : features) {
    require(0 <= feature && feature < table.features(), "a feature number is out of range");
  }
  const Counts counts = count_neighbors(context, table, features, reach_of(radius));
  return score_counts(measure, counts, {0, table.rows()}).loss;
}

}  // namespace fewlabel::roughset
