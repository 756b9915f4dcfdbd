// The one parallel loop of the core.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel {

// How many items make a task worth a hand-over, if one item takes about `cost` nanoseconds.
inline Index grain_for(Index cost) { return std::max<Index>(1, 20'000 / std::max<Index>(1, cost)); }

// Calls body(begin, end) on consecutive pieces of [0, count), each `grain` long. The pieces do not
// depend on the thread count. A piece should take well under a second, since interrupts are seen
// between pieces. The first exception stops the loop and is thrown again outside of OpenMP.
template <class Body>
void parallel_for(const Context& context, Index count, Index grain, const Body& body) {
#ifdef _OPENMP
  if (context.threads > 1 && count > grain) {
    std::atomic<Index> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
#pragma omp parallel num_threads(context.threads)
    {
      try {
        for (Index begin; !failed && (begin = next.fetch_add(grain)) < count;) {
          if (omp_get_thread_num() == 0) context.check_interrupt();
          body(begin, std::min(count, begin + grain));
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
