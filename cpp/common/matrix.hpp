// Non-owning views and the plain storage behind them.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <stdexcept>

namespace fewlabel {

using Index = std::ptrdiff_t;

constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }

inline void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

// A row-major matrix without gaps between rows.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;

  T* operator[](Index row) const { return data + row * columns; }
};

// As NumPy does for large arrays: it spares page faults, and speeds up scattered reads.
void prefer_huge_pages(void* data, std::size_t bytes);

// Cache-line aligned and uninitialised: zeroing would cost a serial pass over large tables.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size)
      : data_(static_cast<T*>(::operator new(static_cast<std::size_t>(size) * sizeof(T), kAlign))) {
    prefer_huge_pages(data(), static_cast<std::size_t>(size) * sizeof(T));
  }

  T* data() const { return data_.get(); }
  T& operator[](Index at) const { return data_.get()[at]; }

 private:
  static constexpr std::align_val_t kAlign{64};
  struct Release {
    void operator()(T* data) const { ::operator delete(data, kAlign); }
  };
  std::unique_ptr<T, Release> data_;
};

}  // namespace fewlabel
