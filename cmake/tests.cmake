# Unit tests: one program for each layer, named <layer>_test. `unit_tests` builds them all.

enable_testing()
add_custom_target(unit_tests)
find_package(GTest CONFIG QUIET)

# These layers call nothing in later ones, so their tests need not wait for the whole VM to build.
set(self_contained_layers base classfile metaspace heap)

set(earlier_layers)
foreach(layer ${layers})
  list(APPEND earlier_layers ${layer})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cc)
  list(FILTER sources INCLUDE REGEX "_test\\.cc$|/testing/")
  if(NOT sources OR NOT GTest_FOUND)
    continue()
  endif()
  set(linked ${layers})
  if(layer IN_LIST self_contained_layers)
    set(linked ${earlier_layers})
  endif()
  add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
  target_compile_options(${layer}_test PRIVATE -O0)
  target_compile_definitions(${layer}_test PRIVATE SIPHON_JDK="${SIPHON_JDK}")
  target_link_libraries(${layer}_test PRIVATE "$<LINK_GROUP:RESCAN,${linked}>" ${XXHASH_LIBRARY}
    GTest::gmock GTest::gtest_main)
  add_dependencies(unit_tests ${layer}_test)
  add_test(NAME unit/${layer} COMMAND ${layer}_test --gtest_brief=1)
endforeach()
