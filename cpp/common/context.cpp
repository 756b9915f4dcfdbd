#include "common/context.hpp"

#include <atomic>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>
#endif

namespace fewlabel {

void prepare_to_throw() {
  static std::atomic<int> sink;  // The compiler would drop a call whose result goes nowhere.
  if (const int count = std::uncaught_exceptions()) sink = count;
}

#ifdef _OPENMP

namespace {

// OpenMP keeps the last team of each calling thread alive.
thread_local int team_size = 1;

// Starts up to `count` threads at once, ends them again, and returns how many started.
int try_threads(int count) {
  std::vector<pthread_t> threads(count);
  // Besides its stack, a thread needs a little memory that it cannot do without.
  const std::size_t spare = (std::size_t{1} << 20) + count * (std::size_t{1} << 16);
  void* held = mmap(nullptr, spare, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (held == MAP_FAILED) return 0;
  const auto wait = [](void* gate) -> void* {
    const std::lock_guard passed(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  std::mutex gate;
  int started = 0;
  gate.lock();
  while (started < count && pthread_create(&threads[started], nullptr, wait, &gate) == 0) ++started;
  gate.unlock();
  for (int at = 0; at < started; ++at) pthread_join(threads[at], nullptr);
  munmap(held, spare);
  return started;
}

}  // namespace

void end_team() {
  omp_pause_resource_all(omp_pause_soft);
  team_size = 1;
}

int openmp_thread_limit() { return omp_get_max_threads(); }
int openmp_processors() { return omp_get_num_procs(); }

int startable_threads(int wanted) {
  team_size = wanted > team_size ? team_size + try_threads(wanted - team_size) : wanted;
  return team_size;
}

void survive_forks() {
#ifdef KMP_VERSION_MAJOR
  // LLVM's OpenMP has its own cure, unless this is off when it starts. scikit-learn turns it off.
  if (const char* found = std::getenv("KMP_INIT_AT_FORK")) {
    const std::string before = found;
    unsetenv("KMP_INIT_AT_FORK");
    [[maybe_unused]] const volatile int started = omp_get_max_threads();
    setenv("KMP_INIT_AT_FORK", before.c_str(), 1);
  }
#endif
  // GNU OpenMP would wait in the child for pool threads that the fork did not copy.
  pthread_atfork(end_team, nullptr, nullptr);
}

#else

int openmp_thread_limit() { return 1; }
int openmp_processors() { return 1; }
int startable_threads(int) { return 1; }
void end_team() {}
void survive_forks() {}

#endif

}  // namespace fewlabel
