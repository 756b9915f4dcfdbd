#include <pybind11/stl.h>

#include <utility>

#include "bindings/bindings.hpp"
#include "subspace/pearson.hpp"
#include "subspace/safe_labels.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;

auto select_features(const Array<double>& X, const Array<std::int64_t>& labels, Index n_features,
                     double redundancy, double smoothing, int threads) {
  const auto values = matrix(X, "X");
  const std::int64_t* classes = vector(labels, values.rows, "labels");
  const subspace::PearsonSelection found = without_gil(threads, [&](const Context& context) {
    return subspace::select_features(context, values, classes, {n_features, redundancy, smoothing});
  });
  return std::pair(copy_of(found.scores), copy_of(found.chosen));
}

Array<std::int64_t> label_safely(const Array<double>& X, const Array<bool>& candidates,
                                 Index n_labelled, Index n_folds, std::optional<double> ridge,
                                 bool strict) {
  const auto points = matrix(X, "X");
  const auto held = matrix(candidates, "candidates");
  Array<std::int64_t> labels(held.rows);
  std::int64_t* out = labels.mutable_data();
  without_gil(1, [&](const Context& context) {
    subspace::label_safely(context, points, held, {n_labelled, n_folds, ridge, strict}, out);
  });
  return labels;
}

}  // namespace

void register_subspace(py::module_& module) {
  module.def("select_features", select_features, "X"_a, "labels"_a, "n_features"_a, "redundancy"_a,
             "smoothing"_a, "threads"_a);
  module.def("label_safely", label_safely, "X"_a, "candidates"_a, "n_labelled"_a, "n_folds"_a,
             "ridge"_a, "strict"_a);
}

}  // namespace fewlabel::bindings
