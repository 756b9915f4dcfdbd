cmake_minimum_required(VERSION 3.20)
project(fewlabel LANGUAGES CXX)

option(FEWLABEL_PYTHON "Build the Python module, as pip always does" OFF)
option(FEWLABEL_OPENMP "Use OpenMP where the compiler has it" ON)
option(FEWLABEL_WERROR "Treat warnings as errors" OFF)
option(FEWLABEL_SANITIZE "Stop on memory errors and undefined behaviour" OFF)
option(FEWLABEL_TESTS "Build the C++ tests" OFF)
option(FEWLABEL_BENCHMARKS "Build the microbenchmarks, which need Google Benchmark" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Without contraction a sum rounds alike on every instruction set.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno)
if(FEWLABEL_WERROR)
  add_compile_options(-Werror)
endif()
if(FEWLABEL_SANITIZE)
  # GCC leaves casts out of "undefined". The library's assertions see into a vector's spare room.
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

add_subdirectory(cpp)
if(FEWLABEL_X86)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=x86-64-v3 FEWLABEL_HAS_X86_LEVELS)
  if(NOT FEWLABEL_HAS_X86_LEVELS)
    message(FATAL_ERROR
      "fewlabel needs GCC 11 or Clang 12, or later, for -march=x86-64-v3. This is "
      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Name a newer compiler, as in: "
      "CXX=g++-11 pip install .")
  endif()
endif()
if(FEWLABEL_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(FEWLABEL_BENCHMARKS)
  add_subdirectory(bench/cpp)
endif()
