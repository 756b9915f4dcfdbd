#include "bindings/bindings.hpp"
#include "learning/logistic.hpp"
#include "learning/mixture.hpp"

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

}  // namespace

void register_learning(py::module_& module) {
  module.def("fit_logistic", fit_logistic, "X"_a, "candidates"_a, "penalty"_a,
             "intercept_penalty"_a);
  module.def("fit_mixture", fit_mixture, "X"_a, "start"_a, "log_odds"_a, "steps"_a,
             "blank_weight"_a, "sphere"_a, "softening"_a, "trust_in_labelled"_a);
  module.def("exponentiate", exponentiate, "values"_a);
}

}  // namespace fewlabel::bindings
