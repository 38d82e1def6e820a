cmake_minimum_required(VERSION 3.26)
project(sawtree VERSION 0.1.0 LANGUAGES CXX)

option(SAWTREE_TESTS "Build the C++ tests" OFF)
option(SAWTREE_BENCH "Build the C++ benchmark programs" OFF)
option(SAWTREE_STRICT "Treat warnings as errors" OFF)
set(SAWTREE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Options set here reach our own targets, and never those of a project that includes this one.
# Fusing a * b + c would change results from one processor to the next, and break rounding.hpp.
add_compile_options(-ffp-contract=off)
if(SAWTREE_STRICT)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror)
endif()
if(SAWTREE_SANITIZE)
  add_compile_options(-fsanitize=${SAWTREE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SAWTREE_SANITIZE})
endif()

add_subdirectory(csrc)
if(SAWTREE_TESTS)
  enable_testing()
  add_subdirectory(csrc/tests)
endif()
if(SAWTREE_BENCH)
  add_subdirectory(bench)
endif()
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(python)
endif()
