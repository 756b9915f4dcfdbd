// The C++ tests need no library, so that they also run under sanitizers, emulators and cross
// builds.
#pragma once

#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::test {

struct Case {
  const char* name;
  void (*body)(const Context&);
};

inline std::vector<Case> cases;

// Values on a coarse grid, so that ties and boundaries are common.
inline std::vector<double> grid_values(Index count, int levels, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(random() % levels);
  return values;
}

}  // namespace fewlabel::test

// Runs once for each instruction set and thread count.
#define TEST(name)                                                     \
  void name(const Context& context);                                   \
  const bool name##_added = (test::cases.push_back({#name, name}), 1); \
  void name(const Context& context)

#define CHECK(condition) \
  if (!(condition)) throw std::runtime_error("line " + std::to_string(__LINE__) + ": " #condition)
