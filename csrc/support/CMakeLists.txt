target_sources(sawtree PRIVATE
  cpu.cpp
  job.cpp
  workspace.cpp
)
