add_library(fewlabel_core STATIC
  common/context.cpp
  common/copies.cpp
  common/matrix.cpp
  graph/cluster_tree.cpp
  graph/coding.cpp
  graph/covering.cpp
  graph/matching.cpp
  graph/multigrid.cpp
  graph/neighbors.cpp
  graph/propagation.cpp
  graph/rotation.cpp
  graph/screened_points.cpp
  graph/sparse_graph.cpp
  graph/ward.cpp
  information/binning.cpp
  information/information.cpp
  information/subset_search.cpp
  learning/chances.cpp
  learning/forest.cpp
  learning/forward_selection.cpp
  learning/likelihood.cpp
  learning/logistic.cpp
  learning/mixture.cpp
  learning/stack_weights.cpp
  learning/tiled_rows.cpp
  matrix/columns.cpp
  matrix/passes.cpp
  matrix/products.cpp
  matrix/ranges.cpp
  roughset/ball_count.cpp
  roughset/disambiguation.cpp
  roughset/measure.cpp
  roughset/pair_list.cpp
  roughset/reduct.cpp
  roughset/stored_search.cpp
  roughset/table.cpp
  simd/dispatch.cpp
  subspace/pearson.cpp
  subspace/safe_labels.cpp
  text/numbers.cpp)
target_include_directories(fewlabel_core PUBLIC .)
# Nothing reads the processor's floating-point flags, and loops with conditions then vectorise.
target_compile_options(fewlabel_core PRIVATE -fno-trapping-math)

if(FEWLABEL_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(fewlabel_core PUBLIC OpenMP::OpenMP_CXX)
  endif()
endif()

# Compiles the kernel sources once more, with the flags that follow the instruction set's name.
function(add_kernels isa)
  add_library(kernels_${isa} OBJECT
    simd/algebra_kernels.cpp
    simd/exact_kernels.cpp
    simd/neighbor_kernels.cpp
    simd/roughset_kernels.cpp
    simd/table_kernels.cpp)
  target_include_directories(kernels_${isa} PRIVATE .)
  target_compile_definitions(kernels_${isa} PRIVATE FEWLABEL_ISA=${isa})
  target_compile_options(kernels_${isa} PRIVATE -fno-trapping-math -fopenmp-simd ${ARGN})
  target_sources(fewlabel_core PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
endfunction()
set_source_files_properties(simd/neighbor_kernels.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Has GCC interleave the independent chains of exp and log, as Clang does unasked.
  set_source_files_properties(simd/algebra_kernels.cpp simd/table_kernels.cpp
    PROPERTIES COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
endif()

add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" FEWLABEL_X86)
if(FEWLABEL_X86)
  target_compile_definitions(fewlabel_core PRIVATE FEWLABEL_X86)
  add_kernels(avx2 -march=x86-64-v3)
  add_kernels(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

if(SKBUILD OR FEWLABEL_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  # NO_EXTRAS turns off link-time optimisation, which could mix the instruction sets.
  pybind11_add_module(_core NO_EXTRAS
    bindings/graph.cpp
    bindings/information.cpp
    bindings/learning.cpp
    bindings/matrix.cpp
    bindings/module.cpp
    bindings/roughset.cpp
    bindings/runtime.cpp
    bindings/subspace.cpp
    bindings/text.cpp)
  target_link_libraries(_core PRIVATE fewlabel_core)
  install(TARGETS _core DESTINATION fewlabel)
endif()
