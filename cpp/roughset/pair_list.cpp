#include "roughset/pair_list.hpp"

#include <algorithm>
#include <utility>

#include "common/parallel.hpp"
#include "roughset/ball_count.hpp"

namespace fewlabel::roughset {

PairList::PairList(const Context& context, const Table& table, double reach, Listing listing,
                   const std::vector<Index>& features, const Counts& counts)
    : context_(context), table_(table), reach_(reach), listing_(listing), runs_(table.rows()) {
  if (features.empty()) {
    share_all_pairs();
  } else {
    list_pairs(features, counts);
  }
}

void PairList::share_all_pairs() {
  // Rows are in class order. Listing them twice over makes "all other classes" one run too.
  const Index n = table_.rows();
  shared_ = true;
  storage_ = Storage(2 * n + simd::kPadding);
  for (Index at = 0; at < 2 * n + simd::kPadding; ++at) {
    storage_.partner[at] = static_cast<std::uint32_t>(at % n);
    storage_.distance[at] = 0;
  }
  context_.kernels->roughset->set_limits(pairs(), {0, 2 * n}, reach_);
  for (Index row = 0; row < n; ++row) {
    const RowRange own = table_.class_of(row);
    const Index first = listing_.same_twice ? own.begin : row + 1;
    runs_[row] = {{first, own.end - first},
                  {own.end, n - (listing_.other_twice ? own.size() : own.end)}};
  }
}

void PairList::list_pairs(const std::vector<Index>& features, const Counts& counts) {
  storage_ = reserve(counts, runs_);
  visit_neighbors(context_, table_, features, reach_,
                  [&](Index row, Index partner, double distance) {
                    const RowRange own = table_.class_of(row);
                    const bool same = own.begin <= partner && partner < own.end;
                    if (partner <= row && !(same ? listing_.same_twice : listing_.other_twice))
                      return;
                    simd::Run& run = same ? runs_[row].same : runs_[row].other;
                    const Index at = run.begin + run.count++;
                    storage_.partner[at] = static_cast<std::uint32_t>(partner);
                    storage_.distance[at] = distance;
                  });
  parallel_each(context_, table_.rows(), pairs_per_row(), [&](Index row) {
    for (const simd::Run run : {runs_[row].same, runs_[row].other}) {
      std::fill_n(storage_.partner + run.begin + run.count, simd::kPadding, 0);
      std::fill_n(storage_.distance + run.begin + run.count, simd::kPadding, 0);
      context_.kernels->roughset->set_limits(pairs(), run, reach_);
    }
  });
}

PairList::Storage PairList::reserve(const Counts& sizes, std::vector<simd::RowPairs>& runs) {
  Index end = 0;
  for (std::size_t row = 0; row < runs.size(); ++row) {
    runs[row] = {{end, 0}, {end + sizes.same[row] + simd::kPadding, 0}};
    end += sizes.same[row] + sizes.other[row] + 2 * simd::kPadding;
  }
  return Storage(end);
}

Index PairList::pairs_per_row() const {
  Index total = 0;
  for (const simd::RowPairs& row : runs_) total += row.same.count + row.other.count;
  return 8 + total / table_.rows();
}

template <class CountRun>
Counts PairList::count_runs(RowRange rows, Index cost_per_pair, const CountRun& count_run) const {
  Counts counts(table_.rows());
  parallel_each(context_, rows.size(), cost_per_pair * pairs_per_row(), [&](Index at) {
    const Index row = rows.begin + at;
    counts.same[row] = count_run(row, runs_[row].same);
    counts.other[row] = count_run(row, runs_[row].other);
  });
  return counts;
}

Buffer<double> PairList::column(Index feature) const {
  const Index n = table_.rows(), size = shared_ ? 2 * n + simd::kPadding : n;
  Buffer<double> values(size);
  for (Index row = 0; row < n; ++row) values[row] = table_.scaled(row, feature);
  for (Index at = n; at < size; ++at) values[at] = values[at - n];
  return values;
}

Counts PairList::kept_in_runs(const double* values, RowRange rows) const {
  return count_runs(rows, 1, [&](Index row, simd::Run run) {
    return context_.kernels->roughset->count_kept(pairs(), run, row, {values, reach_, shared_});
  });
}

Counts PairList::both_ways(Counts listed) const {
  for (std::int64_t& count : listed.same) count = same_total(count, 1);
  for (std::int64_t& count : listed.other) count = other_total(count);
  return listed;
}

Counts PairList::counts() const {
  Counts listed(table_.rows());
  for (Index row = 0; row < table_.rows(); ++row) {
    listed.same[row] = runs_[row].same.count;
    listed.other[row] = runs_[row].other.count;
  }
  return both_ways(std::move(listed));
}

Counts PairList::counts_with(Index feature, RowRange rows) const {
  return both_ways(kept_in_runs(column(feature).data(), rows));
}

Counts PairList::counts_with_all_features() const {
  // Most pairs are out of reach within a few features, but near-copies need them all.
  const Index cost = 2 + table_.features() / 256;
  return both_ways(count_runs({0, table_.rows()}, cost, [&](Index row, simd::Run run) {
    return context_.kernels->roughset->count_kept_by_all(pairs(), run, table_.whole_rows(), row,
                                                         reach_);
  }));
}

void PairList::add(Index feature) {
  const Buffer<double> values = column(feature);
  std::vector<simd::RowPairs> runs = runs_;
  Storage fresh;
  if (shared_) fresh = reserve(kept_in_runs(values.data(), {0, table_.rows()}), runs);
  const simd::Pairs to = shared_ ? fresh : pairs();
  parallel_each(context_, table_.rows(), pairs_per_row(), [&](Index row) {
    for (const auto kind : {&simd::RowPairs::same, &simd::RowPairs::other}) {
      simd::Run& run = runs[row].*kind;
      run.count = context_.kernels->roughset->keep_pairs(
          pairs(), runs_[row].*kind, row, {values.data(), reach_, shared_}, to, run.begin);
    }
  });
  runs_ = std::move(runs);
  if (std::exchange(shared_, false)) storage_ = std::move(fresh);
}

}  // namespace fewlabel::roughset
