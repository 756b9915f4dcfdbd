#include <utility>

#include "bindings/bindings.hpp"
#include "learning/forward_selection.hpp"
#include "matrix/columns.hpp"
#include "matrix/passes.hpp"
#include "matrix/products.hpp"
#include "matrix/ranges.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;
using fewlabel::matrix::Rows;
namespace passes = fewlabel::matrix;

template <class T>
void check_indices(Rows<T> X) {
  for (Index row = 0; row < X.rows; ++row) {
    const Index begin = X.start(row), end = X.start(row + 1);
    if (begin == end) continue;
    require(X.indices[begin] >= 0 && X.indices[end - 1] < X.columns,
            "a sparse X names a column that it lacks");
    int falls = 0;
    for (Index at = begin + 1; at < end; ++at) falls |= X.indices[at] <= X.indices[at - 1];
    require(!falls, "the columns of a sparse X are not in order");
  }
}

template <class Values>
using ValueOf = typename std::decay_t<Values>::value_type;

// Calls work(rows, values) on a dense array or on SciPy's compressed sparse rows.
template <class T, class Work>
py::object with_rows_of(const py::object& X, const py::array& stored, const Work& work) {
  const auto values = stored.cast<Array<T>>();
  if (py::isinstance<py::array>(X)) {
    const auto view = matrix(values, "X");
    return work(Rows<T>{view.data, nullptr, nullptr, view.rows, view.columns}, values);
  }
  require(X.attr("format").cast<std::string>() == "csr", "a sparse X must be in the CSR format");
  const auto [rows, columns] = X.attr("shape").cast<std::pair<Index, Index>>();
  const auto indices = X.attr("indices").cast<Array<std::int32_t>>();
  const auto starts = X.attr("indptr").cast<Array<std::int64_t>>();
  const Index size = values.size();
  const Rows<T> view{vector(values, size, "data"), vector(indices, size, "indices"),
                     vector(starts, rows + 1, "indptr"), rows, columns};
  require(view.starts[0] == 0 && view.starts[rows] == size &&
              std::is_sorted(view.starts, view.starts + rows + 1),
          "the rows of a sparse X do not span its values in order");
  {
    const py::gil_scoped_release released;
    check_indices(view);
  }
  return work(view, values);
}

template <class Work>
py::object with_rows(const py::object& X, const Work& work) {
  const py::array stored = py::isinstance<py::array>(X) ? X : py::object(X.attr("data"));
  if (py::isinstance<py::array_t<float>>(stored)) return with_rows_of<float>(X, stored, work);
  return with_rows_of<double>(X, stored, work);
}

// Allocates an array of this shape, and has fill(context, data) write it without the GIL.
template <class T, class Fill>
py::object filled(std::vector<Index> shape, int threads, const Fill& fill) {
  Array<T> result(std::move(shape));
  T* out = result.mutable_data();
  without_gil(threads, [&](const Context& context) { fill(context, out); });
  return std::move(result);
}

// Has map(context, data) write over the values, which come back: they may be a converted copy.
template <class T, class Map>
py::object overwritten(Array<T> values, int threads, const Map& map) {
  T* out = values.mutable_data();
  without_gil(threads, [&](const Context& context) { map(context, out); });
  return std::move(values);
}

py::object row_sums(const py::object& X, const Array<double>& weights, int threads) {
  return with_rows(X, [&](auto rows, const auto&) {
    const double* by_column = vector(weights, rows.columns, "weights");
    return filled<double>({2, rows.rows}, threads, [&](const Context& context, double* out) {
      passes::row_sums(context, rows, by_column, out);
    });
  });
}

py::object column_moments(const py::object& X, int threads) {
  return with_rows(X, [&](auto rows, const auto&) {
    return filled<double>({5, rows.columns}, threads, [&](const Context& context, double* out) {
      passes::column_moments(context, rows, out);
    });
  });
}

