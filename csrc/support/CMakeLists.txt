target_sources(sawtree PRIVATE
  cpu.cpp
  interval.cpp
  job.cpp
  large_vector.cpp
  workspace.cpp
)
