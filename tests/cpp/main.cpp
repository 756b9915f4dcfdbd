#include <cstdio>

#include "harness.hpp"

int main() {
  using namespace fewlabel;
  int passed = 0, failed = 0;
  for (auto name = simd::supported_instruction_sets(); *name; ++name) {
    for (const int threads : {1, 3}) {
      for (const test::Case& entry : test::cases) {
        try {
          entry.body({threads, &simd::select_kernels(*name)});
          ++passed;
        } catch (const std::exception& error) {
          std::printf("%s (%s, %d threads): %s\n", entry.name, *name, threads, error.what());
          ++failed;
        }
      }
    }
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed > 0 || passed == 0;
}
