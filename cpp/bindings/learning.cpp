#include <tuple>
#include <utility>

#include "bindings/bindings.hpp"
#include "learning/chances.hpp"
#include "learning/forest.hpp"
#include "learning/likelihood.hpp"
#include "learning/logistic.hpp"
#include "learning/mixture.hpp"
#include "learning/stack_weights.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;

Array<double> fit_logistic(const Array<double>& X, const Array<bool>& candidates, double penalty,
                           double intercept_penalty) {
  const auto points = matrix(X, "X");
  const auto held = matrix(candidates, "candidates");
  Array<double> weights({points.columns + 1, held.columns});
  const auto out = output(weights);
  without_gil(1, [&](const Context& context) {
    learning::fit_logistic(context, points, held, penalty, intercept_penalty, out);
  });
  return weights;
}

Array<double> fit_mixture(const Array<double>& X, const Array<double>& start,
                          const Array<double>& log_odds, int steps, double blank_weight,
                          double sphere, double softening, double trust_in_labelled) {
  const auto points = matrix(X, "X"), shares = matrix(start, "start");
  const auto odds = matrix(log_odds, "log_odds");
  Array<double> weights({points.columns + 1, shares.columns});
  const auto out = output(weights);
  without_gil(1, [&](const Context& context) {
    learning::fit_mixture(context, points, shares, odds,
                          {steps, blank_weight, sphere, softening, trust_in_labelled}, out);
  });
  return weights;
}

Array<double> exponentiate(Array<double> values) {
  require_valid(values);
  double* data = values.mutable_data();
  const Index size = values.size();
  without_gil(1,
              [&](const Context& context) { context.kernels->algebra->exponentiate(data, size); });
  return values;
}

auto grow_forest(const Array<double>& X, const Array<double>& shares, Index n_trees, Index n_tried,
                 Index max_rows, std::uint64_t seed, int threads) {
  const auto values = matrix(X, "X"), targets = matrix(shares, "shares");
  const learning::Forest found = without_gil(threads, [&](const Context& context) {
    return learning::grow_forest(context, values, targets, {n_trees, n_tried, max_rows, seed});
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
    learning::forest_shares(context, values, n_trees, nodes, by_node, by_leaf, out);
  });
  return shares;
}

auto candidate_loss(const Array<double>& logits, const Array<bool>& candidates) {
  const auto scores = matrix(logits, "logits");
  const auto held = matrix(candidates, "candidates");
  Array<double> slopes({scores.rows, scores.columns});
  double* out = slopes.mutable_data();
  const double loss =
      without_gil(1, [&](const Context&) { return learning::candidate_loss(scores, held, out); });
  return std::pair(loss, slopes);
}

Array<double> fit_stack_weights(const Array<double>& scores, const Array<bool>& candidates,
                                const Array<double>& start, double trust) {
  const auto by_member = matrix(scores, "scores");
  const auto held = matrix(candidates, "candidates");
  const double* weights = vector(start, by_member.rows, "start");
  return copy_of(without_gil(1, [&](const Context& context) {
    return learning::fit_stack_weights(context, by_member, held, weights, trust);
  }));
}

learning::Logits logits_of(const Array<double>& sharpness, const Array<double>& scores,
                           const Array<double>& offsets) {
  return {matrix(scores, "scores"), matrix(offsets, "offsets"),
          vector(sharpness, sharpness.size(), "sharpness"), sharpness.size()};
}

Array<double> mean_chances(const Array<double>& sharpness, const Array<double>& scores,
                           const Array<double>& offsets) {
  const learning::Logits logits = logits_of(sharpness, scores, offsets);
  Array<double> chances({logits.scores.rows, logits.scores.columns});
  double* out = chances.mutable_data();
  without_gil(1, [&](const Context& context) { learning::mean_chances(context, logits, out); });
  return chances;
}

Array<double> draw_chances(const Array<double>& sharpness, const Array<double>& scores,
                           const Array<double>& offsets, const Array<std::int64_t>& codes) {
  const learning::Logits logits = logits_of(sharpness, scores, offsets);
  const std::int64_t* classes = vector(codes, logits.scores.rows, "codes");
  Array<double> chances({logits.draws, logits.scores.rows});
  double* out = chances.mutable_data();
  without_gil(
      1, [&](const Context& context) { learning::draw_chances(context, logits, classes, out); });
  return chances;
}

}  // namespace

void register_learning(py::module_& module) {
  module.def("fit_logistic", fit_logistic, "X"_a, "candidates"_a, "penalty"_a,
             "intercept_penalty"_a);
  module.def("fit_mixture", fit_mixture, "X"_a, "start"_a, "log_odds"_a, "steps"_a,
             "blank_weight"_a, "sphere"_a, "softening"_a, "trust_in_labelled"_a);
  module.def("candidate_loss", candidate_loss, "logits"_a, "candidates"_a);
  module.def("grow_forest", grow_forest, "X"_a, "shares"_a, "n_trees"_a, "n_tried"_a, "max_rows"_a,
             "seed"_a, "threads"_a);
  module.def("forest_shares", forest_shares, "X"_a, "n_trees"_a, "links"_a, "thresholds"_a,
             "leaves"_a, "threads"_a);
  module.def("fit_stack_weights", fit_stack_weights, "scores"_a, "candidates"_a, "start"_a,
             "trust"_a);
  module.def("mean_chances", mean_chances, "sharpness"_a, "scores"_a, "offsets"_a);
  module.def("draw_chances", draw_chances, "sharpness"_a, "scores"_a, "offsets"_a, "codes"_a);
  module.def("exponentiate", exponentiate, "values"_a);
}

}  // namespace fewlabel::bindings
