#pragma once

#include <benchmark/benchmark.h>

#include <random>
#include <string>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::bench {

// Registers NAME/SET for each instruction set. The body gets a context with one thread.
template <class Body>
bool add(const std::string& name, Body body) {
  for (auto set = simd::supported_instruction_sets(); *set; ++set) {
    const Context context{1, &simd::select_kernels(*set)};
    benchmark::RegisterBenchmark((name + "/" + *set).c_str(), body, context)
        ->Unit(benchmark::kMicrosecond);
  }
  return true;
}

// Times `work`, which handles `items` things.
template <class Work>
void measure(benchmark::State& state, Index items, const Work& work) {
  for (auto _ : state) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * items);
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

#define BENCH(name)                                    \
  void name(benchmark::State& state, Context context); \
  const bool name##_added = bench::add(#name, name);   \
  void name(benchmark::State& state, Context context)
