find_package(benchmark REQUIRED)
add_executable(microbenchmarks
  graph_bench.cpp
  learning_bench.cpp
  matrix_bench.cpp
  peak_bench.cpp
  peak_loops.cpp
  roughset_bench.cpp
  subspace_bench.cpp
  text_bench.cpp)
target_link_libraries(microbenchmarks PRIVATE fewlabel_core benchmark::benchmark_main)
set_source_files_properties(peak_loops.cpp
  PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
