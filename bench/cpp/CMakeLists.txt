find_package(benchmark REQUIRED)
add_executable(microbenchmarks graph_bench.cpp roughset_bench.cpp scoring_bench.cpp)
target_link_libraries(microbenchmarks PRIVATE fewlabel_core benchmark::benchmark_main)
