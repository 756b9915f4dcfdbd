#include <pybind11/stl.h>

#include "bindings/bindings.hpp"
#include "text/numbers.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;

Array<double> parse_numbers(const std::vector<std::string_view>& rows,
                            const Array<std::int64_t>& columns, char joint, char mark,
                            bool is_stated, std::vector<std::string_view> gaps, int threads) {
  const std::int64_t* picked = vector(columns, columns.size(), "columns");
  Array<double> numbers({static_cast<Index>(rows.size()), columns.size()});
  const auto out = output(numbers);
  without_gil(threads, [&](const Context& context) {
    text::parse_numbers(context, rows, picked, {joint, mark, is_stated, std::move(gaps)}, out);
  });
  return numbers;
}

}  // namespace

void register_text(py::module_& module) {
  module.def("parse_numbers", parse_numbers, "rows"_a, "columns"_a, "joint"_a, "mark"_a,
             "is_stated"_a, "gaps"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
