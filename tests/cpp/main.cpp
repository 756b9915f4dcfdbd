// Usage: core_tests [INSTRUCTION_SET...]. With names, the processor must run exactly those sets,
// which shows that an emulator is the processor that it was asked to be.
#include <cstdio>

#include "harness.hpp"

int main(int argc, char** argv) {
  using namespace fewlabel;
  std::vector<std::string> sets;
  int passed = 0, failed = 0;
  for (auto name = simd::supported_instruction_sets(); *name; ++name) {
    sets.push_back(*name);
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
  if (argc > 1 && sets != std::vector<std::string>(argv + 1, argv + argc)) {
    std::printf("The instruction sets are not those that were named.\n");
    ++failed;
  }
  for (const std::string& name : sets) std::printf("%s ", name.c_str());
  std::printf("- %d passed, %d failed\n", passed, failed);
  return failed > 0 || passed == 0;
}
