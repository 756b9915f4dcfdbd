// Ridge regression on one-hot classes with a free intercept, updated one row at a time.
//
// With d = x - mean and w = m / (m + 1), a new row adds w d d' to the centred scatter, whose
// regularised inverse P follows by Sherman-Morrison. With g = w P d / (1 + w d' P d), every row z's
// scores move by (1 / (m + 1) + (z - new mean) . g) times the new row's residual.
#pragma once

#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::subspace {

class OnlineRidge {
 public:
  OnlineRidge(const Context& context, Index dimensions, Index classes, double penalty)
      : kernels_(*context.kernels->exact),
        dimensions_(dimensions),
        inverse_(dimensions * dimensions),
        weights_(classes * dimensions),
        intercepts_(classes),
        mean_(dimensions),
        offset_(dimensions),
        pulled_(dimensions),
        fitted_(classes),
        seen_(classes) {
    for (Index a = 0; a < dimensions; ++a) inverse_[a * dimensions + a] = 1 / penalty;
  }

  bool knows(Index label) const { return seen_[label]; }

  double score(const double* row, Index label) const {
    return intercepts_[label] + kernels_.dot(row, &weights_[label * dimensions_], dimensions_);
  }

  // Works out what `row` would change. The members below it refer to the last proposed row.
  void propose(const double* row) {
    for (Index a = 0; a < dimensions_; ++a) offset_[a] = row[a] - mean_[a];
    for (Index a = 0; a < dimensions_; ++a) {
      pulled_[a] = kernels_.dot(&inverse_[a * dimensions_], offset_.data(), dimensions_);
    }
    const double share = 1 / (rows_ + 1), length = along(offset_.data());
    gain_ = (1 - share) / (1 + (1 - share) * length);
    base_leverage_ = share - gain_ * (along(mean_.data()) + share * length);
    for (std::size_t label = 0; label < fitted_.size(); ++label) fitted_[label] = score(row, label);
  }

  double leverage(const double* other) const { return base_leverage_ + gain_ * along(other); }
  double fitted(Index label) const { return fitted_[label]; }

  void accept(Index label) {
    for (Index k = 0; k < static_cast<Index>(fitted_.size()); ++k) {
      const double residual = (k == label) - fitted_[k];
      kernels_.add_multiple(&weights_[k * dimensions_], gain_ * residual, pulled_.data(),
                            dimensions_);
      intercepts_[k] += base_leverage_ * residual;
    }
    for (Index a = 0; a < dimensions_; ++a) {
      kernels_.add_multiple(&inverse_[a * dimensions_], -gain_ * pulled_[a], pulled_.data(),
                            dimensions_);
    }
    kernels_.add_multiple(mean_.data(), 1 / ++rows_, offset_.data(), dimensions_);
    seen_[label] = 1;
  }

 private:
  double along(const double* row) const { return kernels_.dot(row, pulled_.data(), dimensions_); }

  const simd::ExactKernels& kernels_;
  Index dimensions_;
  double rows_ = 0;
  std::vector<double> inverse_, weights_, intercepts_, mean_;
  std::vector<double> offset_, pulled_, fitted_;  // d, P d and the scores of the proposed row.
  double gain_ = 0, base_leverage_ = 0;
  std::vector<char> seen_;
};

}  // namespace fewlabel::subspace
