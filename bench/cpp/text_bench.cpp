// An item is a cell.
#include <cstdio>
#include <numeric>

#include "common.hpp"
#include "text/numbers.hpp"

namespace fewlabel::text {
namespace {

constexpr Index kRows = 100, kColumns = 5000;

void parse(benchmark::State& state, const Context& context, const char* form) {
  std::string row;
  for (const double value : bench::uniform_values(kColumns)) {
    char cell[32];
    row.append(cell, std::snprintf(cell, sizeof cell, form, 100 * value));
  }
  const std::vector<std::string_view> rows(kRows, row);
  std::vector<std::int64_t> columns(kColumns);
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<double> out(kRows * kColumns);
  bench::measure(state, kRows * kColumns, [&] {
    parse_numbers(context, rows, columns.data(), {',', '.', false, {}},
                  {out.data(), kRows, kColumns});
  });
}

JOB(parse_counts) { parse(state, context, "%.0f,"); }
JOB(parse_17_digits) { parse(state, context, "%.17g,"); }

}  // namespace
}  // namespace fewlabel::text
