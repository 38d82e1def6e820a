target_sources(sawtree PRIVATE
  cpu.cpp
  interval.cpp
  job.cpp
  workspace.cpp
)
