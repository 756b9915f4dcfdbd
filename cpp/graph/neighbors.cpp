#include "graph/neighbors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "common/copies.hpp"
#include "graph/screened_points.hpp"

namespace fewlabel::graph {
namespace {

constexpr float kUnlimited = std::numeric_limits<float>::max();
constexpr float kUnderflow = 1e-30f;  // More than all that float32 can lose to underflow.
constexpr Index kQueriesAtOnce = 32'768;
// Up to here, sharing a walk saves no reads of memory.
constexpr Index kMostCachedValues = 750'000;
constexpr Index kFewestForRecall =
    20'000;  // With fewer rows, the samples would cost what they save.

struct Problem {
  MatrixView<const double> points;
  MatrixView<const double> queries;
  bool skip_self;
  Index k;
  double scale;
  float reach = 1;  // A box is visited if it is within this share of the squared distance to beat.
};

// The search for one leaf of queries. Scores are half squared distances less the query's half
// norm, which is what the matrix product gives.
class TileSearch {
 public:
  TileSearch(const Context& context, const Problem& problem, const ScreenedPoints& points,
             const ScreenedPoints& queries, Index leaf)
      : kernels_(*context.kernels),
        problem_(problem),
        points_(points),
        panel_(queries.tree().panel(leaf)),
        half_norms_(queries.half_norms(leaf)),
        tails_(queries.tails(leaf)),
        lanes_(queries.tree().points_in_leaf(leaf)),
        capacity_(4 * problem.k + 32),
        bounds_(kTile * problem.k, kUnlimited),
        hopeful_(kTile * capacity_) {
    for (int lane = 0; lane < kTile; ++lane) {
      rows_[lane] = queries.row(leaf, lane);
      limits_[lane] = lane < lanes_ ? kUnlimited : -kUnlimited;
      box_limits_[lane] = limits_[lane];
    }
  }

  // Writes each lane's squared distance to a node's box, and returns their sum.
  float measure_box(Index id, float* distances) const {
    // After a rotation the first dimensions tell nearly all, to products and boxes alike.
    const Index dimensions = problem_.points.columns;
    return kernels_.neighbors->box_distances(
        panel_, points_.tree().low(id), points_.tree().high(id),
        points_.checks() ? std::min<Index>(dimensions, 32) : dimensions, distances);
  }

  bool reaches(const float* distances) const {
    int reached = 0;
    for (int lane = 0; lane < kTile; ++lane) reached |= distances[lane] <= box_limits_[lane];
    return reached;
  }

  void scan(Index leaf) {
    alignas(64) float scores[kTile * kTile];
    std::uint32_t hits[kTile];
    std::uint32_t hit_points =
        points_.is_sliced()
            ? screen_in_slices(leaf, scores, hits)
            : kernels_.neighbors->screen_panel(panel_, points_.tree().panel(leaf),
                                               points_.offsets(leaf), problem_.points.columns,
                                               {points_.checks(), tails_, points_.tails(leaf)},
                                               limits_, scores, hits);
    for (; hit_points; hit_points &= hit_points - 1) {
      const int point = __builtin_ctz(hit_points);
      const auto row = static_cast<std::int32_t>(points_.row(leaf, point));
      const float doubt = 2 * points_.error() * points_.half_norms(leaf)[point];
      for (std::uint32_t lanes = hits[point]; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        const float score = scores[point * kTile + lane];
        if (score > limits_[lane] || (problem_.skip_self && row == rows_[lane])) continue;
        remember(lane, {score, row});
        tighten(lane, score + doubt);
      }
    }
  }

  void finish(Neighbors out) {
    for (int lane = 0; lane < lanes_; ++lane) {
      drop_hopeless(lane);
      settle(lane);
      for (Index j = 0; j < problem_.k; ++j) {
        out.rows[rows_[lane]][j] = settled_[j].row;
        out.distances[rows_[lane]][j] = std::sqrt(settled_[j].distance) / problem_.scale;
      }
    }
  }

 private:
  struct Hopeful {
    float score;  // A lower bound.
    std::int32_t row;
  };
  struct Settled {
    double distance;
    std::int32_t row;
    float score;
  };

