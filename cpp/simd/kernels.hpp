// The inner loops, compiled once for each instruction set and chosen at run time.
//
// The kernel sources include this header, so it holds plain data and declarations only: an inline
// function compiled there could reach the baseline build through the linker.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fewlabel::simd {

using Size = std::ptrdiff_t;

constexpr int kTile = 32;       // Points in a k-d tree leaf.
constexpr int kBlock = 32;      // Features screened at once: 64 bytes of 16-bit values.
constexpr int kLevels = 32000;  // A feature's range, in those 16-bit steps.

// A run of one row's pairs, inside the arrays of Pairs. It is followed by kPadding spare slots with
// valid contents, so that kernels work on whole vectors.
constexpr int kPadding = 8;
struct Run {
  Size begin;
  Size count;
};

struct RowPairs {
  Run same;   // Partners of the row's own class.
  Run other;  // Partners of other classes.
};

struct Pairs {
  std::uint32_t* partner;
  double* distance;  // Squared, on the features chosen so far.
  // Twice the same 16-bit number: a gap of fewer steps in one more feature surely keeps the pair.
  std::uint32_t* limit;
};

struct NewFeature {
  const double* values;
  double reach;
  // For the first feature, values[at] belongs to partner[at], and all distances are still zero.
  bool first;
};

struct WholeRows {
  const double* const* unscaled;
  const double* scale;        // What to multiply each feature's gaps by.
  const std::int16_t* steps;  // [block][row][feature]
  Size rows;
  Size features;
};

enum class Screen {
  kImpure,   // loss: the rows with a partner of another class. Also fills `other`.
  kEntropy,  // loss: the sum of s ln(t / s). Also fills `other`.
  kOther,    // Fills `other` alone.
  kSame,     // Fills `same` alone.
};

// For each feature of a block: lower bounds on `loss` and `other`, an upper bound on `same`.
struct BlockBounds {
  double loss[kBlock];
  std::uint32_t other[kBlock];
  std::uint32_t same[kBlock];
};

struct RoughsetKernels {
  // Widens low and high to hold `count` columns of `rows` rows. False if a value is not finite.
  bool (*column_ranges)(const double* values, Size stride, Size rows, Size count, double* low,
                        double* high);
  // Writes round((value - low) * factor), in blocks that lie `block_stride` apart.
  void (*quantize_row)(const double* values, const double* low, const double* factor, Size count,
                       std::int16_t* out, Size block_stride);
  // Adds the listed rows' terms to `bounds`. May stop once every loss is above `cutoff`.
  void (*screen_block)(Screen screen, const std::int16_t* block, const std::uint32_t* rows,
                       Size row_count, const RowPairs* row_pairs, Pairs pairs, double cutoff,
                       BlockBounds* bounds);
  // Counts the pairs of a run that stay within reach when a feature is added.
  Size (*count_kept)(Pairs pairs, Run run, Size row, const NewFeature& feature);
  // Writes those pairs to `to`, which may be the same place, and counts them.
  Size (*keep_pairs)(Pairs pairs, Run run, Size row, const NewFeature& feature, Pairs to,
                     Size to_begin);
  void (*set_limits)(Pairs pairs, Run run, double reach);
  // Counts the run's partners that are within `reach` of `row` on all features.
  Size (*count_kept_by_all)(Pairs pairs, Run run, const WholeRows& table, Size row, double reach);
  // Adds to each query lane's count the weights of those of the first `count` points of `panel`
  // that are within `reach`.
  void (*count_in_panel)(const double* queries, const double* panel, const std::int64_t* weights,
                         int count, Size dimensions, double reach, std::int64_t* counts);
};

constexpr int kReflected = 16;  // Rows that are rotated at once.
constexpr Size kFirstCheck = 8;

// Check c comes after kFirstCheck << c dimensions. Both arrays are [check][kTile], and bound the
// length of each row in the dimensions that are then left.
struct Tails {
  int checks;
  const float* queries;
  const float* points;
};

