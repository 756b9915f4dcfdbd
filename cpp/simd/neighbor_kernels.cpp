// The float32 screen of the neighbour search. It decides nothing, so it alone may fuse
// multiplications and additions, and round differently on each instruction set.
#include "simd/vector.hpp"

namespace fewlabel::simd {
namespace {

// A register block of a matrix product: two vectors of queries against kPoints broadcast points.
constexpr int kPoints = kBytes == 64 ? 8 : 4;

// The scores of such a block. Its pointers start at its own lanes and points.
struct Block {
  Floats left[kPoints], right[kPoints];

  void subtract_products(const float* queries, const float* points) {
    const auto left_queries = load<Floats>(queries),
               right_queries = load<Floats>(queries + kFloats);
    for (int p = 0; p < kPoints; ++p) {
      left[p] -= left_queries * points[p];
      right[p] -= right_queries * points[p];
    }
  }

  // Whether a score is within its limit, once `lowered(scores, half, point)` has changed it.
  template <class Lowered>
  bool any_within(const float* limits, const Lowered& lowered) const {
    Floats left_least = lowered(left[0], 0, 0), right_least = lowered(right[0], 1, 0);
    for (int p = 1; p < kPoints; ++p) {
      left_least = lesser(left_least, lowered(left[p], 0, p));
      right_least = lesser(right_least, lowered(right[p], 1, p));
    }
    return within(left_least, right_least, limits);
  }

  static std::uint32_t within(Floats left_scores, Floats right_scores, const float* limits) {
    return lanes_at_most(left_scores, load<Floats>(limits)) |
           lanes_at_most(right_scores, load<Floats>(limits + kFloats)) << kFloats;
  }
};

std::uint32_t screen_panel(const float* queries, const float* panel, const float* offsets,
                           Size dimensions, const Tails& tails, const float* limits, float* scores,
                           std::uint32_t* hits) {
  std::uint32_t hit_points = 0;
  for (int first = 0; first < kTile; first += kPoints) {
    for (int p = 0; p < kPoints; ++p) hits[first + p] = 0;
    for (int lane = 0; lane < kTile; lane += 2 * kFloats) {
      Block block;
      for (int p = 0; p < kPoints; ++p)
        block.left[p] = block.right[p] = offsets[first + p] - Floats{};
      bool hopeful = true;
      Size a = 0;
      for (int check = 0; hopeful && check <= tails.checks; ++check) {
        const bool is_last = check == tails.checks;
        for (const Size end = is_last ? dimensions : kFirstCheck << check; a < end; ++a) {
          block.subtract_products(queries + a * kTile + lane, panel + a * kTile + first);
        }
        if (is_last) {
          hopeful = block.any_within(limits + lane, [](Floats score, int, int) { return score; });
          break;
        }
        // The rest of a product is at most that of the two tails' lengths.
        hopeful = block.any_within(limits + lane, [&](Floats score, int half, int p) {
          return score - load<Floats>(tails.queries + check * kTile + lane + half * kFloats) *
                             tails.points[check * kTile + first + p];
        });
      }
      if (!hopeful) continue;
#pragma GCC unroll 8
      for (int p = 0; p < kPoints; ++p) {
        const std::uint32_t lanes = Block::within(block.left[p], block.right[p], limits + lane);
        store(scores + (first + p) * kTile + lane, block.left[p]);
        store(scores + (first + p) * kTile + lane + kFloats, block.right[p]);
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

void reflect(const double* mirrors, Size count, Size dimensions, double* panel) {
  constexpr int kVectors = kReflected / kDoubles;
  // Each pass applies one mirror, and finds the products with the next while the rows are at hand.
  Doubles products[kVectors] = {};
  for (Size j = -1; j < count; ++j) {
    const double* mirror = mirrors + greater<Size>(j, 0) * dimensions;
    const double* next = mirrors + lesser(j + 1, count - 1) * dimensions;
    Doubles sums[kVectors] = {};
    for (Size a = greater<Size>(j, 0); a < dimensions; ++a) {
      const double weight = mirror[a], next_weight = next[a];
      for (int v = 0; v < kVectors; ++v) {
        double* at = panel + a * kReflected + v * kDoubles;
        const Doubles values = load<Doubles>(at) - products[v] * weight;
        store(at, values);
        sums[v] += values * next_weight;
      }
    }
    for (int v = 0; v < kVectors; ++v) products[v] = sums[v];
  }
}

}  // namespace

namespace FEWLABEL_ISA {
extern const NeighborKernels neighbors{screen_panel, box_distances, reflect};
}

}  // namespace fewlabel::simd
