#include "common/matrix.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fewlabel {

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = 4096, kLeast = std::size_t{1} << 22;
  if (bytes < kLeast) return;
  const std::size_t skipped = kPage - reinterpret_cast<std::uintptr_t>(data) % kPage;
  madvise(static_cast<char*>(data) + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

}  // namespace fewlabel
