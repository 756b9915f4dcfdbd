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

// Short vectors waste less on the padding, and the loads from `panel` set the pace anyway.
constexpr int kPieceBytes = kBytes < kPanelBytes ? kBytes : kPanelBytes;

template <class T>
struct Panel {
  typedef T Piece __attribute__((vector_size(kPieceBytes)));
  static constexpr int kStep = kPanelBytes / sizeof(T), kLanes = kPieceBytes / sizeof(T);

  template <int kSteps>
  static void gather(const T* values, const std::int32_t* indices, Size count, const T* panel,
                     Size width, T* out) {
    if constexpr (kSteps > 1) {
      if (width < kSteps * kStep) {
        return gather<kSteps - 1>(values, indices, count, panel, width, out);
      }
    }
    constexpr int kPieces = kSteps * kStep / kLanes;
    Piece sums[kPieces] = {};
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
constexpr TableKernels<T> kTable{widen_ranges<T>, add_moments<T>, take_logs<T>,
                                 Panel<T>::template gather<kMostPanelSteps>,
                                 Panel<T>::template scatter<kMostPanelSteps>};

}  // namespace

namespace FEWLABEL_ISA {
extern const TableKernels<float> of_floats = kTable<float>;
extern const TableKernels<double> of_doubles = kTable<double>;
}  // namespace FEWLABEL_ISA

}  // namespace fewlabel::simd
