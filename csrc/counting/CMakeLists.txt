target_sources(sawtree PRIVATE
  exact.cpp
  live_model.cpp
  model.cpp
  narrow_rest.cpp
  planner.cpp
  race.cpp
  refinement.cpp
  sampler.cpp
  stepwise_sampler.cpp
  submodel.cpp
  sweep_contender.cpp
  tree_contender.cpp
  window_contender.cpp
  windows.cpp
)
