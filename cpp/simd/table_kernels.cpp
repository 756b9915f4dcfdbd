// The inner loops of the passes over a table of floats or doubles. Every instruction set gives the
// same bits.
#include "simd/elementary.hpp"

namespace fewlabel::simd {
namespace {

template <class T>
void widen_ranges(const T* values, Size count, double* __restrict low, double* __restrict high) {
  for (Size at = 0; at < count; ++at) {
    low[at] = lesser<double>(values[at], low[at]);  // With NaN first, the second is kept.
    high[at] = greater<double>(values[at], high[at]);
  }
}

template <class T>
void add_moments(const T* values, Size count, const double* low, const double* factor,
                 double* __restrict sums, double* __restrict squares, double* __restrict gaps) {
  for (Size at = 0; at < count; ++at) {
    const double x = values[at], scaled = (x - low[at]) * factor[at], unit = x == x ? scaled : 0;
    sums[at] += unit;
    squares[at] += unit * unit;
    gaps[at] += x == x ? 0.0 : 1.0;
  }
}

template <class T>
void take_logs(const T* values, Size count, double factor, T* out) {
  map_values(values, count, out, [factor](Doubles x) {
    const Doubles size = log1p_of(greater(x, -x) * factor);
    return x < 0 ? -size : x == 0 ? x : size;
  });
}

template <class T>
void undo_logs(const T* values, Size count, double log_of_base, T* out) {
  map_values(values, count, out, [log_of_base](Doubles x) {
    const Doubles power = exp_of(lesser(every_lane(60), x * log_of_base));
    return (power < 0x1p51 ? (power + kRounder) - kRounder : power) - 1;
  });
}

template <class T>
void row_moments(const T* values, const double* profile, Size count, bool is_logged, double* sums) {
  typedef T Stored __attribute__((vector_size(kDoubles * sizeof(T))));
  EightSums totals[5];
  const auto add_eight = [&](const T* from, const double* weights) {
    for (int part = 0; part < EightSums::kVectors; ++part) {
      Stored stored;
      __builtin_memcpy(&stored, from + part * kDoubles, sizeof stored);
      const Doubles x = __builtin_convertvector(stored, Doubles);
      totals[0].parts[part] += x;
      totals[1].parts[part] += x * x;
      totals[2].parts[part] += x * load<Doubles>(weights + part * kDoubles);
      if (!is_logged) continue;
      const Doubles unlogged = exp_of(lesser(greater(x, -x), every_lane(40))) - 1;
      totals[3].parts[part] += unlogged;
      totals[4].parts[part] += unlogged * unlogged;
    }
  };
  Size at = 0;
  for (; at + 8 <= count; at += 8) add_eight(values + at, profile + at);
  T last[8] = {};
  double last_weights[8] = {};
  for (Size lane = 0; lane < count - at; ++lane) {
    last[lane] = values[at + lane];
    last_weights[lane] = profile[at + lane];
  }
  add_eight(last, last_weights);
  for (int kind = 0; kind < 5; ++kind) sums[kind] = totals[kind].total();
}

// How many of `count` values are below x; with kOrEqual, not above it.
template <bool kOrEqual>
Size count_below(const double* values, Size count, Doubles x) {
  Size found = 0;
  for (Size at = 0; at < count; at += kDoubles) {
    const auto some = load<Doubles>(values + at);
    found +=
        kOrEqual ? lanes_set(lanes_at_most(some, x)) : kDoubles - lanes_set(lanes_at_most(x, some));
  }
  return found;
}

// The pivots name a stretch of the column, and one more count finds the place in it. A binary
// search would wait for a load at each of its steps.
template <int kStretch, class T>
void rank_by_stretch(const T* values, const std::int32_t* columns, Size count,
                     const RankTable table, T* out) {
  constexpr Size kBatch = 32;  // Its stretches are all on their way to the cache at once.
  const Size stretch = kStretch ? kStretch : table.stretch;
  const auto start_of = [&](Size passed) {
    return stretch ? lesser(passed * stretch, table.size - stretch) : lesser(passed, table.size);
  };
  for (Size first = 0; first < count; first += kBatch) {
    const Size end = lesser(count, first + kBatch);
    Size below[kBatch], not_above[kBatch];
    for (Size at = first; at < end; ++at) {
      const Doubles x = every_lane(values[at]);
      const double* pivots = table.pivots + Size{columns[at]} * kLaneStep;
      below[at - first] = start_of(count_below<false>(pivots, kLaneStep, x));
      not_above[at - first] = start_of(count_below<true>(pivots, kLaneStep, x));
      const double* needed = table.sorted + columns[at] * table.size + below[at - first];
      for (Size ahead = 0; ahead <= kStretch; ahead += 8) __builtin_prefetch(needed + ahead);
    }
    for (Size at = first; at < end; ++at) {
      const Doubles x = every_lane(values[at]);
      const double* sorted = table.sorted + columns[at] * table.size;
      const Size low = below[at - first], high = not_above[at - first];
      const Size sum = low + count_below<false>(sorted + low, stretch, x) + high +
                       count_below<true>(sorted + high, stretch, x);
      const double rank = static_cast<double>(sum) / static_cast<double>(2 * table.size) - 0.5;
      out[at] = static_cast<T>(rank - table.offsets[columns[at]]);
    }
  }
}

template <class T>
void mid_ranks(const T* values, const std::int32_t* columns, Size count, const RankTable& table,
               T* out) {
  if (table.stretch == 16) return rank_by_stretch<16>(values, columns, count, table, out);
  rank_by_stretch<0>(values, columns, count, table, out);
}

constexpr int kPanelBytes = kBytes < 32 ? 32 : kBytes;

template <class T>
struct Panel {
  typedef T Piece __attribute__((vector_size(kBytes)));
  static constexpr int kStep = kPanelBytes / sizeof(T), kLanes = kBytes / sizeof(T);