py::object take_logs(const py::object& X, const Array<double>& factors, Index n_logged,
                     int threads) {
  return with_rows(X, [&](auto rows, const auto& values) {
    using T = ValueOf<decltype(values)>;
    const double* by_row = vector(factors, rows.rows, "factors");
    return filled<T>({values.shape(), values.shape() + values.ndim()}, threads,
                     [&](const Context& context, T* out) {
                       passes::take_logs(context, rows, by_row, n_logged, out);
                     });
  });
}

py::object undo_logs(const py::object& X, double log_of_base, Index n_logged, int threads) {
  return with_rows(X, [&](auto rows, const auto& values) {
    using T = ValueOf<decltype(values)>;
    return filled<T>({values.shape(), values.shape() + values.ndim()}, threads,
                     [&](const Context& context, T* out) {
                       passes::undo_logs(context, rows, log_of_base, n_logged, out);
                     });
  });
}

py::object standardise(const py::object& X, const Array<double>& offsets,
                       const Array<double>& widths, double limit, int threads) {
  require(limit > 0 && limit < 1e30, "limit must be positive, and fit a float");
  return with_rows(X, [&](auto rows, const auto& values) {
    const double* offset = vector(offsets, rows.columns, "offsets");
    const double* width = vector(widths, rows.columns, "widths");
    return overwritten(values, threads, [&](const Context& context, auto* out) {
      passes::standardise(context, rows, offset, width, limit, out);
    });
  });
}

py::object mid_ranks(const py::object& X, const Array<double>& sorted, int threads) {
  const auto reference = matrix(sorted, "sorted");
  return with_rows(X, [&](auto rows, const auto& values) {
    return overwritten(values, threads, [&](const Context& context, auto* out) {
      passes::mid_ranks(context, rows, reference, out);
    });
  });
}

py::object row_moments(const py::object& X, const Array<double>& profile, bool is_logged,
                       int threads) {
  return with_rows(X, [&](auto rows, const auto&) {
    const double* by_column = vector(profile, rows.columns, "profile");
    return filled<double>({5, rows.rows}, threads, [&](const Context& context, double* out) {
      passes::row_moments(context, rows, by_column, is_logged, out);
    });
  });
}

py::object group_extremes(const py::object& X, const Array<std::int64_t>& groups, Index n_groups,
                          int threads) {
  require(n_groups > 0, "there must be a group");
  return with_rows(X, [&](auto rows, const auto&) {
    const std::int64_t* by_row = vector(groups, rows.rows, "groups");
    const Index width = rows.columns;
    return filled<double>({2, n_groups, width}, threads, [&](const Context& context, double* out) {
      passes::group_extremes(context, rows, by_row, {out, n_groups, width},
                             {out + n_groups * width, n_groups, width});
    });
  });
}

py::object sort_columns(const Array<double>& X, int threads) {
  const auto table = matrix(X, "X");
  return filled<double>(
      {table.rows, table.columns}, threads,
      [&](const Context& context, double* out) { passes::sort_columns(context, table, out); });
}

py::object column_shapes(const Array<double>& X, int threads) {
  const auto table = matrix(X, "X");
  return filled<double>({4, table.columns}, threads, [&](const Context& context, double* out) {
    passes::column_shapes(context, table, out);
  });
}

py::object take_columns(const py::object& X, const Array<std::int64_t>& columns, bool widened,
                        int threads) {
  const Index count = columns.size();
  const std::int64_t* wanted = vector(columns, count, "columns");
  return with_rows(X, [&](auto rows, const auto& values) {
    const auto fill = [&](const Context& context, auto* out) {
      passes::take_columns(context, rows, wanted, count, out);
    };
    return widened ? filled<double>({rows.rows, count}, threads, fill)
                   : filled<ValueOf<decltype(values)>>({rows.rows, count}, threads, fill);
  });
}

template <class Out, class T>
py::object copied_cells(Rows<T> rows, const std::int32_t* places, int threads) {
  Array<std::int64_t> starts(rows.rows + 1);
  std::int64_t* by_row = starts.mutable_data();
  without_gil(threads,
              [&](const Context& context) { passes::count_cells(context, rows, places, by_row); });
  Array<std::int32_t> indices(by_row[rows.rows]);
  std::int32_t* columns = indices.mutable_data();
  const auto fill = [&](const Context& context, Out* out) {
    passes::copy_cells(context, rows, places, by_row, out, columns);
  };
  return py::make_tuple(filled<Out>({by_row[rows.rows]}, threads, fill), indices, starts);
}

