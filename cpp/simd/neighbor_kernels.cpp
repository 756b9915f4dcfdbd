// The float32 screen of the neighbour search. It decides nothing, so it alone may fuse
// multiplications and additions, and round differently on each instruction set.
#include "simd/vector.hpp"

namespace fewlabel::simd {
namespace {

// A register block of a matrix product: two vectors of queries against kPoints broadcast points.
constexpr int kPoints = kBytes == 64 ? 8 : 4;

std::uint32_t screen_panel(const float* queries, const float* panel, const float* offsets,
                           Size dimensions, const float* limits, float* scores,
                           std::uint32_t* hits) {
  std::uint32_t hit_points = 0;
  for (int first = 0; first < kTile; first += kPoints) {
    for (int p = 0; p < kPoints; ++p) hits[first + p] = 0;
    for (int lane = 0; lane < kTile; lane += 2 * kFloats) {
      Floats left[kPoints], right[kPoints];
      for (int p = 0; p < kPoints; ++p) left[p] = right[p] = offsets[first + p] - Floats{};
      for (Size a = 0; a < dimensions; ++a) {
        const auto left_queries = load<Floats>(queries + a * kTile + lane);
        const auto right_queries = load<Floats>(queries + a * kTile + lane + kFloats);
        for (int p = 0; p < kPoints; ++p) {
          left[p] -= left_queries * panel[a * kTile + first + p];
          right[p] -= right_queries * panel[a * kTile + first + p];
        }
      }
      const auto left_limits = load<Floats>(limits + lane);
      const auto right_limits = load<Floats>(limits + lane + kFloats);
      const auto within = [&](Floats a, Floats b) {
        return lanes_at_most(a, left_limits) | lanes_at_most(b, right_limits) << kFloats;
      };
      Floats left_least = left[0], right_least = right[0];
      for (int p = 1; p < kPoints; ++p) {
        left_least = lesser(left_least, left[p]);
        right_least = lesser(right_least, right[p]);
      }
      if (!within(left_least, right_least)) continue;
#pragma GCC unroll 8
      for (int p = 0; p < kPoints; ++p) {
        const std::uint32_t lanes = within(left[p], right[p]);
        store(scores + (first + p) * kTile + lane, left[p]);
        store(scores + (first + p) * kTile + lane + kFloats, right[p]);
        hits[first + p] |= lanes << lane;
        hit_points |= std::uint32_t{lanes != 0} << (first + p);
      }
    }
  }
  return hit_points;
}

float box_distances(const float* queries, const float* low, const float* high, Size dimensions,
                    float* distances) {
  constexpr int kVectors = kTile / kFloats;
  Floats sums[kVectors] = {};
  for (Size a = 0; a < dimensions; ++a) {
    for (int v = 0; v < kVectors; ++v) {
      const auto query = load<Floats>(queries + a * kTile + v * kFloats);
      const Floats gap = query - lesser(greater(query, low[a] - Floats{}), high[a] - Floats{});
      sums[v] += gap * gap;
    }
  }
  Floats all = {};
  for (int v = 0; v < kVectors; ++v) {
    store(distances + v * kFloats, sums[v]);
    all += sums[v];
  }
  float total = 0;
  for (int lane = 0; lane < kFloats; lane += 4) {
    total += (all[lane] + all[lane + 1]) + (all[lane + 2] + all[lane + 3]);
  }
  return total;
}

}  // namespace

namespace FEWLABEL_ISA {
extern const NeighborKernels neighbors{screen_panel, box_distances};
}

}  // namespace fewlabel::simd
