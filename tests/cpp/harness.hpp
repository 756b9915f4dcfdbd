// The C++ tests need no library, so that they also run under sanitizers, emulators and cross
// builds.
#pragma once

#include <cmath>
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

// Values in [0, 1) that fill the mantissa, so that another order of summing rounds otherwise.
inline std::vector<double> real_values(Index count, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(random() >> 11) * 0x1p-53;
  return values;
}

inline std::vector<const double*> row_pointers(const std::vector<double>& values, Index columns) {
  std::vector<const double*> rows;
  for (std::size_t at = 0; at < values.size(); at += columns) rows.push_back(&values[at]);
  return rows;
}

// Around each vector width and block size. Tests give their arrays no spare room, so that
// AddressSanitizer sees a kernel that overruns a tail.
constexpr Index kAwkwardSizes[] = {1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 257};

inline double square(double value) { return value * value; }

inline bool close(double found, double expected, double tolerance = 1e-12) {
  return std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
}

}  // namespace fewlabel::test

// Runs once for each instruction set and thread count.
#define TEST(name)                                                     \
  void name(const Context& context);                                   \
  const bool name##_added = (test::cases.push_back({#name, name}), 1); \
  void name(const Context& context)

#define CHECK(condition) \
  if (!(condition)) throw std::runtime_error("line " + std::to_string(__LINE__) + ": " #condition)