  // As screen_panel, which here only supplies each slice's products.
  std::uint32_t screen_in_slices(Index leaf, float* scores, std::uint32_t* hits) const {
    const Index columns = problem_.points.columns;
    const float zeros[kTile] = {};
    float open[kTile];
    std::fill_n(open, kTile, kUnlimited);
    double sums[kTile * kTile] = {};
    for (Index first = 0; first < columns; first += ScreenedPoints::kSlice) {
      kernels_.neighbors->screen_panel(
          panel_ + first * kTile, points_.tree().panel(leaf) + first * kTile, zeros,
          std::min(ScreenedPoints::kSlice, columns - first), {}, open, scores, hits);
      for (int at = 0; at < kTile * kTile; ++at) sums[at] += scores[at];
    }
    std::uint32_t hit_points = 0;
    for (int point = 0; point < kTile; ++point) {
      hits[point] = 0;
      for (int lane = 0, at = point * kTile; lane < kTile; ++lane, ++at) {
        scores[at] = static_cast<float>(points_.offsets(leaf)[point] + sums[at]);
        hits[point] |= std::uint32_t{scores[at] <= limits_[lane]} << lane;
      }
      hit_points |= std::uint32_t{hits[point] != 0} << point;
    }
    return hit_points;
  }

  void remember(int lane, Hopeful entry) {
    if (counts_[lane] == capacity_) {
      drop_hopeless(lane);
      // Many near-ties cannot be told apart in float32.
      if (counts_[lane] > capacity_ / 2) settle(lane);
    }
    hopeful_[lane * capacity_ + counts_[lane]++] = entry;
  }

  // Keeps the k least upper bounds, the greatest of them first.
  void tighten(int lane, float bound) {
    float* least = bounds_.data() + lane * problem_.k;
    if (bound >= least[0]) return;
    // A sorted insertion without branches, which vectorises.
    for (Index j = 0; j + 1 < problem_.k; ++j)
      least[j] = std::min(least[j], std::max(least[j + 1], bound));
    least[problem_.k - 1] = std::min(least[problem_.k - 1], bound);
    if (least[0] == kUnlimited) return;
    const float doubt = 2 * points_.error() * half_norms_[lane] + kUnderflow;
    limits_[lane] = least[0] + doubt;
    box_limits_[lane] = 2 * (limits_[lane] + half_norms_[lane] + doubt) *
                        (1 + 2 * points_.error()) * problem_.reach;
  }

  void drop_hopeless(int lane) {
    Hopeful* entries = hopeful_.data() + lane * capacity_;
    Index kept = 0;
    for (Index at = 0; at < counts_[lane]; ++at) {
      entries[kept] = entries[at];
      kept += entries[at].score <= limits_[lane];
    }
    counts_[lane] = kept;
  }

  // Keeps the k that are truly nearest, and leaves them in order in settled_.
  void settle(int lane) {
    Hopeful* entries = hopeful_.data() + lane * capacity_;
    settled_.clear();
    for (Index at = 0; at < counts_[lane]; ++at) {
      const double distance = kernels_.exact->squared_distance(
          problem_.queries[rows_[lane]], problem_.points[entries[at].row], problem_.points.columns,
          problem_.scale);
      settled_.push_back({distance, entries[at].row, entries[at].score});
    }
    if (counts_[lane] < problem_.k) throw std::logic_error("the screen lost a nearest neighbour");
    std::sort(settled_.begin(), settled_.end(), [](const Settled& a, const Settled& b) {
      return std::pair(a.distance, a.row) < std::pair(b.distance, b.row);
    });
    counts_[lane] = problem_.k;
    for (Index j = 0; j < problem_.k; ++j) entries[j] = {settled_[j].score, settled_[j].row};
  }

  const simd::Kernels& kernels_;
  const Problem& problem_;
  const ScreenedPoints& points_;
  const float* panel_;
  const float* half_norms_;
  const float* tails_;
  int lanes_;
  Index capacity_;
  Index rows_[kTile];
  Index counts_[kTile] = {};
  float limits_[kTile];      // No score above this is among the k nearest.
  float box_limits_[kTile];  // The same, as a squared distance.
  std::vector<float> bounds_;
  Buffer<Hopeful> hopeful_;
  std::vector<Settled> settled_;
};

// Some neighbouring leaves of queries walk the tree together, so that they share what the cache
// has fetched of it.
class Walk {
 public:
  static constexpr Index kMostLeaves = 8;

  Walk(const Context& context, const Problem& problem, const ScreenedPoints& points,
       const ScreenedPoints& queries, Index first_leaf, Index end_leaf)
      : tree_(points.tree()) {
    searches_.reserve(end_leaf - first_leaf);
    for (Index leaf = first_leaf; leaf < end_leaf; ++leaf) {
      searches_.emplace_back(context, problem, points, queries, leaf);
    }
    // A box test costs a quarter of a leaf's product and seldom succeeds in many dimensions.
    const Index dimensions = problem.points.columns;
    untested_leaves_ = points.checks() ? 4 : dimensions <= 12 ? 1 : dimensions <= 32 ? 2 : 16;
  }

