#include "bindings/bindings.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of fewlabel. It is private; see _core.pyi.";
  fewlabel::bindings::register_runtime(module);
  fewlabel::bindings::register_roughset(module);
  fewlabel::bindings::register_graph(module);
  fewlabel::bindings::register_matrix(module);
  fewlabel::bindings::register_learning(module);
  fewlabel::bindings::register_subspace(module);
  fewlabel::bindings::register_information(module);
  fewlabel::bindings::register_text(module);
}
