target_sources(sawtree PRIVATE
  live_model.cpp
  model.cpp
  planner.cpp
  refinement.cpp
)