struct NeighborKernels {
  // Computes scores[point][lane] = offsets[point] - query . point, and sets bit `lane` of
  // hits[point] where that is at most limits[lane]. Returns a bit for each point with a hit; the
  // other points' outputs are undefined. Pairs are left early if their tails cannot bring a hit.
  std::uint32_t (*screen_panel)(const float* queries, const float* panel, const float* offsets,
                                Size dimensions, const Tails& tails, const float* limits,
                                float* scores, std::uint32_t* hits);
  // Writes each query lane's squared distance to a box, and returns their sum.
  float (*box_distances)(const float* queries, const float* low, const float* high, Size dimensions,
                         float* distances);
  // x -= (mirror . x) mirror, for `count` mirrors in turn and each x of `panel`, which is
  // [dimension][kReflected]. Mirror j must start with j zeros.
  void (*reflect)(const double* mirrors, Size count, Size dimensions, double* panel);
};

constexpr int kColumnStep = 4;  // The solver pads its columns to a multiple of this.

// A row's edges come in three runs: to earlier rows of its own block, to other blocks, and to later
// rows of its own.
struct RowSplit {
  std::int32_t earlier;
  std::int32_t later;
  double step;     // One over the smoother's diagonal.
  double surplus;  // By how much that diagonal exceeds A's.
};

// A = D - W + diag(ground), for vectors that have `width` columns.
struct LaplacianRows {
  const std::int64_t* starts;
  const std::int32_t* targets;
  const double* weights;
  const double* ground;
  const RowSplit* splits;
  Size width;
  bool is_large;  // Too large for the cache, so that rows are worth fetching ahead.
};

// The sweeps are those of Gauss and Seidel, and must be given whole blocks.
enum class Apply {
  kProduct,       // A x
  kResidual,      // b - A x
  kSweepForward,  // A sweep from zero. It reads no x.
  kLeftBySweep,   // b - A x, where x is what kSweepForward gave. It reads no b.
  kSweepBack,     // A sweep from x, in reverse.
};

constexpr int kCorrelated = 4;

struct ExactKernels {
  // The squared distance of a and b after multiplying by `scale`, summed in a fixed order.
  double (*squared_distance)(const double* a, const double* b, Size count, double scale);
  // The sample standard deviation of each of `count` columns over `row_count` rows.
  void (*spread)(const double* const* rows, Size row_count, Size count, double* out);
  // The mean and the sum of squared deviations of (value - low) * factor, for `count` columns.
  void (*moments)(const double* const* rows, Size row_count, Size first, Size count,
                  const double* low, const double* factor, double* mean, double* squares);
  void (*apply_laplacian)(Apply mode, const LaplacianRows& matrix, Size begin, Size end,
                          const double* x, const double* b, double* out);
  // Writes each column's sum of a * b, and returns the largest |b|.
  double (*column_products)(const double* a, const double* b, Size rows, Size width, double* sums);
  // out = a + factors[column] * b, where `out` may be either.
  void (*combine_columns)(const double* a, const double* factors, const double* b, Size rows,
                          Size width, double* out);
  // Adds |column . feature| to the sum of each feature of a block, which is [row][kBlock], for each
  // of 1 to kCorrelated consecutive columns in turn.
  void (*add_correlations)(const double* block, const double* columns, Size count, Size rows,
                           double* sums);
  double (*dot)(const double* a, const double* b, Size count);
  // y += factor * x
  void (*add_multiple)(double* y, double factor, const double* x, Size count);
};

constexpr int kLaneStep = 8;  // What runs along vectors is padded to a multiple of this.

// out = left right, where left is [rows][depth] and right [depth][columns]. The strides lead from
// one row to the next.
struct Product {
  const double* left;
  Size left_stride;
  const double* right;
  Size right_stride;
  double* out;
  Size out_stride;
  Size rows, depth, columns;  // The last is a multiple of kLaneStep.
  bool adds;                  // To what `out` holds.
};

