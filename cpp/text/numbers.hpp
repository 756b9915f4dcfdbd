// Reads the numbers in rows of text.
//
// A number has a sign, digits, a decimal mark and an exponent, each optional, and may part its
// thousands by spaces, apostrophes or the other mark. Up to 15 digits and a small exponent need one
// exact multiplication or division (Clinger, "How to read floating point numbers accurately").
// The rest goes to the C library, so every result is the nearest double.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::text {

struct NumberStyle {
  char joint;                          // Between the cells of a row.
  char mark;                           // The decimal mark: a point or a comma.
  bool is_stated;                      // If not, a bare 1,234 could mean either, and is no number.
  std::vector<std::string_view> gaps;  // In lower case.
};

// NaN for a gap, and infinity for a cell that is absent or no finite number.
void parse_numbers(const Context& context, const std::vector<std::string_view>& rows,
                   const std::int64_t* columns, const NumberStyle& style, MatrixView<double> out);

}  // namespace fewlabel::text
