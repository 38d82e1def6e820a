target_sources(sawtree PRIVATE
  boxes.cpp
  formulas.cpp
  free_energy.cpp
  half_lattice.cpp
  moment_bounds.cpp
  moments.cpp
  transfer_matrix.cpp
  tubes.cpp
)
