// The baselines that call these have no n_jobs, so each runs on one thread.
#include "information/information.hpp"

#include <pybind11/functional.h>

#include <utility>

#include "bindings/bindings.hpp"
#include "information/binning.hpp"
#include "information/subset_search.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;
using information::BinnedFeatures;

Array<std::int64_t> supervised_bins(const Array<double>& X, const Array<std::int64_t>& labels,
                                    bool force_cut) {
  const auto values = matrix(X, "X");
  const std::int64_t* classes = vector(labels, values.rows, "labels");
  Array<std::int64_t> bins({values.columns, values.rows});
  std::int64_t* out = bins.mutable_data();
  without_gil(1, [&](const Context& context) {
    information::supervised_bins(context, values, classes, force_cut, out);
  });
  return bins;
}

template <auto measure>
Array<double> compare(const Array<std::int64_t>& bins, const Array<std::int64_t>& variable) {
  const auto table = matrix(bins, "bins");
  const std::int64_t* values = vector(variable, table.columns, "variable");
  return copy_of(without_gil(1, [&](const Context& context) {
    return (BinnedFeatures(context, table).*measure)(values);
  }));
}

Array<Index> group_features(const Array<std::int64_t>& bins, const Array<double>& thresholds,
                            Index most) {
  const auto table = matrix(bins, "bins");
  const double* least = vector(thresholds, table.rows, "thresholds");
  return copy_of(without_gil(1, [&](const Context& context) {
    return information::group_features({context, table}, least, most);
  }));
}

auto search_subsets(const Array<std::int64_t>& bins, const Array<double>& relevance,
                    const Array<std::int64_t>& leaders, Index max_features, Index max_shake,
                    const py::function& draw, const py::function& on_shake) {
  const auto table = matrix(bins, "bins");
  const double* worth = vector(relevance, table.rows, "relevance");
  const std::int64_t* groups = vector(leaders, table.rows, "leaders");
  // These wrappers take the GIL for each call.
  const information::SubsetOptions options{max_features, max_shake,
                                           draw.cast<std::function<Index(Index)>>(),
                                           on_shake.cast<std::function<void()>>()};
  const information::BestSubset best = without_gil(1, [&](const Context& context) {
    return information::search_subsets(context, {context, table}, worth, groups, options);
  });
  return std::pair(copy_of(best.chosen), best.merit);
}

}  // namespace

void register_information(py::module_& module) {
  module.def("supervised_bins", supervised_bins, "X"_a, "labels"_a, "force_cut"_a = false);
  module.def("mutual_information", compare<&BinnedFeatures::mutual_information>, "bins"_a,
             "variable"_a);
  module.def("symmetric_uncertainty", compare<&BinnedFeatures::symmetric_uncertainty>, "bins"_a,
             "variable"_a);
  module.def("group_features", group_features, "bins"_a, "thresholds"_a, "most"_a);
  module.def("search_subsets", search_subsets, "bins"_a, "relevance"_a, "leaders"_a,
             "max_features"_a, "max_shake"_a, "draw"_a, "on_shake"_a);
}

}  // namespace fewlabel::bindings
