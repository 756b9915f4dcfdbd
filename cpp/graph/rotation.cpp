#include "graph/rotation.hpp"

#include <algorithm>
#include <cmath>

#include "common/parallel.hpp"

namespace fewlabel::graph {
namespace {

using simd::kReflected;

constexpr int kSteps = 3;
// Without such a gain, rotating would only blur any structure that follows the columns.
constexpr double kMostSpreadLeft = 0.95;

void centre(MatrixView<double> rows) {
  std::vector<double> sums(rows.columns);
  for (Index row = 0; row < rows.rows; ++row) {
    for (Index a = 0; a < rows.columns; ++a) sums[a] += rows[row][a];
  }
  for (double& sum : sums) sum /= static_cast<double>(rows.rows);
  for (Index row = 0; row < rows.rows; ++row) {
    for (Index a = 0; a < rows.columns; ++a) rows[row][a] -= sums[a];
  }
}

// The sum of the columns' lengths, which is least on the principal axes.
double spread(const double* values, Index rows, Index columns) {
  std::vector<double> squares(columns);
  for (Index row = 0; row < rows; ++row, values += columns) {
    for (Index a = 0; a < columns; ++a) squares[a] += values[a] * values[a];
  }
  double total = 0;
  for (const double sum : squares) total += std::sqrt(sum);
  return total;
}

}  // namespace

Rotation::Rotation(const Context& context, MatrixView<double> sample) {
  centre(sample);
  const Index width = sample.columns, count = std::min({width, sample.rows, kMostDirections});
  std::vector<double> directions(sample.data, sample.data + count * width), places;
  for (int step = 0;; ++step) {
    align_with(context, {directions.data(), count, width});
    places = rotated(context, sample);
    if (step == kSteps) break;
    parallel_each(context, count, sample.rows * (8 + width / 4), [&](Index j) {
      double* direction = directions.data() + j * width;
      std::fill_n(direction, width, 0.0);
      for (Index row = 0; row < sample.rows; ++row) {
        context.kernels->exact->add_multiple(direction, places[row * width + j], sample[row],
                                             width);
      }
    });
  }
  const double before = spread(sample.data, sample.rows, width);
  if (!(spread(places.data(), sample.rows, width) < kMostSpreadLeft * before)) mirrors_.clear();
}

// A Householder QR decomposition, which uses up `directions`.
void Rotation::align_with(const Context& context, MatrixView<double> directions) {
  const simd::ExactKernels& kernels = *context.kernels->exact;
  mirrors_.assign(directions.rows * directions.columns, 0);
  for (Index j = 0; j < directions.rows; ++j) {
    const Index size = directions.columns - j;
    double* direction = directions[j] + j;
    const double length = std::sqrt(kernels.dot(direction, direction, size));
    if (length < 1e-100) continue;  // Its square would be too coarse to scale the mirror by.
    direction[0] += std::copysign(length, direction[0]);
    double* mirror = &mirrors_[j * directions.columns + j];
    kernels.add_multiple(mirror, 1 / std::sqrt(length * std::abs(direction[0])), direction, size);
    for (Index later = j + 1; later < directions.rows; ++later) {
      double* other = directions[later] + j;
      kernels.add_multiple(other, -kernels.dot(mirror, other, size), mirror, size);
    }
  }
}

std::vector<double> Rotation::rotated(const Context& context, MatrixView<double> rows) const {
  std::vector<double> copy(rows.data, rows.data + rows.rows * rows.columns);
  parallel_for(context, rows.rows, 4 * kReflected, [&](Index begin, Index end) {
    apply(context, {copy.data() + begin * rows.columns, end - begin, rows.columns});
  });
  return copy;
}

void Rotation::apply(const Context& context, MatrixView<double> rows) const {
  if (is_identity()) return;
  const Index width = rows.columns, count = static_cast<Index>(mirrors_.size()) / width;
  const Buffer<double> panel(width * kReflected);
  for (Index first = 0; first < rows.rows; first += kReflected) {
    for (int lane = 0; lane < kReflected; ++lane) {
      const double* row = rows[std::min(first + lane, rows.rows - 1)];
      for (Index a = 0; a < width; ++a) panel[a * kReflected + lane] = row[a];
    }
    context.kernels->neighbors->reflect(mirrors_.data(), count, width, panel.data());
    for (Index row = first; row < std::min(first + kReflected, rows.rows); ++row) {
      for (Index a = 0; a < width; ++a) rows[row][a] = panel[a * kReflected + row - first];
    }
  }
}

}  // namespace fewlabel::graph
