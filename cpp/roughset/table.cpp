#include "roughset/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/parallel.hpp"

namespace fewlabel::roughset {
namespace {

constexpr Index kWidestStrip = 16 * kBlock;
constexpr Index kStripValues = 48'000;  // About 400 kB, to stay in the second-level cache.

}  // namespace

Table::Table(const Context& context, MatrixView<const double> values, const std::int64_t* labels)
    : values_(values), low_(features()), high_(features()), scale_(features()) {
  require(values.rows <= std::numeric_limits<std::int32_t>::max(), "X has too many rows");
  order_rows(labels);
  require(rows() > 0, "no row has a label");
  steps_ = Buffer<std::int16_t>(blocks() * rows() * kBlock);
  const Index strip =
      std::clamp<Index>(kStripValues / values.rows / kBlock * kBlock, kBlock, kWidestStrip);
  parallel_for(context, features(), strip,
               [&](Index begin, Index end) { scale_strip(context, begin, end - begin); });
}

void Table::order_rows(const std::int64_t* labels) {
  std::vector<Index> order;
  for (Index row = 0; row < values_.rows; ++row) {
    if (labels[row] >= 0) order.push_back(row);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return labels[a] < labels[b]; });
  for (Index row = 0; row < static_cast<Index>(order.size()); ++row) {
    if (row == 0 || labels[order[row]] != labels[order[row - 1]]) classes_.push_back({row, row});
    rows_.push_back(values_[order[row]]);
    ++classes_.back().end;
    class_numbers_.push_back(static_cast<Index>(classes_.size()) - 1);
  }
}

void Table::scale_strip(const Context& context, Index first, Index count) {
  const simd::RoughsetKernels& kernels = *context.kernels->roughset;
  double* low = low_.data() + first;
  double* high = high_.data() + first;
  std::copy_n(values_.data + first, count, low);
  std::copy_n(values_.data + first, count, high);
  require(kernels.column_ranges(values_.data + first, features(), values_.rows, count, low, high),
          "X contains NaN or infinity");
  double factor[kWidestStrip];
  for (Index a = 0; a < count; ++a) {
    const double span = high[a] - low[a];
    scale_[first + a] = span > 0 ? 1 / span : 0;
    factor[a] = scale_[first + a] * simd::kLevels;
    require(std::isfinite(span) && std::isfinite(factor[a]),
            "a column's range is too large or too small for float64; rescale X");
  }
  for (Index row = 0; row < rows(); ++row) {
    kernels.quantize_row(rows_[row] + first, low, factor, count,
                         steps_.data() + first * rows() + row * kBlock, rows() * kBlock);
  }
}

std::vector<Index> Table::varying_features() const {
  std::vector<Index> found;
  for (Index feature = 0; feature < features(); ++feature) {
    if (varies(feature)) found.push_back(feature);
  }
  return found;
}

Buffer<double> Table::gather(const Context& context, const std::vector<Index>& features) const {
  const auto width = static_cast<Index>(features.size());
  Buffer<double> out(rows() * width);
  parallel_each(context, rows(), 4 * width, [&](Index row) {
    for (Index at = 0; at < width; ++at) out[row * width + at] = scaled(row, features[at]);
  });
  return out;
}

}  // namespace fewlabel::roughset
