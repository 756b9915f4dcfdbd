#include "matrix/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace fewlabel::matrix {
namespace {

constexpr double kFlat = 1e-4;  // Of the columns' median range.

// Whether a range is a few last digits wide, in the least precision that holds its ends. The
// table's type cannot say which, since float32 is often widened on its way here.
bool is_rounding(double low, double high) {
  const double size = std::max(std::abs(low), std::abs(high)), width = high - low;
  if (!(width > 0 && width <= 4 * double{std::numeric_limits<float>::epsilon()} * size)) {
    return false;
  }
  if (size < 0x1p53 && low == std::floor(low) && high == std::floor(high)) return false;
  const bool is_single =
      size < 0x1p24 && static_cast<float>(low) == low && static_cast<float>(high) == high;
  return is_single || width <= 16 * std::numeric_limits<double>::epsilon() * size;
}

// The least usual range that is not flat. A flat column has no scale to lose.
double least_width(const double* low, const double* high, Index count) {
  double narrowest = HUGE_VAL, widest = 0;
  std::vector<double> widths;
  widths.reserve(count);
  for (Index a = 0; a < count; ++a) {
    if (!(high[a] > low[a])) continue;
    narrowest = std::min(narrowest, widths.emplace_back(high[a] - low[a]));
    widest = std::max(widest, widths.back());
  }
  if (narrowest > kFlat * widest) return 0;  // None is flat, whatever the median.
  const auto middle = widths.begin() + widths.size() / 2;
  std::nth_element(widths.begin(), middle, widths.end());
  return kFlat * *middle;
}

}  // namespace

void tame_ranges(MatrixView<const double> lows, MatrixView<const double> highs,
                 const bool* of_one_unit, double gap, MatrixView<double> out) {
  require(lows.rows > 0 && lows.rows == highs.rows && lows.columns == highs.columns,
          "lows and highs need one shape, and a row");
  const Index width = lows.columns, last = lows.rows - 1, few = std::max<Index>(last - 1, 0) / 2;
  const double *low = lows[few], *high = highs[last - few];
  const double flat = least_width(low, high, width);
  double shared = 0;
  for (Index a = 0; a < width; ++a) {
    if (of_one_unit[a]) shared = std::max(shared, high[a] - low[a]);
  }
  for (Index a = 0; a < width; ++a) {
    const double usual = high[a] - low[a], least = of_one_unit[a] ? shared : 0;
    const bool varies = usual > flat && !is_rounding(low[a], high[a]);
    // Steps outward from the usual end, while measuring from the other one.
    const auto end_of = [&](MatrixView<const double> ends, Index group, Index step, double from) {
      for (Index taken = 0; taken < few; ++taken, group += step) {
        const double span = std::abs(ends[group][a] - from);
        // The longer a column's own tail, the wider the gaps that it leaves by chance.
        const double expected = least > 0 ? std::max(least, span) : span * (span / usual);
        if (std::abs(ends[group + step][a] - from) - span > gap * expected) break;
      }
      return ends[group][a];
    };
    double bottom = lows[0][a], top = highs[last][a];
    out[kIsRounding][a] = is_rounding(bottom, top);
    if ((varies || least > 0) && top - bottom > gap * std::max(least, usual)) {
      bottom = end_of(lows, few, -1, high[a]);
      top = end_of(highs, last - few, 1, low[a]);
    }
    out[kUsualLow][a] = low[a];
    out[kUsualHigh][a] = high[a];
    out[kVaries][a] = varies;
    out[kTameLow][a] = bottom;
    out[kTameHigh][a] = top;
    out[kWidth][a] = std::max(least, top - bottom);
  }
}

}  // namespace fewlabel::matrix
