target_sources(sawtree PRIVATE
  elimination_order.cpp
  graph.cpp
  walk_counts.cpp
)
