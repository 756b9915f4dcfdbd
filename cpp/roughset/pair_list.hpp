// The pairs of rows that are still neighbours, each with its distance so far.
//
// Adding a feature only lengthens distances, so a pair that has left never returns.
// Layout: each row has a run of same-class partners and a run of others, in shared arrays of 16
// bytes a pair. Runs shrink in place. Before the first feature all rows share one list of 2n
// entries, so the n^2 pairs are never written out.
#pragma once

#include <vector>

#include "roughset/table.hpp"

namespace fewlabel::roughset {

// Where only the sum of a count over all rows is needed, a pair is listed at its first row alone.
struct Listing {
  bool same_twice;
  bool other_twice;
};

class PairList {
 public:
  static constexpr Index kMostPartners = 32767;  // The screen counts in 16 bits.

  // The neighbours on `features`, whose `counts` the caller already has.
  PairList(const Context& context, const Table& table, double reach, Listing listing,
           const std::vector<Index>& features, const Counts& counts);

  // Each of these returns counts that are right in sum, and row by row where listed twice.
  Counts counts() const;
  Counts counts_with(Index feature, RowRange rows) const;
  Counts counts_with_all_features() const;

  void add(Index feature);

  // Turn a sum over the runs of `rows` rows into the sum of those rows' counts.
  std::int64_t same_total(std::int64_t listed, Index rows) const {
    return listing_.same_twice ? listed : 2 * listed + rows;
  }
  std::int64_t other_total(std::int64_t listed) const {
    return listing_.other_twice ? listed : 2 * listed;
  }

  const simd::RowPairs* runs() const { return runs_.data(); }
  simd::Pairs pairs() const { return storage_; }

 private:
  // One allocation for the three arrays, which the allocator then keeps for the next search.
  struct Storage : simd::Pairs {
    explicit Storage(Index size = 0) : simd::Pairs(), bytes(16 * size) {
      distance = reinterpret_cast<double*>(bytes.data());
      partner = reinterpret_cast<std::uint32_t*>(distance + size);
      limit = partner + size;
    }

    Buffer<std::byte> bytes;
  };

  void share_all_pairs();
  void list_pairs(const std::vector<Index>& features, const Counts& counts);
  static Storage reserve(const Counts& sizes, std::vector<simd::RowPairs>& runs);
  Index pairs_per_row() const;
  template <class CountRun>
  Counts count_runs(RowRange rows, Index cost_per_pair, const CountRun& count_run) const;
  Buffer<double> column(Index feature) const;
  Counts kept_in_runs(const double* values, RowRange rows) const;
  Counts both_ways(Counts listed) const;

  const Context& context_;
  const Table& table_;
  double reach_;
  Listing listing_;
  bool shared_ = false;
  std::vector<simd::RowPairs> runs_;
  Storage storage_;
};

}  // namespace fewlabel::roughset
