target_sources(sawtree PRIVATE
  merge_edges.cpp
  rows.cpp
)
