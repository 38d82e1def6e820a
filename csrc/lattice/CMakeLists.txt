target_sources(sawtree PRIVATE
  automaton_builder.cpp
  ball.cpp
  bearings.cpp
  branching_matrix.cpp
  finite_memory.cpp
  integer_perron.cpp
  lattice.cpp
  ordered_automaton.cpp
  reduction.cpp
  sparse_perron.cpp
  walk_counts.cpp
)
