#include "common/copies.hpp"

#include <algorithm>
#include <string_view>

#include "common/parallel.hpp"

namespace fewlabel {

std::vector<Index> first_copies(const Context& context, MatrixView<const double> values) {
  std::vector<std::size_t> hashes(values.rows);
  parallel_for(
      context, values.rows, grain_for(10 + 2 * values.columns), [&](Index begin, Index end) {
        std::vector<double> plain(values.columns);
        for (Index row = begin; row < end; ++row) {
          for (Index a = 0; a < values.columns; ++a)
            plain[a] = values[row][a] + 0.0;  // -0 becomes 0.
          hashes[row] = std::hash<std::string_view>()(
              {reinterpret_cast<const char*>(plain.data()), plain.size() * sizeof(double)});
        }
      });
  const auto equal = [&](Index a, Index b) {
    return hashes[a] == hashes[b] && std::equal(values[a], values[a] + values.columns, values[b]);
  };
  std::vector<Index> slots(2 * values.rows, -1), first(values.rows);
  for (Index row = 0; row < values.rows; ++row) {
    if (row % 4096 == 0) context.check_interrupt();
    std::size_t at = hashes[row] % slots.size();
    while (slots[at] >= 0 && !equal(slots[at], row)) at = (at + 1) % slots.size();
    if (slots[at] < 0) slots[at] = row;
    first[row] = slots[at];
  }
  return first;
}

}  // namespace fewlabel
