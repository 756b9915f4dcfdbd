// What binned features say about a variable, and about each other.
//
// With entropies H in nats, the mutual information is I = H(a) + H(b) - H(a, b). The symmetric
// uncertainty, SU = 2 I / (H(a) + H(b)), is 0 for independent variables and 1 for equivalent ones.
// Both are rounded to 12 decimals, so that equal information ties whatever the order of summation.
//
// A table of bins holds one feature in each row. One variable is compared with all d features at a
// time, in O(d (n + bins * values)) for n samples, so no matrix of pairs is formed.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::information {

class BinnedFeatures {
 public:
  BinnedFeatures(const Context& context, MatrixView<const std::int64_t> bins);

  Index size() const { return bins_.rows; }
  const std::int64_t* operator[](Index feature) const { return bins_[feature]; }

  std::vector<double> mutual_information(const std::int64_t* variable) const;
  std::vector<double> symmetric_uncertainty(const std::int64_t* variable) const;

 private:
  struct Entropies {
    double variable;
    std::vector<double> joint;  // Of the variable with each feature.
  };
  Entropies entropies_with(const std::int64_t* variable) const;

  const Context& context_;
  MatrixView<const std::int64_t> bins_;
  Index bin_count_;
  std::vector<double> terms_;  // -p ln p, for each count of samples.
  std::vector<double> entropies_;
};

// Each free feature in turn leads a group of the free features b whose SU with it is at least
// thresholds[b], until there are `most` groups. Returns each feature's leader, or -1.
std::vector<Index> group_features(const BinnedFeatures& features, const double* thresholds,
                                  Index most);

}  // namespace fewlabel::information
