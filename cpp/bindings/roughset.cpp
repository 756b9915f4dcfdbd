#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <tuple>

#include "bindings/bindings.hpp"
#include "roughset/disambiguation.hpp"
#include "roughset/reduct.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;
using roughset::Measure;

Measure parse_measure(const std::string& name) {
  if (name == "quality") return Measure::kQuality;
  if (name == "entropy") return Measure::kEntropy;
  if (name == "discrimination") return Measure::kDiscrimination;
  throw py::value_error("unknown measure: " + name);
}

auto find_reduct(const Array<double>& X, const Array<std::int64_t>& labels,
                 const std::string& measure, double radius, double tolerance, Index max_features,
                 bool prune, bool by_class, Index max_pairs,
                 const std::function<void()>& on_feature, int threads) {
  const auto values = matrix(X, "X");
  const std::int64_t* classes = vector(labels, values.rows, "labels");
  roughset::ReductOptions options{
      parse_measure(measure), radius, tolerance, max_features, prune, by_class, max_pairs};
  if (on_feature) options.on_feature = on_feature;
  const roughset::Reduct reduct = without_gil(threads, [&](const Context& context) {
    return roughset::find_reduct(context, {context, values, classes}, options);
  });
  return std::tuple(reduct.features, reduct.losses, reduct.target);
}

double loss_of(const Array<double>& X, const Array<std::int64_t>& labels,
               const std::vector<Index>& features, const std::string& measure, double radius,
               int threads) {
  const auto values = matrix(X, "X");
  const std::int64_t* classes = vector(labels, values.rows, "labels");
  const Measure kind = parse_measure(measure);
  return without_gil(threads, [&](const Context& context) {
    return roughset::loss_of(context, {context, values, classes}, features, kind, radius);
  });
}

Array<std::int64_t> disambiguate_globally(const Array<bool>& candidates) {
  const auto held = matrix(candidates, "candidates");
  Array<std::int64_t> labels(held.rows);
  std::int64_t* out = labels.mutable_data();
  without_gil(1,
              [&](const Context& context) { roughset::disambiguate_globally(context, held, out); });
  return labels;
}

Array<bool> disambiguate_locally(const Array<bool>& candidates, const Array<std::int64_t>& rows,
                                 const Array<std::int64_t>& neighbors, int threads) {
  const auto held = matrix(candidates, "candidates");
  const auto near = matrix(neighbors, "neighbors");
  const std::int64_t* asked = vector(rows, near.rows, "rows");
  Array<bool> winners({near.rows, held.columns});
  const auto out = output(winners);
  without_gil(threads, [&](const Context& context) {
    roughset::disambiguate_locally(context, held, asked, near, out);
  });
  return winners;
}

}  // namespace

void register_roughset(py::module_& module) {
  const roughset::ReductOptions defaults;
  module.def("find_reduct", find_reduct, "X"_a, "labels"_a, "measure"_a, "radius"_a, py::kw_only(),
             "tolerance"_a = defaults.tolerance, "max_features"_a = defaults.max_features,
             "prune"_a = defaults.prune, "by_class"_a = defaults.by_class,
             "max_pairs"_a = defaults.max_pairs, "on_feature"_a = py::none(), "threads"_a);
  module.def("loss_of", loss_of, "X"_a, "labels"_a, "features"_a, "measure"_a, "radius"_a,
             "threads"_a);
  module.def("disambiguate_globally", disambiguate_globally, "candidates"_a);
  module.def("disambiguate_locally", disambiguate_locally, "candidates"_a, "rows"_a, "neighbors"_a,
             "threads"_a);
}

}  // namespace fewlabel::bindings
