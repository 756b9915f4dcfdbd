#include "matrix/products.hpp"

#include "common/parallel.hpp"

namespace fewlabel::matrix {
namespace {

constexpr Index kRoundValues = 1 << 22;
constexpr Index kTileRows = 256, kSliceColumns = 640;

// Cuts the columns of B into panels of about equal width.
struct Panels {
  Index widest() const { return step * simd::kMostPanelSteps; }
  Index count() const { return ceil_div(columns, widest()); }
  Index first(Index panel) const { return ceil_div(columns, step) * panel / count() * step; }
  Index width(Index panel) const { return first(panel + 1) - first(panel); }
  Index used(Index panel) const { return std::min(width(panel), columns - first(panel)); }

  Index columns, step;
};

}  // namespace

template <class T>
void product(const Context& context, Rows<T> X, MatrixView<const T> B, T* out) {
  require(X.is_sparse() && B.rows == X.columns, "B needs a row for each column of a sparse X");
  if (X.start(X.rows) < 2 * X.columns) {  // Copying B would cost more than it saves.
    std::fill_n(out, X.rows * B.columns, T{0});
    for (Index row = 0; row < X.rows; ++row) {
      X.each(row, [&](Index at, Index column) {
        T *sums = out + row * B.columns, x = X.values[at];
        for (Index k = 0; k < B.columns; ++k) sums[k] += x * B[column][k];
      });
    }
    return;
  }
  const Panels panels{B.columns, kernels_for<T>(context).panel_step};
  const Buffer<T> copy(B.rows * panels.widest());
  for (Index panel = 0; panel < panels.count(); ++panel) {
    const Index first = panels.first(panel), width = panels.width(panel), used = panels.used(panel);
    for (Index row = 0; row < B.rows; ++row) {
      std::fill_n(std::copy_n(B[row] + first, used, &copy[row * width]), width - used, T{0});
    }
    parallel_for(context, X.rows, kTileRows, [&](Index top, Index bottom) {
      std::vector<T> sums((bottom - top) * width);
      X.each_slice(top, bottom, kSliceColumns, [&](Index row, Index begin, Index end) {
        kernels_for<T>(context).gather_rows(X.values + begin, X.indices + begin, end - begin,
                                            copy.data(), width, &sums[(row - top) * width]);
      });
      for (Index row = top; row < bottom; ++row) {
        std::copy_n(&sums[(row - top) * width], used, out + row * B.columns + first);
      }
    });
  }
}

template <class T>
void transposed_product(const Context& context, Rows<T> X, MatrixView<const T> B, T* out) {
  require(X.is_sparse() && B.rows == X.rows, "B needs a row for each row of a sparse X");
  const Panels panels{B.columns, kernels_for<T>(context).panel_step};
  if (B.columns == 0) return;
  const Index size = X.columns * panels.first(panels.count());
  const Buffer<T> sums(size);
  std::fill_n(sums.data(), size, T{0});
  const Index step = ceil_div(kRoundValues, X.values_in_a_row());
  for (Index top = 0; top < X.rows; top += step) {  // In rounds, so that Ctrl-C is seen.
    parallel_each(context, panels.count(), 4 * X.start(X.rows), [&](Index panel) {
      const Index first = panels.first(panel), width = panels.width(panel);
      std::vector<T> factors(kTileRows * width);
      for (Index tile = top; tile < std::min(X.rows, top + step); tile += kTileRows) {
        const Index bottom = std::min({X.rows, top + step, tile + kTileRows});
        for (Index row = tile; row < bottom; ++row) {
          std::copy_n(B[row] + first, panels.used(panel), &factors[(row - tile) * width]);
        }
        X.each_slice(tile, bottom, kSliceColumns, [&](Index row, Index begin, Index end) {
          kernels_for<T>(context).scatter_rows(X.values + begin, X.indices + begin, end - begin,
                                               &factors[(row - tile) * width], width,
                                               sums.data() + first * X.columns);
        });
      }
    });
  }
  for (Index panel = 0; panel < panels.count(); ++panel) {
    const Index first = panels.first(panel), width = panels.width(panel);
    for (Index column = 0; column < X.columns; ++column) {
      std::copy_n(&sums[first * X.columns + column * width], panels.used(panel),
                  out + column * B.columns + first);
    }
  }
}

#define FEWLABEL_PRODUCTS(T)                                               \
  template void product(const Context&, Rows<T>, MatrixView<const T>, T*); \
  template void transposed_product(const Context&, Rows<T>, MatrixView<const T>, T*);

FEWLABEL_PRODUCTS(float)
FEWLABEL_PRODUCTS(double)

}  // namespace fewlabel::matrix