  void run(Neighbors out) {
    descend(0, (1u << searches_.size()) - 1);
    for (TileSearch& search : searches_) search.finish(out);
  }

 private:
  template <class Visit>
  static void each(std::uint32_t chosen, const Visit& visit) {
    for (; chosen; chosen &= chosen - 1) visit(__builtin_ctz(chosen));
  }

  // `active` has a bit for each search that reaches the node.
  void descend(Index id, std::uint32_t active) {
    const auto& node = tree_.node(id);
    if (node.end_leaf - node.first_leaf <= untested_leaves_) {
      for (Index leaf = node.first_leaf; leaf < node.end_leaf; ++leaf) {
        each(active, [&](int at) { searches_[at].scan(leaf); });
      }
      return;
    }
    float distances[2][kMostLeaves][kTile], totals[2] = {};
    for (int side = 0; side < 2; ++side) {
      each(active, [&](int at) {
        totals[side] += searches_[at].measure_box(node.left + side, distances[side][at]);
      });
    }
    const int nearer = totals[1] < totals[0];
    for (const int side : {nearer, 1 - nearer}) {
      std::uint32_t reached = 0;
      each(active, [&](int at) {
        reached |= std::uint32_t{searches_[at].reaches(distances[side][at])} << at;
      });
      if (reached) descend(node.left + side, reached);
    }
  }

  const KdTree<float>& tree_;
  std::vector<TileSearch> searches_;
  Index untested_leaves_;
};

// The rows in order, without those that come after `copies` equal rows. Such a row loses every tie
// to its earlier copies, and searching among thousands of them would take quadratic time.
std::vector<Index> rows_without_excess_copies(const Context& context,
                                              MatrixView<const double> values, Index copies) {
  const std::vector<Index> first = first_copies(context, values);
  std::vector<Index> seen(values.rows), kept;
  for (Index row = 0; row < values.rows; ++row) {
    if (++seen[first[row]] <= copies) kept.push_back(row);
  }
  return kept;
}

// Compares the search with an exact one, on some evenly spaced leaves of queries.
class RecallSample {
 public:
  static constexpr Index kLeaves = 48;

  // Samples with different odd `shift`s, from 1 to 3, share no leaf.
  RecallSample(const Context& context, Problem exact, const ScreenedPoints& points,
               const ScreenedPoints& queries, Neighbors out, Index shift)
      : context_(context),
        problem_(exact),
        points_(points),
        queries_(queries),
        out_(out),
        shift_(shift),
        farthest_(kLeaves * kTile) {
    search([&](Index at, const double* distances) { farthest_[at] = distances[problem_.k - 1]; });
  }

  // The share of the neighbours found that are no further than the true k-th.
  double recall(float reach) {
    problem_.reach = reach;
    std::vector<Index> hits(kLeaves * kTile);
    search([&](Index at, const double* distances) {
      hits[at] = std::upper_bound(distances, distances + problem_.k, farthest_[at]) - distances;
    });
    return std::accumulate(hits.begin(), hits.end(), 0.0) /
           static_cast<double>(kLeaves * kTile * problem_.k);
  }

 private:
  template <class Visit>
  void search(const Visit& visit) {
    parallel_each(context_, kLeaves, 20'000, [&](Index at) {
      const Index leaf = (4 * at + shift_) * queries_.tree().leaves() / (4 * kLeaves);
      Walk(context_, problem_, points_, queries_, leaf, leaf + 1).run(out_);
      for (int lane = 0; lane < kTile; ++lane) {
        visit(at * kTile + lane, out_.distances[queries_.row(leaf, lane)]);
      }
    });
  }