  template <int kSteps>
  static void gather(const T* values, const std::int32_t* indices, Size count, const T* panel,
                     Size width, T* out) {
    if constexpr (kSteps > 1) {
      if (width < kSteps * kStep) {
        return gather<kSteps - 1>(values, indices, count, panel, width, out);
      }
    }
    constexpr int kPieces = kSteps * kStep / kLanes;
    Piece sums[kPieces];
#pragma GCC unroll 16
    for (int v = 0; v < kPieces; ++v) sums[v] = load<Piece>(out + v * kLanes);
    for (Size at = 0; at < count; ++at) {
      const T* row = panel + Size{indices[at]} * (kSteps * kStep);
#pragma GCC unroll 16
      for (int v = 0; v < kPieces; ++v) sums[v] += values[at] * load<Piece>(row + v * kLanes);
    }
#pragma GCC unroll 16
    for (int v = 0; v < kPieces; ++v) store(out + v * kLanes, sums[v]);
  }

  template <int kSteps>
  static void scatter(const T* values, const std::int32_t* indices, Size count, const T* factors,
                      Size width, T* panel) {
    if constexpr (kSteps > 1) {
      if (width < kSteps * kStep) {
        return scatter<kSteps - 1>(values, indices, count, factors, width, panel);
      }
    }
    constexpr int kPieces = kSteps * kStep / kLanes;
    Piece held[kPieces];
#pragma GCC unroll 16
    for (int v = 0; v < kPieces; ++v) held[v] = load<Piece>(factors + v * kLanes);
    for (Size at = 0; at < count; ++at) {
      T *row = panel + Size{indices[at]} * (kSteps * kStep), value = values[at];
#pragma GCC unroll 16
      for (int v = 0; v < kPieces; ++v) {
        store(row + v * kLanes, load<Piece>(row + v * kLanes) + value * held[v]);
      }
    }
  }
};

template <class T>
constexpr TableKernels<T> kTable{widen_ranges<T>,
                                 add_moments<T>,
                                 take_logs<T>,
                                 undo_logs<T>,
                                 row_moments<T>,
                                 mid_ranks<T>,
                                 Panel<T>::kStep,
                                 Panel<T>::template gather<kMostPanelSteps>,
                                 Panel<T>::template scatter<kMostPanelSteps>};

}  // namespace

namespace FEWLABEL_ISA {
extern const TableKernels<float> of_floats = kTable<float>;
extern const TableKernels<double> of_doubles = kTable<double>;
}  // namespace FEWLABEL_ISA

}  // namespace fewlabel::simd
