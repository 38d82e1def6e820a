target_sources(sawtree PRIVATE
  model.cpp
  planner.cpp
  refinement.cpp
)
