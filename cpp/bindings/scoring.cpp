#include <pybind11/stl.h>

#include <tuple>
#include <utility>

#include "bindings/bindings.hpp"
#include "scoring/forest.hpp"
#include "scoring/likelihood.hpp"
#include "scoring/pearson.hpp"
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

auto grow_forest(const Array<double>& X, const Array<double>& shares, Index n_trees, Index n_tried,
                 Index max_rows, std::uint64_t seed, int threads) {
  const auto values = matrix(X, "X"), targets = matrix(shares, "shares");
  const scoring::Forest found = without_gil(threads, [&](const Context& context) {
    return scoring::grow_forest(context, values, targets, {n_trees, n_tried, max_rows, seed});
  });
  return std::tuple(copy_of(found.links).reshape({-1, 2}), copy_of(found.thresholds),
                    copy_of(found.leaves).reshape({Index{-1}, targets.columns}));
}

Array<double> forest_shares(const Array<double>& X, Index n_trees, const Array<std::int64_t>& links,
                            const Array<double>& thresholds, const Array<double>& leaves,
                            int threads) {
  const auto values = matrix(X, "X"), by_leaf = matrix(leaves, "leaves");
  const auto nodes = matrix(links, "links");
  const double* by_node = vector(thresholds, nodes.rows, "thresholds");
  Array<double> shares({values.rows, by_leaf.columns});
  double* out = shares.mutable_data();
  without_gil(threads, [&](const Context& context) {
    scoring::forest_shares(context, values, n_trees, nodes, by_node, by_leaf, out);
  });
  return shares;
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
  module.def("grow_forest", grow_forest, "X"_a, "shares"_a, "n_trees"_a, "n_tried"_a, "max_rows"_a,
             "seed"_a, "threads"_a);
  module.def("forest_shares", forest_shares, "X"_a, "n_trees"_a, "links"_a, "thresholds"_a,
             "leaves"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