py::object sparse_cells(const py::object& X, const Array<std::int32_t>& places, bool widened,
                        int threads) {
  return with_rows(X, [&](auto rows, const auto& values) {
    const std::int32_t* by_column = vector(places, rows.columns, "places");
    return widened ? copied_cells<double>(rows, by_column, threads)
                   : copied_cells<ValueOf<decltype(values)>>(rows, by_column, threads);
  });
}

// B is converted to the type of X.
py::object product(const py::object& X, const py::array& B, bool transposed, int threads) {
  return with_rows(X, [&](auto rows, const auto& values) {
    using T = ValueOf<decltype(values)>;
    const Array<T> converted = B.attr("astype")(values.dtype(), "order"_a = "C", "copy"_a = false);
    const auto right = matrix(converted, "B");
    const auto fill = [&](const Context& context, T* out) {
      transposed ? passes::transposed_product(context, rows, right, out)
                 : passes::product(context, rows, right, out);
    };
    return filled<T>({transposed ? rows.columns : rows.rows, right.columns}, threads, fill);
  });
}

Array<double> tame_ranges(const Array<double>& lows, const Array<double>& highs,
                          const Array<bool>& of_one_unit, double gap) {
  const auto least = matrix(lows, "lows"), greatest = matrix(highs, "highs");
  const bool* shares_unit = vector(of_one_unit, least.columns, "of_one_unit");
  Array<double> ranges({Index{passes::kRangeRows}, least.columns});
  passes::tame_ranges(least, greatest, shares_unit, gap, output(ranges));
  return ranges;
}

py::object select_forward(const py::object& X, const Array<std::int64_t>& batches,
                          const Array<double>& links, const Array<std::int64_t>& sources,
                          Index count, double penalty) {
  const py::array stored = py::isinstance<py::array>(X) ? X : py::object(X.attr("data"));
  return with_rows_of<double>(X, stored, [&](Rows<double> rows, const auto&) {
    const learning::ForwardProblem problem{
        vector(batches, rows.rows, "batches"), matrix(links, "links"),
        vector(sources, rows.columns, "sources"), count, penalty};
    return copy_of(without_gil(1, [&](const Context& context) {
      return learning::select_forward(context, rows, problem);
    }));
  });
}

}  // namespace

void register_matrix(py::module_& module) {
  module.def("row_sums", row_sums, "X"_a, "weights"_a, "threads"_a);
  module.def("column_moments", column_moments, "X"_a, "threads"_a);
  module.def("take_logs", take_logs, "X"_a, "factors"_a, "n_logged"_a, "threads"_a);
  module.def("undo_logs", undo_logs, "X"_a, "log_of_base"_a, "n_logged"_a, "threads"_a);
  module.def("standardise", standardise, "X"_a, "offsets"_a, "widths"_a, "limit"_a, "threads"_a);
  module.def("mid_ranks", mid_ranks, "X"_a, "sorted"_a, "threads"_a);
  module.def("row_moments", row_moments, "X"_a, "profile"_a, "is_logged"_a, "threads"_a);
  module.def("group_extremes", group_extremes, "X"_a, "groups"_a, "n_groups"_a, "threads"_a);
  module.def("sort_columns", sort_columns, "X"_a, "threads"_a);
  module.def("column_shapes", column_shapes, "X"_a, "threads"_a);
  module.def("take_columns", take_columns, "X"_a, "columns"_a, "widened"_a, "threads"_a);
  module.def("sparse_cells", sparse_cells, "X"_a, "places"_a, "widened"_a, "threads"_a);
  module.def("tame_ranges", tame_ranges, "lows"_a, "highs"_a, "of_one_unit"_a, "gap"_a);
  module.def("select_forward", select_forward, "X"_a, "batches"_a, "links"_a, "sources"_a,
             "count"_a, "penalty"_a);
  module.def("product", product, "X"_a, "B"_a, "transposed"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
