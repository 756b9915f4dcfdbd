// Small dense algebra for the default's members. Each lane is summed on its own and in order, so
// every instruction set gives the same bits.
#include "simd/elementary.hpp"

namespace fewlabel::simd {
namespace {

// A block of the product that stays in registers.
template <int kRows, int kVectors>
void multiply_block(const Product& p, Size row, Size column) {
  Doubles sums[kRows][kVectors];
  for (int r = 0; r < kRows; ++r) {
    for (int v = 0; v < kVectors; ++v) {
      const double* out = p.out + (row + r) * p.out_stride + column + v * kDoubles;
      sums[r][v] = p.adds ? load<Doubles>(out) : Doubles{};
    }
  }
  const double *left = p.left + row * p.left_stride, *right = p.right + column;
  for (Size at = 0; at < p.depth; ++at, right += p.right_stride) {
    for (int r = 0; r < kRows; ++r) {
      const double factor = left[r * p.left_stride + at];
      for (int v = 0; v < kVectors; ++v) sums[r][v] += factor * load<Doubles>(right + v * kDoubles);
    }
  }
  double* out = p.out + row * p.out_stride + column;
  for (int r = 0; r < kRows; ++r) {
    for (int v = 0; v < kVectors; ++v) store(out + r * p.out_stride + v * kDoubles, sums[r][v]);
  }
}

template <int kVectors>
void multiply_strip(const Product& p, Size column) {
  Size row = 0;
  for (; row + 4 <= p.rows; row += 4) multiply_block<4, kVectors>(p, row, column);
  if (p.rows - row == 3) multiply_block<3, kVectors>(p, row, column);
  if (p.rows - row == 2) multiply_block<2, kVectors>(p, row, column);
  if (p.rows - row == 1) multiply_block<1, kVectors>(p, row, column);
}

void multiply(const Product& given) {
  const Product p = given;  // A copy, which the stores cannot be thought to change.
  Size column = 0;
  for (; column + 2 * kDoubles <= p.columns; column += 2 * kDoubles) multiply_strip<2>(p, column);
  if (column < p.columns) multiply_strip<1>(p, column);
}

void exponentiate(double* values, Size count) {
  map_values(values, count, values, [](Doubles x) { return exp_of(x); });
}

void softmax(double* logits, Size classes, Size width, double* log_totals) {
  for (Size lane = 0; lane < width; lane += kDoubles) {
    double *first = logits + lane, *end = first + classes * width;
    Doubles best = load<Doubles>(first), total = {};
    for (Size k = 1; k < classes; ++k) best = greater(best, load<Doubles>(first + k * width));
    for (Size at = 0; at < end - first; at += width) {
      const Doubles share = exp_of(load<Doubles>(first + at) - best);
      store(first + at, share);
      total += share;
    }
    const Doubles scale = 1 / total;
    for (Size at = 0; at < end - first; at += width) {
      store(first + at, load<Doubles>(first + at) * scale);
    }
    if (log_totals) store(log_totals + lane, best + log1p_of(total - 1));
  }
}

void sort_lanes(double* panel, Size count, Size width) {
  const auto order = [&](Size low, Size high) {
    for (Size lane = 0; lane < width; lane += kDoubles) {
      double *first = panel + low * width + lane, *second = panel + high * width + lane;
      const auto a = load<Doubles>(first), b = load<Doubles>(second);
      store(first, lesser(a, b));
      store(second, greater(b, a));
    }
  };
  // Batcher's merge exchange, whose comparisons do not depend on the values.
  Size top = 1;
  while (2 * top < count) top *= 2;
  for (Size p = top; p > 0; p /= 2) {
    for (Size q = top, gap = p, first = 0;; gap = q - p, q /= 2, first = p) {
      for (Size run = first; run < count - gap; run += 2 * p) {
        for (Size at = run; at < lesser(run + p, count - gap); ++at) order(at, at + gap);
      }
      if (q == p) break;
    }
  }
}

Size nearest_cluster(const float* costs, const float* barred, Size count) {
  Floats even = __builtin_inff() - Floats{}, odd = even;
  const auto open = [&](Size at) { return load<Floats>(costs + at) + load<Floats>(barred + at); };
  for (Size at = 0; at < count; at += 2 * kFloats) {
    even = lesser(even, open(at));
    odd = lesser(odd, open(at + kFloats));
  }
  float least = even[0];
  for (int lane = 0; lane < kFloats; ++lane) least = lesser(least, lesser(even[lane], odd[lane]));
  for (Size at = 0; at < count; at += kFloats) {
    if (const auto lanes = lanes_at_most(open(at), least - Floats{})) {
      return at + __builtin_ctz(lanes);
    }
  }
  return 0;
}

void join_clusters(float* __restrict costs, const float* other_costs, const float* sizes,
                   float size, float other_size, float cost, Size count) {
  for (Size at = 0; at < count; ++at) {
    const float joined = ((size + sizes[at]) * costs[at] +
                          (other_size + sizes[at]) * other_costs[at] - sizes[at] * cost) /
                         (size + other_size + sizes[at]);
    // Only rounding could bring it below both, and a chain of neighbours could then close a loop.
    costs[at] = greater(joined, lesser(costs[at], other_costs[at]));
  }
}

constexpr int kStepVectors = kLaneStep / kDoubles;

void listed_ranges(const ListedRows& listed, double* low, double* high) {
  for (Size first = 0; first < listed.width; first += kLaneStep) {
    Doubles least[kStepVectors], most[kStepVectors];
    for (int v = 0; v < kStepVectors; ++v) most[v] = -(least[v] = __builtin_inf() - Doubles{});
    for (Size at = 0; at < listed.count; ++at) {
      const double* row = listed.table + listed.rows[at] * listed.width + first;
      for (int v = 0; v < kStepVectors; ++v) {
        least[v] = lesser(least[v], load<Doubles>(row + v * kDoubles));
        most[v] = greater(most[v], load<Doubles>(row + v * kDoubles));
      }
    }
    for (int v = 0; v < kStepVectors; ++v) {
      store(low + first + v * kDoubles, least[v]);
      store(high + first + v * kDoubles, most[v]);
    }
  }
}

void count_below(const ListedRows& listed, const double* thresholds, double* counts) {
  for (Size first = 0; first < listed.width; first += kLaneStep) {
    Doubles sums[kStepVectors] = {};
    for (Size at = 0; at < listed.count; ++at) {
      const double* row = listed.table + listed.rows[at] * listed.width + first;
      for (int v = 0; v < kStepVectors; ++v) {
        const auto threshold = load<Doubles>(thresholds + first + v * kDoubles);
        sums[v] += load<Doubles>(row + v * kDoubles) < threshold ? 1 - Doubles{} : Doubles{};
      }
    }
    for (int v = 0; v < kStepVectors; ++v) store(counts + first + v * kDoubles, sums[v]);
  }
}

}  // namespace

namespace FEWLABEL_ISA {
extern const AlgebraKernels algebra{multiply,        exponentiate,  softmax,       sort_lanes,
                                    nearest_cluster, join_clusters, listed_ranges, count_below};
}

}  // namespace fewlabel::simd
