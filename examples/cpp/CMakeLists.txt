cmake_minimum_required(VERSION 3.26)
project(ring LANGUAGES CXX)

set(SAWTREE_CLONE "" CACHE PATH "A clone of sawtree to compile, instead of an installed one")
if(SAWTREE_CLONE)
  add_subdirectory(${SAWTREE_CLONE} sawtree)
else()
  find_package(sawtree 0.1 REQUIRED)
endif()

add_executable(ring ring.cpp)
target_link_libraries(ring PRIVATE sawtree::sawtree)
