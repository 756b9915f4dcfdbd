#include "subspace/safe_labels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "subspace/online_ridge.hpp"

namespace fewlabel::subspace {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The rows that have a label so far.
struct LabelledSet {
  MatrixView<const double> points;
  Index classes;
  Index folds;
  std::int64_t* labels;
  std::vector<Index> rows;
};

// Each base has these members. After propose(row):
//   held_out(z)         z's class by the model that leaves z's fold out, without the new row
//   held_out_with(z, f) calls f(trial label, z's class if the new row had that label)
//   preference(label)   the whole set's score for the new row
//   accept(label)       makes the trial permanent
class NearestBase {
 public:
  NearestBase(const Context& context, const LabelledSet& set)
      : context_(context),
        set_(set),
        nearest_(set.points.rows),
        distances_(set.points.rows),
        by_class_(set.classes) {}

  void propose(Index row) {
    nearest_[row] = {kInfinity, -1};
    std::fill(by_class_.begin(), by_class_.end(), kInfinity);
    for (const Index z : set_.rows) {
      const double distance = context_.kernels->exact->squared_distance(
          set_.points[row], set_.points[z], set_.points.columns, 1);
      by_class_[set_.labels[z]] = std::min(by_class_[set_.labels[z]], distance);
      distances_[z] = z % set_.folds == row % set_.folds ? kInfinity : distance;
      if (distances_[z] < nearest_[row].distance) nearest_[row] = {distance, set_.labels[z]};
    }
  }

  Index held_out(Index z) const { return nearest_[z].label; }

  template <class Found>
  void held_out_with(Index z, const Found& found) const {
    const bool captured = distances_[z] < nearest_[z].distance;
    for (Index label = 0; label < set_.classes; ++label)
      found(label, captured ? label : held_out(z));
  }

  double preference(Index label) const { return -by_class_[label]; }

  void accept(Index label) {
    for (const Index z : set_.rows) {
      if (distances_[z] < nearest_[z].distance) nearest_[z] = {distances_[z], label};
    }
  }

 private:
  struct Nearest {
    double distance;
    Index label;
  };

  const Context& context_;
  const LabelledSet& set_;
  std::vector<Nearest> nearest_;  // In another fold.
  std::vector<double> distances_, by_class_;
};

class RidgeBase {
 public:
  RidgeBase(const Context& context, const LabelledSet& set, double penalty)
      : set_(set),
        models_(set.folds + 1, OnlineRidge(context, set.points.columns, set.classes, penalty)),
        scores_(set.classes) {}

  void propose(Index row) {
    fold_ = row % set_.folds;
    for (Index fold = 0; fold <= set_.folds; ++fold) {
      if (fold != fold_) models_[fold].propose(set_.points[row]);
    }
  }

  Index held_out(Index z) {
    const OnlineRidge& model = models_[z % set_.folds];
    for (Index k = 0; k < set_.classes; ++k)
      scores_[k] = model.knows(k) ? model.score(set_.points[z], k) : -kInfinity;
    return best();
  }

  template <class Found>
  void held_out_with(Index z, const Found& found) {
    if (z % set_.folds == fold_) {
      const Index unchanged = held_out(z);
      for (Index label = 0; label < set_.classes; ++label) found(label, unchanged);
      return;
    }
    const OnlineRidge& model = models_[z % set_.folds];
    const double leverage = model.leverage(set_.points[z]);
    for (Index k = 0; k < set_.classes; ++k) {
      scores_[k] =
          model.knows(k) ? model.score(set_.points[z], k) - leverage * model.fitted(k) : -kInfinity;
    }
    for (Index label = 0; label < set_.classes; ++label) {
      const double without = scores_[label];
      scores_[label] = (model.knows(label) ? without : 0) + leverage;
      found(label, best());
      scores_[label] = without;
    }
  }

  double preference(Index label) const {
    return models_.back().knows(label) ? models_.back().fitted(label) : -kInfinity;
  }

  void accept(Index label) {
    for (Index fold = 0; fold <= set_.folds; ++fold) {
      if (fold != fold_) models_[fold].accept(label);
    }
  }

 private:
  Index best() const { return std::max_element(scores_.begin(), scores_.end()) - scores_.begin(); }

  const LabelledSet& set_;
  std::vector<OnlineRidge> models_;  // One without each fold, and then the whole set's.
  Index fold_ = 0;
  std::vector<double> scores_;
};

template <class Base>
Index safest_label(Base& base, const LabelledSet& set, Index row, const bool* candidates,
                   bool strict) {
  std::vector<Index> errors(set.classes);
  Index errors_before = 0;
  for (const Index z : set.rows) {
    base.held_out_with(
        z, [&](Index label, Index predicted) { errors[label] += predicted != set.labels[z]; });
    if (strict) errors_before += base.held_out(z) != set.labels[z];
  }
  const Index own = base.held_out(row);
  const auto rank = [&](Index label) {
    return std::pair(errors[label] + (label != own), -base.preference(label));
  };
  Index best = -1;
  for (Index label = 0; label < set.classes; ++label) {
    if (candidates[label] && (best < 0 || rank(label) < rank(best))) best = label;
  }
  return strict && errors[best] > errors_before ? -1 : best;
}

template <class Base>
void label_rows(const Context& context, Base base, LabelledSet& set,
                MatrixView<const bool> candidates, const SafeOptions& options) {
  for (Index row = 0; row < candidates.rows; ++row) {
    context.check_interrupt();
    const Index first =
        std::find(candidates[row], candidates[row] + set.classes, true) - candidates[row];
    require(first < set.classes, "a row has no candidate class");
    base.propose(row);
    set.labels[row] = row < options.labelled
                          ? first
                          : safest_label(base, set, row, candidates[row], options.strict);
    if (set.labels[row] < 0) continue;
    base.accept(set.labels[row]);
    set.rows.push_back(row);
  }
}

}  // namespace

void label_safely(const Context& context, MatrixView<const double> points,
                  MatrixView<const bool> candidates, const SafeOptions& options,
                  std::int64_t* labels) {
  require(points.rows == candidates.rows && points.columns > 0,
          "X needs columns, and a row for each row of candidates");
  require(2 <= options.labelled && options.labelled <= points.rows,
          "at least two rows must be labelled");
  require(2 <= options.folds && options.folds <= points.rows,
          "folds must be between 2 and the number of rows");
  require(!options.ridge || *options.ridge > 0, "ridge must be positive");
  require(std::all_of(points.data, points[points.rows],
                      [](double value) { return std::isfinite(value); }),
          "X contains NaN or infinity");
  LabelledSet set{points, candidates.columns, options.folds, labels, {}};
  if (options.ridge) {
    label_rows(context, RidgeBase(context, set, *options.ridge), set, candidates, options);
  } else {
    label_rows(context, NearestBase(context, set), set, candidates, options);
  }
}

}  // namespace fewlabel::subspace
