find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)

# One extension module for each .pyx file in sawtree/_core.
file(GLOB sources CONFIGURE_DEPENDS sawtree/_core/*.pyx)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_custom_command(
    OUTPUT ${name}.cpp
    COMMAND Python::Interpreter -m cython --cplus -3 -M ${source} -o ${name}.cpp
            -I ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${source}
    DEPFILE ${name}.cpp.dep
    VERBATIM
  )
  python_add_library(${name} MODULE USE_SABI 3.11 WITH_SOABI ${name}.cpp)
  target_include_directories(${name} PRIVATE include sawtree/_core)
  target_link_libraries(${name} PRIVATE sawtree::sawtree)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  install(TARGETS ${name} DESTINATION _core)
endforeach()

install(DIRECTORY include/ DESTINATION include)
