// A table as the rough-set code sees it: labelled rows in class order, columns scaled to [0, 1].
//
// Layout: the caller's float64 values are not copied; a scaled column is computed on request. A
// 16-bit copy is kept as [block of kBlock features][row][feature]. Cost: one pass over the values,
// in strips that stay in cache between finding their ranges and rounding them.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "roughset/measure.hpp"

namespace fewlabel::roughset {

using simd::kBlock;

class Table {
 public:
  // `labels` has a class number for each row. A row with a negative one only helps set the scale.
  Table(const Context& context, MatrixView<const double> values, const std::int64_t* labels);

  Index rows() const { return static_cast<Index>(rows_.size()); }
  Index features() const { return values_.columns; }
  Index blocks() const { return ceil_div(features(), kBlock); }
  const std::vector<RowRange>& classes() const { return classes_; }
  RowRange class_of(Index row) const { return classes_[class_numbers_[row]]; }
  bool varies(Index feature) const { return scale_[feature] > 0; }
  std::vector<Index> varying_features() const;

  double scaled(Index row, Index feature) const {
    const double span = high_[feature] - low_[feature];
    return (rows_[row][feature] - low_[feature]) / (span > 0 ? span : 1);
  }
  // The scaled values of some features, row by row.
  Buffer<double> gather(const Context& context, const std::vector<Index>& features) const;

  simd::WholeRows whole_rows() const {
    return {rows_.data(), scale_.data(), steps_.data(), rows(), features()};
  }
  const std::int16_t* block(Index number) const { return steps_.data() + number * rows() * kBlock; }

 private:
  void order_rows(const std::int64_t* labels);
  void scale_strip(const Context& context, Index first, Index count);

  MatrixView<const double> values_;
  std::vector<const double*> rows_;
  std::vector<Index> class_numbers_;
  std::vector<RowRange> classes_;
  Buffer<double> low_, high_, scale_;
  Buffer<std::int16_t> steps_;
};

}  // namespace fewlabel::roughset
