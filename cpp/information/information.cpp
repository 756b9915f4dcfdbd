#include "information/information.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "common/parallel.hpp"

namespace fewlabel::information {
namespace {

double rounded(double value) { return std::rint(value * 1e12) / 1e12; }

}  // namespace

BinnedFeatures::BinnedFeatures(const Context& context, MatrixView<const std::int64_t> bins)
    : context_(context), bins_(bins), terms_(bins.columns + 1) {
  require(bins.rows > 0 && bins.columns > 0, "bins needs a feature and a sample");
  const auto [least, most] = std::minmax_element(bins.data, bins[bins.rows]);
  require(*least >= 0 && *most < INT32_MAX, "a bin is out of range");
  bin_count_ = *most + 1;
  for (Index count = 1; count <= bins.columns; ++count) {
    const double share = static_cast<double>(count) / static_cast<double>(bins.columns);
    terms_[count] = -share * std::log(share);
  }
  entropies_ = entropies_with(std::vector<std::int64_t>(bins.columns).data()).joint;
}

BinnedFeatures::Entropies BinnedFeatures::entropies_with(const std::int64_t* variable) const {
  // The samples go value by value, so a feature needs only one line of its table of counts.
  const Index n = bins_.columns;
  std::vector<Index> order(n), starts{0};
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return variable[a] < variable[b]; });
  Entropies found{0, std::vector<double>(size())};
  for (Index at = 1; at <= n; ++at) {
    if (at < n && variable[order[at]] == variable[order[at - 1]]) continue;
    found.variable += terms_[at - starts.back()];
    starts.push_back(at);
  }
  parallel_for(context_, size(), grain_for(n), [&](Index begin, Index end) {
    std::vector<std::int32_t> counts(bin_count_);
    for (Index feature = begin; feature < end; ++feature) {
      const std::int64_t* bins = bins_[feature];
      double entropy = 0;
      for (std::size_t value = 1; value < starts.size(); ++value) {
        for (Index at = starts[value - 1]; at < starts[value]; ++at) ++counts[bins[order[at]]];
        for (std::int32_t& count : counts) entropy += terms_[std::exchange(count, 0)];
      }
      found.joint[feature] = entropy;
    }
  });
  return found;
}

std::vector<double> BinnedFeatures::mutual_information(const std::int64_t* variable) const {
  auto [own, values] = entropies_with(variable);
  for (Index a = 0; a < size(); ++a) {
    values[a] = rounded(std::max(entropies_[a] + own - values[a], 0.0));
  }
  return values;
}

std::vector<double> BinnedFeatures::symmetric_uncertainty(const std::int64_t* variable) const {
  auto [own, values] = entropies_with(variable);
  for (Index a = 0; a < size(); ++a) {
    const double total = entropies_[a] + own;
    values[a] = total > 0 ? rounded(2 * std::max(total - values[a], 0.0) / total) : 0;
  }
  return values;
}

std::vector<Index> group_features(const BinnedFeatures& features, const double* thresholds,
                                  Index most) {
  std::vector<Index> leaders(features.size(), -1);
  for (Index leader = 0, groups = 0; leader < features.size() && groups < most; ++leader) {
    if (leaders[leader] >= 0) continue;
    const std::vector<double> likeness = features.symmetric_uncertainty(features[leader]);
    leaders[leader] = leader;
    for (Index other = leader + 1; other < features.size(); ++other) {
      if (leaders[other] < 0 && likeness[other] >= thresholds[other]) leaders[other] = leader;
    }
    ++groups;
  }
  return leaders;
}

}  // namespace fewlabel::information
