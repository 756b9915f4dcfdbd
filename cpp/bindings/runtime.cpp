#include <chrono>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "bindings/bindings.hpp"

namespace fewlabel::bindings {
namespace {

thread_local bool keeps_to_thread = false;

// pybind11 would make a ValueError of std::length_error, and say only "std::bad_alloc".
void raise_memory_error(std::exception_ptr error) {
  const char* message = "fewlabel's core ran out of memory. Use fewer rows or columns.";
  try {
    std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, message);
  } catch (const std::length_error&) {
    PyErr_SetString(PyExc_MemoryError, message);
  }
}

}  // namespace

Context make_context(int threads) {
  require(1 <= threads && threads <= 1024, "threads must be between 1 and 1024");
  const char* instruction_set = std::getenv("FEWLABEL_SIMD");
  using Clock = std::chrono::steady_clock;
  // Taking the GIL can mean waiting for another thread, so it is done seldom.
  const auto check_signals = [last = Clock::now()]() mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return;
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    last = Clock::now();
  };
  return {keeps_to_thread ? 1 : threads,
          &simd::select_kernels(instruction_set ? instruction_set : ""), check_signals};
}

void register_runtime(py::module_& module) {
  survive_forks();
  py::register_local_exception_translator(raise_memory_error);
  module.def("openmp_thread_limit", openmp_thread_limit);
  module.def("keep_to_this_thread", [](bool keeps) { keeps_to_thread = keeps; });
  module.def("keeps_to_this_thread", [] { return keeps_to_thread; });
  module.def("end_team", end_team);
  module.def("openmp_processors", openmp_processors);
  module.def("instruction_set", [] { return make_context(1).kernels->name; });
  module.def("supported_instruction_sets", [] {
    py::list names;
    for (auto name = simd::supported_instruction_sets(); *name; ++name) names.append(*name);
    return names;
  });
}

}  // namespace fewlabel::bindings
