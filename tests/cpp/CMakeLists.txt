add_executable(core_tests
  main.cpp
  algebra_kernels_test.cpp
  exact_kernels_test.cpp
  graph_test.cpp
  information_test.cpp
  learning_test.cpp
  matrix_test.cpp
  neighbor_kernels_test.cpp
  parallel_test.cpp
  roughset_kernels_test.cpp
  roughset_test.cpp
  subspace_test.cpp)
target_link_libraries(core_tests PRIVATE fewlabel_core)
add_test(NAME core COMMAND core_tests)

if(FEWLABEL_X86)
  foreach(isa avx2 avx512)
    add_test(NAME ${isa}_has_no_shared_functions
      COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:kernels_${isa}>"
              -P ${CMAKE_CURRENT_SOURCE_DIR}/no_weak_functions.cmake)
  endforeach()
endif()
