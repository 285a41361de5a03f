# One static library for each layer, and the checks that keep the layers apart.

set(layer_list ${PROJECT_SOURCE_DIR}/src/layers.txt)
file(STRINGS ${layer_list} layer_lines REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layer_list})

# layers_below_<layer> has those that it may use.
set(layers)
foreach(line ${layer_lines})
  set(below ${layers})
  string(REPLACE " " ";" peers "${line}")
  foreach(layer ${peers})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cc)
    list(FILTER sources EXCLUDE REGEX "_(test|fuzz)\\.cc$|/testing/")
    if(sources)
      add_library(${layer} STATIC ${sources})
      list(APPEND layers ${layer})
      set(layers_below_${layer} ${below})
    endif()
  endforeach()
endforeach()

find_program(PYTHON python3 REQUIRED)
set(check_layers ${PROJECT_SOURCE_DIR}/tools/check_layers.py)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cc src/*.h)
list(FILTER sources EXCLUDE REGEX "/node_modules/")
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/layer_sources.checked
  DEPENDS ${sources} ${layer_list} ${check_layers}
  COMMAND ${PYTHON} ${check_layers} ${sources}
  COMMAND touch ${PROJECT_BINARY_DIR}/layer_sources.checked
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Checking the layers' sources" VERBATIM)

# A declaration needs no include, so the symbols are checked too. That proves what linking each
# layer with those below it would, at a fraction of the cost.
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_custom_command(OUTPUT layer_symbols.checked
  DEPENDS ${layers} ${layer_list} ${check_layers}
  COMMAND ${PYTHON} ${check_layers} ${archives}
  COMMAND touch layer_symbols.checked COMMENT "Checking the layers' symbols" VERBATIM)

add_custom_target(check_layers ALL DEPENDS layer_sources.checked layer_symbols.checked)
