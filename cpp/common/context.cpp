#include "common/context.hpp"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace fewlabel {

#ifdef _OPENMP

int openmp_thread_limit() { return omp_get_max_threads(); }
int openmp_processors() { return omp_get_num_procs(); }

void survive_forks() {
  // GNU OpenMP would wait in the child for pool threads that the fork did not copy.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

#else

int openmp_thread_limit() { return 1; }
int openmp_processors() { return 1; }
void survive_forks() {}

#endif

}  // namespace fewlabel
