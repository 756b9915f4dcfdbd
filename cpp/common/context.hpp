// What every long computation needs from its caller.
#pragma once

#include <functional>

#include "simd/kernels.hpp"

namespace fewlabel {

struct Context {
  int threads = 1;
  const simd::Kernels* kernels = &simd::select_kernels("");
  // Called often, and only on the calling thread. It throws to abandon the computation.
  std::function<void()> check_interrupt = [] {};
};

// OpenMP's current limit, which follows OMP_NUM_THREADS and threadpoolctl. 1 without OpenMP.
int openmp_thread_limit();

// The processors that this thread may run on. 1 without OpenMP.
int openmp_processors();

// How many of `wanted` threads, the caller included, the next parallel region can have. OpenMP ends
// the process if it cannot start one, for want of memory or under a limit on processes.
int startable_threads(int wanted);

// A thread's record of exceptions is allocated on first use, and a failure to do so ends the
// process. So it must not be left until std::bad_alloc is thrown.
void prepare_to_throw();

// Ends the calling thread's idle OpenMP threads, which would spin beside any others.
void end_team();

// Makes a forked child able to use OpenMP after its parent has. Call it once.
void survive_forks();

}  // namespace fewlabel
