#pragma once

#include <benchmark/benchmark.h>

#include <random>
#include <string>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::bench {

// Registers NAME/SET/THREADS for each instruction set. Two threads share a whole job, but a kernel
// is serial, so each runs a copy of it.
template <class Body>
bool add(const std::string& name, Body body, bool is_kernel) {
  for (auto set = simd::supported_instruction_sets(); *set; ++set) {
    for (const int threads : {1, 2}) {
      const Context context{is_kernel ? 1 : threads, &simd::select_kernels(*set)};
      const std::string title = name + "/" + *set + "/" + std::to_string(threads);
      benchmark::RegisterBenchmark(title.c_str(), body, context)
          ->Threads(is_kernel ? threads : 1)
          ->UseRealTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  return true;
}

// What an item must use of the resource that should limit the kernel, in bytes.
struct Need {
  const char* resource;
  Index bytes;
};

// The operations that the formula needs on one lane. A fused multiply-add is one.
template <class Lane>
Need operations(Index count) {
  return {"vector", count * Index{sizeof(Lane)}};
}

inline Need memory(Index bytes) { return {"memory", bytes}; }

// Times `work`, which handles `items` things.
template <class Work>
void measure(benchmark::State& state, Index items, const Work& work) {
  for (auto _ : state) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * items);
}

template <class Work>
void measure(benchmark::State& state, Index items, Need need, const Work& work) {
  measure(state, items, work);
  state.counters[need.resource] = {static_cast<double>(need.bytes),
                                   benchmark::Counter::kAvgThreads};
}

// Far more float64 values than any cache holds. They are shared, so only read them.
constexpr Index kUncached = Index{1} << 26;
inline const double* uncached_values(const benchmark::State& state) {
  static const std::vector<double> values(2 * kUncached, 0.5);
  return values.data() + state.thread_index() * kUncached;
}

template <class T = double>
std::vector<T> uniform_values(Index count) {
  std::mt19937 random(0);
  std::uniform_real_distribution<T> uniform;
  std::vector<T> values(count);
  for (T& value : values) value = uniform(random);
  return values;
}

}  // namespace fewlabel::bench

#define FEWLABEL_BENCH(name, is_kernel)                         \
  void name(benchmark::State& state, Context context);          \
  const bool name##_added = bench::add(#name, name, is_kernel); \
  void name(benchmark::State& state, Context context)
#define KERNEL(name) FEWLABEL_BENCH(name, true)
#define JOB(name) FEWLABEL_BENCH(name, false)
