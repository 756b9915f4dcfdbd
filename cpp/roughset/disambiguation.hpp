// P-LLE: give the most frequent class held by an unresolved row to all its unresolved holders,
// count again, and repeat. Blank rows, which hold every class, are resolved but never counted.
//
// Layout: candidates are a rows-by-classes matrix of flags. Cost: O(rows x classes) for one run.
#pragma once

#include <cstdint>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::roughset {

// One run over all rows. Equally frequent classes go lowest first.
void disambiguate_globally(const Context& context, MatrixView<const bool> candidates,
                           std::int64_t* labels);

// One run for each of `rows`, with its own row of `neighbors`. Its row of `winners` gets the class
// that it was given, and any other of its candidates that was just as frequent at that moment.
void disambiguate_locally(const Context& context, MatrixView<const bool> candidates,
                          const std::int64_t* rows, MatrixView<const std::int64_t> neighbors,
                          MatrixView<bool> winners);

}  // namespace fewlabel::roughset
