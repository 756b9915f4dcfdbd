// What the binding files share: array views with checked shapes, and running without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::bindings {

namespace py = pybind11;

// Other layouts and safely convertible types are copied on the way in.
template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
void require_valid(const Array<T>& array) {
  require(
      reinterpret_cast<std::uintptr_t>(static_cast<const py::array&>(array).data()) % alignof(T) ==
          0,
      "an array is not aligned in memory; pass a copy");
}

inline void require_valid(const Array<bool>& array) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(array.data());
  require(std::all_of(bytes, bytes + array.size(), [](unsigned char byte) { return byte <= 1; }),
          "a boolean array holds bytes other than 0 and 1");
}

template <class T>
MatrixView<const T> matrix(const Array<T>& array, const char* name) {
  if (array.ndim() != 2) throw py::value_error(std::string(name) + " must have two dimensions");
  require_valid(array);
  return {array.data(), array.shape(0), array.shape(1)};
}

template <class T>
const T* vector(const Array<T>& array, Index size, const char* name) {
  if (array.ndim() != 1 || array.shape(0) != size) {
    throw py::value_error(std::string(name) + " must be a vector of length " +
                          std::to_string(size));
  }
  require_valid(array);
  return array.data();
}

template <class T>
MatrixView<T> output(Array<T>& array) {
  return {array.mutable_data(), array.shape(0), array.shape(1)};
}

template <class T>
Array<T> copy_of(const std::vector<T>& values) {
  return Array<T>(static_cast<Index>(values.size()), values.data());
}

// Hands a large vector over without a copy.
template <class T>
Array<T> moved(std::vector<T>&& values) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(kept.get(),
                          [](void* held) { delete static_cast<std::vector<T>*>(held); });
  const std::vector<T>& held = *kept.release();
  return Array<T>(static_cast<Index>(held.size()), held.data(), owner);
}

// Reads FEWLABEL_SIMD, and lets Python's signal handlers interrupt the computation.
Context make_context(int threads);

template <class Work>
auto without_gil(int threads, const Work& work) {
  const Context context = make_context(threads);
  const py::gil_scoped_release released;
  return work(context);
}

void register_runtime(py::module_& module);
void register_roughset(py::module_& module);
void register_graph(py::module_& module);
void register_matrix(py::module_& module);
void register_learning(py::module_& module);
void register_subspace(py::module_& module);
void register_information(py::module_& module);
void register_text(py::module_& module);

}  // namespace fewlabel::bindings
