// Rough-set kernels. roughset/stored_search.hpp explains the screen that most of them serve.
#include "simd/vector.hpp"

namespace fewlabel::simd {
namespace {

bool column_ranges(const double* values, Size stride, Size rows, Size count, double* __restrict low,
                   double* __restrict high) {
  std::int64_t bad = 0;
  for (Size row = 0; row < rows; ++row, values += stride) {
    for (Size a = 0; a < count; ++a) {
      low[a] = lesser(values[a], low[a]);
      high[a] = greater(values[a], high[a]);
      bad |= values[a] != values[a];
    }
  }
  for (Size a = 0; a < count; ++a)
    bad |= !__builtin_isfinite(low[a]) || !__builtin_isfinite(high[a]);
  return !bad;
}

inline std::int16_t quantize(double value, double low, double factor) {
  return static_cast<std::int16_t>(static_cast<std::int32_t>((value - low) * factor + 0.5));
}

void quantize_row(const double* values, const double* low, const double* factor, Size count,
                  std::int16_t* __restrict out, Size block_stride) {
  Size first = 0;
  for (; first + kBlock <= count; first += kBlock, out += block_stride) {
    for (int lane = 0; lane < kBlock; ++lane) {
      out[lane] = quantize(values[first + lane], low[first + lane], factor[first + lane]);
    }
  }
  if (first == count) return;
  for (int lane = 0; lane < kBlock; ++lane) out[lane] = 0;
  for (Size a = first; a < count; ++a) out[a - first] = quantize(values[a], low[a], factor[a]);
}

// Rounding moves a gap by at most one step, and a limit lies at most 1.03 steps below the exact
// one. So a pair that is truly kept has a gap below its limit plus this.
constexpr std::int16_t kOvercount = 3;

template <std::int16_t kWiden>
inline void count_run(const std::int16_t* block, Size row, Pairs pairs, Run run,
                      std::int16_t* counts) {
  constexpr int kVectors = kBlock / kShorts;
  Shorts own[kVectors], sums[kVectors] = {};
  for (int v = 0; v < kVectors; ++v) own[v] = load<Shorts>(block + row * kBlock + v * kShorts);
#pragma GCC unroll 4
  for (Size at = run.begin; at < run.begin + run.count; ++at) {
    const std::int16_t* partner = block + Size{pairs.partner[at]} * kBlock;
    const Shorts limit = reinterpret_cast<Shorts>(Words{} + pairs.limit[at]) + kWiden;
    for (int v = 0; v < kVectors; ++v) {
      const Shorts gap = own[v] - load<Shorts>(partner + v * kShorts);
      sums[v] = (gap < 0 ? -gap : gap) < limit ? sums[v] + 1 : sums[v];
    }
  }
  for (int v = 0; v < kVectors; ++v) store(counts + v * kShorts, sums[v]);
}

// s ln(t / s) for 1 <= s <= t, to a relative error of 2e-5. With t / s = m 2^e and m near 1,
// ln m = 2 atanh((m - 1) / (m + 1)). The numerator is exact, so small terms stay accurate.
inline float entropy_term(float same, float total) {
  const auto same_bits = load<std::int32_t>(&same);
  const std::int32_t exponent = (load<std::int32_t>(&total) - same_bits + (1 << 22)) >> 23;
  const std::int32_t raised_bits = same_bits + (exponent << 23);
  const auto raised = load<float>(&raised_bits);
  const float z = (total - raised) / (total + raised);
  const float series = z * (2.0f + z * z * (2.0f / 3 + z * z * (2.0f / 5)));
  return same * (static_cast<float>(exponent) * 0.69314718f + series);
}

// Covers entropy_term's error and the float sum of kRowsPerCheck terms.
constexpr double kEntropyMargin = 1 - 4e-5;
constexpr Size kRowsPerCheck = 8;

template <Screen kScreen>
void screen_rows(const std::int16_t* block, const std::uint32_t* rows, Size row_count,
                 const RowPairs* row_pairs, Pairs pairs, double cutoff, BlockBounds* bounds) {
  alignas(64) std::int16_t same[kBlock], other[kBlock];
  for (Size first = 0; first < row_count; first += kRowsPerCheck) {
    alignas(64) float loss[kBlock] = {};
    for (Size at = first; at < lesser(row_count, first + kRowsPerCheck); ++at) {
      const RowPairs& runs = row_pairs[rows[at]];
      if constexpr (kScreen == Screen::kSame) {
        count_run<kOvercount>(block, rows[at], pairs, runs.same, same);
        for (int lane = 0; lane < kBlock; ++lane) bounds->same[lane] += same[lane];
      } else {
        count_run<0>(block, rows[at], pairs, runs.other, other);
        for (int lane = 0; lane < kBlock; ++lane) bounds->other[lane] += other[lane];
      }
      if constexpr (kScreen == Screen::kImpure) {
        for (int lane = 0; lane < kBlock; ++lane)
          loss[lane] += lesser<std::int16_t>(other[lane], 1);
      } else if constexpr (kScreen == Screen::kEntropy) {
        count_run<0>(block, rows[at], pairs, runs.same, same);
        for (int lane = 0; lane < kBlock; ++lane) {
          const float kin = greater<std::int16_t>(same[lane], 1);  // A row always keeps itself.
          loss[lane] += entropy_term(kin, kin + other[lane]);
        }
      }
    }
    if constexpr (kScreen == Screen::kImpure || kScreen == Screen::kEntropy) {
      std::int64_t open = 0;
      for (int lane = 0; lane < kBlock; ++lane) {
        bounds->loss[lane] += loss[lane] * (kScreen == Screen::kEntropy ? kEntropyMargin : 1.0);
        open |= bounds->loss[lane] <= cutoff;
      }
      if (!open) return;
    }
  }
}

void screen_block(Screen screen, const std::int16_t* block, const std::uint32_t* rows,
                  Size row_count, const RowPairs* row_pairs, Pairs pairs, double cutoff,
                  BlockBounds* bounds) {
  const auto run = screen == Screen::kImpure    ? screen_rows<Screen::kImpure>
                   : screen == Screen::kEntropy ? screen_rows<Screen::kEntropy>
                   : screen == Screen::kOther   ? screen_rows<Screen::kOther>
                                                : screen_rows<Screen::kSame>;
  run(block, rows, row_count, row_pairs, pairs, cutoff, bounds);
}

// Calls visit(at, distances with the new feature, lanes still within reach) on each vector of a
// run.
template <bool kFirst, class Visit>
inline void lengthen(Pairs pairs, Run run, Size row, const NewFeature& feature,
                     const Visit& visit) {
  const double* values = feature.values;
  const Doubles own = values[row] - Doubles{}, reach = feature.reach - Doubles{};
  const auto step = [&](Size at, std::uint32_t lanes) {
    const Doubles gap =
        (kFirst ? load<Doubles>(values + at) : gather(values, pairs.partner + at)) - own;
    const Doubles sum = kFirst ? gap * gap : load<Doubles>(pairs.distance + at) + gap * gap;
    visit(at, sum, lanes_at_most(sum, reach) & lanes);
  };
  const Size end = run.begin + run.count;
  Size at = run.begin;
  for (; at + kDoubles <= end; at += kDoubles) step(at, ~0u);
  if (at < end) step(at, (1u << (end - at)) - 1);
}

Size count_kept(Pairs pairs, Run run, Size row, const NewFeature& feature) {
  Size kept = 0;
  const auto count = [&](Size, Doubles, std::uint32_t lanes) { kept += lanes_set(lanes); };
  feature.first ? lengthen<true>(pairs, run, row, feature, count)
                : lengthen<false>(pairs, run, row, feature, count);
  return kept;
}

void set_limits(Pairs pairs, Run run, double reach) {
  const double* __restrict distance = pairs.distance + run.begin;
  std::uint32_t* __restrict limit = pairs.limit + run.begin;
  for (Size first = 0; first < run.count; first += kPadding) {
#pragma omp simd
    for (int lane = 0; lane < kPadding; ++lane) {
      // A gap is at most 1, so capping the budget just above 1 loses nothing and fits 16 bits.
      const float budget = lesser(static_cast<float>(reach - distance[first + lane]), 1.001f);
      const auto steps = static_cast<std::int32_t>(__builtin_sqrtf(budget) * kLevels - 0.02f);
      limit[first + lane] = static_cast<std::uint32_t>(steps | steps << 16);
    }
  }
}

Size keep_pairs(Pairs pairs, Run run, Size row, const NewFeature& feature, Pairs to,
                Size to_begin) {
  Size out = to_begin;
  const auto keep = [&](Size at, Doubles distances, std::uint32_t lanes) {
    out += pack_lanes(lanes, distances, pairs.partner + at, to.distance + out, to.partner + out);
  };
  feature.first ? lengthen<true>(pairs, run, row, feature, keep)
                : lengthen<false>(pairs, run, row, feature, keep);
  __builtin_memset(to.distance + out, 0, kPadding * sizeof(double));
  __builtin_memset(to.partner + out, 0, kPadding * sizeof(std::uint32_t));
  set_limits(to, {to_begin, out - to_begin}, feature.reach);
  return out - to_begin;
}

inline bool rows_within(const double* a, const double* b, const double* scale, Size count,
                        double reach) {
  EightSums sums;
  Size at = 0;
  while (at + 8 <= count) {
    for (Doubles& part : sums.parts) {
      const Doubles gap =
          (load<Doubles>(a + at) - load<Doubles>(b + at)) * load<Doubles>(scale + at);
      part += gap * gap;
      at += kDoubles;
    }
    if (at % 64 == 0 && sums.total() > reach) return false;
  }
  double total = sums.total();
  for (; at < count; ++at) {
    const double gap = (a[at] - b[at]) * scale[at];
    total += gap * gap;
  }
  return total <= reach;
}

// In eighths of the 16-bit resolution, so that the squares of two blocks fit 32 bits. Such a gap is
// off by at most 1 for the rounding of the values and the dropped bits together.
constexpr double kCoarseLevels = kLevels / 8;

inline std::int32_t coarse_squares(const std::int16_t* a, const std::int16_t* b, Size blocks,
                                   Size block_stride) {
  std::int16_t gaps[2 * kBlock] = {};
  for (Size block = 0; block < blocks; ++block, a += block_stride, b += block_stride) {
    for (int lane = 0; lane < kBlock; lane += kShorts) {
      store(gaps + block * kBlock + lane, (load<Shorts>(a + lane) - load<Shorts>(b + lane)) >> 3);
    }
  }
  std::int32_t sum = 0;
  for (const std::int16_t gap : gaps) sum += gap * gap;
  return sum;
}

// The first two blocks in 16 bits rule most pairs out, or in where there are no more features.
template <Size kBlocks>
Size count_kept_by_blocks(Pairs pairs, Run run, const WholeRows& table, Size row, double reach) {
  // No distance in two blocks reaches 9, and the cap keeps the squares within 32 bits.
  const double radius = lesser(__builtin_sqrt(reach), 9.0) * kCoarseLevels;
  const double doubt = 1.01 * __builtin_sqrt(double{kBlocks * kBlock});
  const bool complete = table.features <= kBlocks * kBlock && radius > doubt;
  const auto outside = static_cast<std::uint32_t>((radius + doubt) * (radius + doubt));
  const auto inside =
      static_cast<std::uint32_t>(complete ? (radius - doubt) * (radius - doubt) : 0);
  Size kept = 0;
  for (Size at = run.begin; at < run.begin + run.count; ++at) {
    const Size partner = pairs.partner[at];
    const std::uint32_t squares = coarse_squares(
        table.steps + row * kBlock, table.steps + partner * kBlock, kBlocks, table.rows * kBlock);
    kept += squares < inside;
    if (squares - inside > outside - inside) continue;  // Wraps around below `inside`.
    kept += partner == row || rows_within(table.unscaled[row], table.unscaled[partner], table.scale,
                                          table.features, reach);
  }
  return kept;
}

Size count_kept_by_all(Pairs pairs, Run run, const WholeRows& table, Size row, double reach) {
  return table.features <= kBlock ? count_kept_by_blocks<1>(pairs, run, table, row, reach)
                                  : count_kept_by_blocks<2>(pairs, run, table, row, reach);
}

void count_in_panel(const double* queries, const double* panel, const std::int64_t* weights,
                    int count, Size dimensions, double reach, std::int64_t* counts) {
  constexpr int kVectors = 4;
  constexpr Size kDimensionsPerCheck = 16;
  for (int lane = 0; lane < kTile; lane += kVectors * kDoubles) {
    Longs found[kVectors];
    for (int v = 0; v < kVectors; ++v) found[v] = load<Longs>(counts + lane + v * kDoubles);
    for (int point = 0; point < count; ++point) {
      Doubles sums[kVectors] = {};
      for (Size first = 0; first < dimensions; first += kDimensionsPerCheck) {
        if (first > 0) {
          const Doubles least = lesser(lesser(sums[0], sums[1]), lesser(sums[2], sums[3]));
          double nearest = least[0];
          for (int at = 1; at < kDoubles; ++at) nearest = lesser(nearest, least[at]);
          if (nearest > reach) break;
        }
        for (Size a = first; a < lesser(dimensions, first + kDimensionsPerCheck); ++a) {
          for (int v = 0; v < kVectors; ++v) {
            const Doubles gap =
                load<Doubles>(queries + a * kTile + lane + v * kDoubles) - panel[a * kTile + point];
            sums[v] += gap * gap;
          }
        }
      }
      for (int v = 0; v < kVectors; ++v)
        found[v] = sums[v] <= reach ? found[v] + weights[point] : found[v];
    }
    for (int v = 0; v < kVectors; ++v) store(counts + lane + v * kDoubles, found[v]);
  }
}

}  // namespace

namespace FEWLABEL_ISA {
extern const RoughsetKernels roughset{column_ranges,     quantize_row,  screen_block,
                                      count_kept,        keep_pairs,    set_limits,
                                      count_kept_by_all, count_in_panel};
}

}  // namespace fewlabel::simd
