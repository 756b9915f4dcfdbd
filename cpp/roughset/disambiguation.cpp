#include "roughset/disambiguation.hpp"

#include <algorithm>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel::roughset {
namespace {

// The class frequencies of a group of rows while they are being resolved.
class Tally {
 public:
  explicit Tally(MatrixView<const bool> candidates)
      : candidates_(candidates), holders_(candidates.columns), waiting_(candidates.columns) {}

  void add(Index row) {
    const Index held = std::count(candidates_[row], candidates_[row] + classes(), true);
    require(held > 0, "a row has no candidate class");
    const bool votes = held < classes();
    if (held > 1 || !votes) unresolved_.push_back({row, votes});
    for (Index k = 0; k < classes(); ++k) {
      holders_[k] += votes && candidates_[row][k];
      waiting_[k] += (held > 1 || !votes) && candidates_[row][k];
    }
  }

  bool done() const { return unresolved_.empty(); }
  Index holders(Index k) const { return holders_[k]; }

  Index most_frequent() const {
    Index best = -1;
    for (Index k = 0; k < classes(); ++k) {
      if (waiting_[k] > 0 && (best < 0 || holders_[k] > holders_[best])) best = k;
    }
    return best;
  }

  template <class Resolved>
  void give(Index label, const Resolved& resolved) {
    const auto takes_label = [&](const Member& member) {
      const bool* held = candidates_[member.row];
      if (!held[label]) return false;
      for (Index k = 0; k < classes(); ++k) {
        waiting_[k] -= held[k];
        holders_[k] -= member.votes && held[k] && k != label;
      }
      resolved(member.row);
      return true;
    };
    unresolved_.erase(std::remove_if(unresolved_.begin(), unresolved_.end(), takes_label),
                      unresolved_.end());
  }

 private:
  struct Member {
    Index row;
    bool votes;
  };

  Index classes() const { return candidates_.columns; }

  MatrixView<const bool> candidates_;
  std::vector<Index> holders_;
  std::vector<Index> waiting_;
  std::vector<Member> unresolved_;
};

}  // namespace

void disambiguate_globally(const Context& context, MatrixView<const bool> candidates,
                           std::int64_t* labels) {
  Tally tally(candidates);
  for (Index row = 0; row < candidates.rows; ++row) {
    tally.add(row);
    labels[row] =
        std::find(candidates[row], candidates[row] + candidates.columns, true) - candidates[row];
  }
  while (!tally.done()) {
    context.check_interrupt();
    const Index label = tally.most_frequent();
    tally.give(label, [&](Index row) { labels[row] = label; });
  }
}

void disambiguate_locally(const Context& context, MatrixView<const bool> candidates,
                          const std::int64_t* rows, MatrixView<const std::int64_t> neighbors,
                          MatrixView<bool> winners) {
  const auto checked = [&](std::int64_t row) {
    require(0 <= row && row < candidates.rows, "a row number is out of range");
    return row;
  };
  const Index cost = 200 + 4 * neighbors.columns * candidates.columns;
  parallel_each(context, neighbors.rows, cost, [&](Index at) {
    const bool* own = candidates[checked(rows[at])];
    Tally tally(candidates);
    tally.add(rows[at]);
    for (Index j = 0; j < neighbors.columns; ++j) tally.add(checked(neighbors[at][j]));
    std::copy_n(own, candidates.columns, winners[at]);
    while (!tally.done()) {
      const Index label = tally.most_frequent();
      if (own[label]) {
        for (Index k = 0; k < candidates.columns; ++k) {
          winners[at][k] = own[k] && tally.holders(k) == tally.holders(label);
        }
        return;
      }
      tally.give(label, [](Index) {});
    }
  });
}

}  // namespace fewlabel::roughset
