#include "common/parallel.hpp"

#include "harness.hpp"

namespace fewlabel {
namespace {

TEST(every_item_is_visited_once) {
  for (const Index count : {0, 1, 7, 1000}) {
    std::vector<int> visits(count);
    parallel_for(context, count, 3, [&](Index begin, Index end) {
      for (Index item = begin; item < end; ++item) ++visits[item];
    });
    CHECK(visits == std::vector<int>(count, 1));
  }
}

TEST(an_exception_leaves_the_loop) {
  bool caught = false;
  try {
    parallel_for(context, 100, 1, [](Index begin, Index) {
      if (begin % 40 == 39) throw std::bad_alloc();
    });
  } catch (const std::bad_alloc&) {
    caught = true;
  }
  CHECK(caught);
}

}  // namespace
}  // namespace fewlabel