  const Context& context_;
  Problem problem_;
  const ScreenedPoints &points_, &queries_;
  Neighbors out_;
  Index shift_;
  std::vector<double> farthest_;
};

// Returns the recall on a second sample, which had no part in choosing the reach.
double shorten_reach(const Context& context, Problem& problem, const ScreenedPoints& points,
                     const ScreenedPoints& queries, Neighbors out, double wanted) {
  RecallSample tuning(context, problem, points, queries, out, 1);
  RecallSample testing(context, problem, points, queries, out, 3);
  float low = 0, high = 1;
  for (int halving = 0; halving < 6; ++halving) {
    const float middle = (low + high) / 2;
    // It aims a little higher, since the sample may be easier than the rest.
    (tuning.recall(middle * middle) >= wanted + (1 - wanted) / 5 ? high : low) = middle;
  }
  problem.reach = high * high;
  return testing.recall(problem.reach);
}

double search(const Context& context, MatrixView<const double> points,
              MatrixView<const double> queries, bool skip_self, Neighbors out, double recall = 1) {
  const Index k = out.rows.columns;
  require(points.columns > 0 && points.columns == queries.columns,
          "points and queries need the same number of columns, and at least one");
  require(1 <= k && k <= points.rows - skip_self, "there are fewer points than neighbours wanted");
  require(points.rows <= std::numeric_limits<std::int32_t>::max(), "X has too many rows");
  if (queries.rows == 0) return 1;
  const Frame frame(context, points, skip_self ? MatrixView<const double>() : queries);
  const ScreenedPoints screened(context, points, rows_without_excess_copies(context, points, k + 1),
                                frame);
  std::optional<ScreenedPoints> separate;
  if (!skip_self || screened.tree().size() < points.rows) {
    std::vector<Index> all(queries.rows);
    std::iota(all.begin(), all.end(), 0);
    separate.emplace(context, queries, std::move(all), frame);
  }
  const ScreenedPoints& asking = separate ? *separate : screened;
  // Float64 has room above 1, which keeps one huge value from making other distances underflow.
  const double exact_scale = std::min(frame.scale * 0x1p400, 0x1p1000);
  Problem problem{points, queries, skip_self, k, exact_scale};
  const bool is_exact = recall >= 1 || queries.rows < kFewestForRecall;
  const double found =
      is_exact ? 1 : shorten_reach(context, problem, screened, asking, out, recall);
  // Company changes the order of the visits, on which a shortened search depends.
  const bool is_cached = points.rows * points.columns <= kMostCachedValues;
  const Index together = is_exact && !is_cached ? Walk::kMostLeaves : 1;
  parallel_for(context, asking.tree().leaves(), together, [&](Index begin, Index end) {
    Walk(context, problem, screened, asking, begin, end).run(out);
  });
  return found;
}

}  // namespace

void find_neighbors(const Context& context, MatrixView<const double> points,
                    MatrixView<const double> queries, Neighbors out) {
  // In pieces, so that the copies of very many queries stay small.
  const Index piece = std::max(kQueriesAtOnce, 4 * points.rows), k = out.rows.columns;
  for (Index first = 0; first == 0 || first < queries.rows; first += piece) {
    const Index count = std::min(piece, queries.rows - first);
    search(context, points, {queries[first], count, queries.columns}, false,
           {{out.rows[first], count, k}, {out.distances[first], count, k}});
  }
}

void find_neighbors(const Context& context, MatrixView<const double> points, Neighbors out) {
  search(context, points, points, true, out);
}

double find_most_neighbors(const Context& context, MatrixView<const double> points, double recall,
                           Neighbors out) {
  require(0 < recall && recall <= 1, "recall must be above 0 and at most 1");
  return search(context, points, points, true, out, recall);
}

std::vector<Index> spatial_order(const Context& context, MatrixView<const double> points) {
  require(points.rows > 0 && points.columns > 0, "there must be a point and a column");
  std::vector<Index> rows(points.rows);
  std::iota(rows.begin(), rows.end(), 0);
  const ScreenedPoints screened(context, points, rows, Frame(context, points, {}));
  for (Index at = 0; at < points.rows; ++at) {
    rows[at] = screened.row(at / kTile, static_cast<int>(at % kTile));
  }
  return rows;
}

void neighbor_spread(const Context& context, MatrixView<const double> values,
                     MatrixView<const std::int64_t> neighbors, MatrixView<double> out) {
  require(neighbors.columns >= 2, "a spread needs at least two neighbours");
  parallel_each(context, neighbors.rows, neighbors.columns * (8 + values.columns), [&](Index row) {
    std::vector<const double*> near(neighbors.columns);
    for (Index j = 0; j < neighbors.columns; ++j) {
      require(0 <= neighbors[row][j] && neighbors[row][j] < values.rows,
              "a row number is out of range");
      near[j] = values[neighbors[row][j]];
    }
    context.kernels->exact->spread(near.data(), neighbors.columns, values.columns, out[row]);
  });
}

}  // namespace fewlabel::graph
