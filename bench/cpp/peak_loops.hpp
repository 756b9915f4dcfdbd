#pragma once

#include <cstddef>

namespace fewlabel::bench {

double multiply_and_add(std::ptrdiff_t lanes, double factor);
double read_all(const double* values, std::ptrdiff_t count);

}  // namespace fewlabel::bench