// Some rows of a table, whose width is a multiple of kLaneStep.
struct ListedRows {
  const double* table;
  Size width;
  const Size* rows;
  Size count;  // At least one.
};

struct AlgebraKernels {
  void (*multiply)(const Product& product);
  // In place. Anything below -600 gives 0.
  void (*exponentiate)(double* values, Size count);
  // Turns each lane of [classes][width] logits into shares. Unless `log_totals` is null, it gets
  // the log of each lane's summed exponentials. The width is a multiple of kLaneStep.
  void (*softmax)(double* logits, Size classes, Size width, double* log_totals);
  // Sorts each lane of a [count][width] panel, which holds no NaN. The width is a multiple of
  // kLaneStep.
  void (*sort_lanes)(double* panel, Size count, Size width);
  // The first place of the least costs + barred. The count is a multiple of 32.
  Size (*nearest_cluster)(const float* costs, const float* barred, Size count);
  // Ward's costs of joining each cluster to the union of two, by the formula of Lance and Williams.
  void (*join_clusters)(float* costs, const float* other_costs, const float* sizes, float size,
                        float other_size, float cost, Size count);
  // Each column's least and greatest value.
  void (*listed_ranges)(const ListedRows& rows, double* low, double* high);
  // How many of each column's values are below its threshold.
  void (*count_below)(const ListedRows& rows, const double* thresholds, double* counts);
};

constexpr int kMostPanelSteps = 8;

// Ascending values for each column, with an index to them.
struct RankTable {
  const double* sorted;  // [column][size]
  // [column][kLaneStep]: the last value of each stretch, or infinity where the column has ended.
  const double* pivots;
  const double* offsets;  // To subtract from each column's ranks.
  Size size;
  Size stretch;  // A multiple of kLaneStep up to `size`; or 0, if the pivots are all the values.
};

template <class T>
struct TableKernels {
  // Widens each column's range to hold a row's value, unless that is NaN.
  void (*widen_ranges)(const T* values, Size count, double* low, double* high);
  // Adds (value - low) * factor to `sums` and its square to `squares`; or for NaN, 1 to `gaps`.
  void (*add_moments)(const T* values, Size count, const double* low, const double* factor,
                      double* sums, double* squares, double* gaps);
  // out = sign(value) log(1 + |value| factor)
  void (*take_logs)(const T* values, Size count, double factor, T* out);
  // out = exp(min(value log_of_base, 60)) - 1, rounded to a whole number.
  void (*undo_logs)(const T* values, Size count, double log_of_base, T* out);
  // The five sums of matrix::row_moments.
  void (*row_moments)(const T* values, const double* profile, Size count, bool is_logged,
                      double* sums);
  // The ranks of matrix::mid_ranks. `out` may be `values`.
  void (*mid_ranks)(const T* values, const std::int32_t* columns, Size count,
                    const RankTable& table, T* out);
  Size panel_step;  // A panel's width is this many values, from 1 to kMostPanelSteps times.
  // out += the sum of values[at] * panel[indices[at]], for a panel of this width.
  void (*gather_rows)(const T* values, const std::int32_t* indices, Size count, const T* panel,
                      Size width, T* out);
  // panel[indices[at]] += values[at] * factors
  void (*scatter_rows)(const T* values, const std::int32_t* indices, Size count, const T* factors,
                       Size width, T* panel);
};

struct Kernels {
  const char* name;
  const RoughsetKernels* roughset;
  const NeighborKernels* neighbors;
  const ExactKernels* exact;
  const AlgebraKernels* algebra;
  const TableKernels<float>* of_floats;
  const TableKernels<double>* of_doubles;
};

// The names of the instruction sets that this processor runs, slowest first, then a null pointer.
const char* const* supported_instruction_sets();

// The named set, or the fastest for an empty name. Throws if this processor cannot run it.
const Kernels& select_kernels(const char* name);

}  // namespace fewlabel::simd
