find_package(Threads REQUIRED)

add_library(sawtree STATIC
  lattice/automaton_builder.cpp
  lattice/ball.cpp
  lattice/bearings.cpp
  lattice/branching_matrix.cpp
  lattice/finite_memory.cpp
  lattice/integer_perron.cpp
  lattice/lattice.cpp
  lattice/ordered_automaton.cpp
  lattice/reduction.cpp
  lattice/sparse_perron.cpp
  lattice/walk_counts.cpp
  support/cpu.cpp
  support/job.cpp
  support/workspace.cpp
)
add_library(sawtree::sawtree ALIAS sawtree)
target_include_directories(sawtree PUBLIC include PRIVATE .)
target_compile_features(sawtree PUBLIC cxx_std_20)
target_link_libraries(sawtree PUBLIC Threads::Threads)
set_target_properties(sawtree PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
)

# Fusing a * b + c would change results from one processor to the next, and break rounding.hpp.
target_compile_options(sawtree PUBLIC -ffp-contract=off PRIVATE -fno-math-errno)
