#include <pybind11/stl.h>

#include <utility>

#include "bindings/bindings.hpp"
#include "scoring/likelihood.hpp"
#include "scoring/pearson.hpp"
#include "scoring/ranks.hpp"
#include "scoring/safe_labels.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;

auto select_features(const Array<double>& X, const Array<std::int64_t>& labels, Index n_features,
                     double redundancy, double smoothing, int threads) {
  const auto values = matrix(X, "X");
  const std::int64_t* classes = vector(labels, values.rows, "labels");
  const scoring::PearsonSelection found = without_gil(threads, [&](const Context& context) {
    return scoring::select_features(context, values, classes, {n_features, redundancy, smoothing});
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
    scoring::label_safely(context, points, held, {n_labelled, n_folds, ridge, strict}, out);
  });
  return labels;
}

Array<double> mid_ranks(const Array<double>& sorted, const Array<double>& X, int threads) {
  const auto reference = matrix(sorted, "sorted");
  const auto values = matrix(X, "X");
  Array<double> ranks({values.rows, values.columns});
  double* out = ranks.mutable_data();
  without_gil(threads,
              [&](const Context& context) { scoring::mid_ranks(context, reference, values, out); });
  return ranks;
}

auto candidate_loss(const Array<double>& logits, const Array<bool>& candidates) {
  const auto scores = matrix(logits, "logits");
  const auto held = matrix(candidates, "candidates");
  Array<double> slopes({scores.rows, scores.columns});
  double* out = slopes.mutable_data();
  const double loss =
      without_gil(1, [&](const Context&) { return scoring::candidate_loss(scores, held, out); });
  return std::pair(loss, slopes);
}

}  // namespace

void register_scoring(py::module_& module) {
  module.def("select_features", select_features, "X"_a, "labels"_a, "n_features"_a, "redundancy"_a,
             "smoothing"_a, "threads"_a);
  module.def("label_safely", label_safely, "X"_a, "candidates"_a, "n_labelled"_a, "n_folds"_a,
             "ridge"_a, "strict"_a);
  module.def("candidate_loss", candidate_loss, "logits"_a, "candidates"_a);
  module.def("mid_ranks", mid_ranks, "sorted"_a, "X"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
