find_package(Threads REQUIRED)

add_library(sawtree STATIC)
foreach(part IN ITEMS counting energy graph input lattice support sweep)
  add_subdirectory(${part})
endforeach()
add_library(sawtree::sawtree ALIAS sawtree)
target_include_directories(sawtree PUBLIC include PRIVATE .)
target_compile_features(sawtree PUBLIC cxx_std_20)
target_link_libraries(sawtree PUBLIC Threads::Threads)
set_target_properties(sawtree PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
)

# Fusing a * b + c would change results from one processor to the next, and break rounding.hpp.
target_compile_options(sawtree PUBLIC -ffp-contract=off PRIVATE -fno-math-errno)
