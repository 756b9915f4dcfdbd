// The machine's limits, against which the kernels are set. They ignore the instruction set.
#include "common.hpp"
#include "peak_loops.hpp"

namespace fewlabel::bench {
namespace {

KERNEL(peak_vector) {
  static_cast<void>(context);
  constexpr Index kLanes = 960'000;
  measure(state, kLanes, operations<double>(1),
          [] { benchmark::DoNotOptimize(multiply_and_add(kLanes, 0.5)); });
}

KERNEL(peak_memory) {
  static_cast<void>(context);
  const double* values = uncached_values(state);
  measure(state, kUncached, memory(8),
          [&] { benchmark::DoNotOptimize(read_all(values, kUncached)); });
}

}  // namespace
}  // namespace fewlabel::bench
