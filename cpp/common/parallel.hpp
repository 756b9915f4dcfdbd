// The one parallel loop of the core.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel {

// How many items make a task worth a hand-over, if one item takes about `cost` nanoseconds.
inline Index grain_for(Index cost) { return std::max<Index>(1, 20'000 / std::max<Index>(1, cost)); }

// Hands out numbered pieces. Two threads share a stretch and work towards each other, then help
// with the other stretches. So the load evens out, yet in loop after loop a thread meets much the
// same data: moving it between caches can cost more than a second core gains.
class PieceQueue {
 public:
  PieceQueue(Index pieces, int threads) : pieces_(pieces), stretches_((threads + 1) / 2) {}

  // The next piece for `thread`, or -1. `emptied` starts at 0 and belongs to that thread.
  Index take(int thread, Index& emptied) {
    const auto count = static_cast<Index>(stretches_.size());
    for (; emptied < count; ++emptied) {
      const Index at = (thread / 2 + emptied) % count;
      const Index begin = pieces_ * at / count, end = pieces_ * (at + 1) / count;
      Stretch& stretch = stretches_[at];
      if (stretch.taken++ >= end - begin) continue;
      return thread % 2 ? end - 1 - stretch.from_back++ : begin + stretch.from_front++;
    }
    return -1;
  }

 private:
  struct alignas(64) Stretch {
    std::atomic<Index> taken{0}, from_front{0}, from_back{0};
  };

  Index pieces_;
  std::vector<Stretch> stretches_;
};

// Calls body(begin, end) on consecutive pieces of [0, count), each `grain` long. The pieces do not
// depend on the thread count. A piece should take well under a second, since interrupts are seen
// between pieces. The first exception stops the loop and is thrown again outside of OpenMP.
template <class Body>
void parallel_for(const Context& context, Index count, Index grain, const Body& body) {
#ifdef _OPENMP
  if (context.threads > 1 && count > grain && !omp_in_parallel()) {
    const int threads = startable_threads(context.threads);
    PieceQueue queue(ceil_div(count, grain), threads);
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
    {
      prepare_to_throw();
      try {
        const int thread = omp_get_thread_num();
        for (Index emptied = 0, piece; !failed && (piece = queue.take(thread, emptied)) >= 0;) {
          if (thread == 0) context.check_interrupt();
          body(piece * grain, std::min(count, (piece + 1) * grain));
        }
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  for (Index begin = 0; begin < count; begin += grain) {
    context.check_interrupt();
    body(begin, std::min(count, begin + grain));
  }
}

// Calls body(item) on every item of [0, count), where one takes about `cost` nanoseconds.
template <class Body>
void parallel_each(const Context& context, Index count, Index cost, const Body& body) {
  parallel_for(context, count, grain_for(cost), [&](Index begin, Index end) {
    for (Index item = begin; item < end; ++item) body(item);
  });
}

}  // namespace fewlabel
