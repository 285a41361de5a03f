# The tests under CTest. The target `tests` builds all that they need.

enable_testing()
add_custom_target(unit_tests)
add_custom_target(tests)
add_dependencies(tests unit_tests)

# Unit tests: unit/<layer>, one program for each layer, built by the target <layer>_test.
find_package(GTest CONFIG QUIET)
include(cmake/running_vm.cmake)

foreach(layer ${layers})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cc)
  list(FILTER sources INCLUDE REGEX "_test\\.cc$|/testing/")
  if(NOT sources OR NOT GTest_FOUND OR (SIPHON_BRIEF AND NOT SIPHON_DEBUG AND NOT SIPHON_SANITIZE))
    continue()
  endif()
  set(linked ${layer} ${layers_below_${layer}})
  add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
  target_compile_options(${layer}_test PRIVATE -O0)
  target_compile_definitions(${layer}_test PRIVATE SIPHON_JDK="${SIPHON_JDK}")
  if(layer IN_LIST layers_tested_in_a_vm)
    link_whole_vm(${layer}_test)
  else()
    target_link_libraries(${layer}_test PRIVATE "$<LINK_GROUP:RESCAN,${linked}>")
  endif()
  target_link_libraries(${layer}_test PRIVATE ${XXHASH_LIBRARY} GTest::gmock GTest::gtest_main)
  add_dependencies(unit_tests ${layer}_test)
  list(APPEND unit_test_programs ${layer}_test)
  add_test(NAME unit/${layer} COMMAND ${layer}_test --gtest_brief=1)
endforeach()

# Compiles the Java sources with one run of the stock javac. What a test's `// flags:` line exports
# is exported for the compiler too. ASM, with which tests write class files, is unpacked among them.
function(compile_java name version folder)
  set(exports)
  foreach(source ${ARGN})
    file(STRINGS ${source} line REGEX "^// flags:" LIMIT_COUNT 1)
    string(REGEX MATCHALL "--add-(exports|modules)[= ][^ ]+" found "${line}")
    list(TRANSFORM found REPLACE " " "=")
    list(APPEND exports ${found})
    if(line MATCHES "--enable-preview")
      list(APPEND exports --enable-preview --source=${version})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES exports)
  add_custom_command(OUTPUT ${name}.stamp DEPENDS ${ARGN} COMMENT "Compiling ${name}"
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_COMMAND} -E chdir ${folder} ${CMAKE_COMMAND} -E tar xf /usr/share/java/asm.jar org
    COMMAND ${jdk_${version}}/bin/javac -J-XX:TieredStopAtLevel=1 -g -Xlint:-removal -nowarn -XDignore.symbol.file
      -encoding UTF-8 ${exports} -cp ${folder} -d ${folder} ${ARGN}
    COMMAND touch ${name}.stamp VERBATIM)
  add_custom_target(compile_${name} DEPENDS ${name}.stamp)
  add_dependencies(tests compile_${name})
endfunction()

# A C++ file beside Java sources is a JNI library of the same name, placed with the classes.
function(compile_natives name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cc)
  foreach(source ${sources})
    get_filename_component(library ${source} NAME_WE)
    set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
    add_library(${name}_${library} MODULE EXCLUDE_FROM_ALL ${source})
    set_target_properties(${name}_${library} PROPERTIES OUTPUT_NAME ${library}
      LIBRARY_OUTPUT_DIRECTORY ${name})
    add_dependencies(tests ${name}_${library})
  endforeach()
endfunction()

# Java tests: java/<area>/<Name>/<mode>, and <version>/java/... for each of the other JDKs.
set(modes default interpreter baseline compiled deoptimizing collecting cycling barriers cached)
set(flags_default)
set(flags_interpreter -Xint)
set(flags_baseline -XX:TieredStopAtLevel=1)
set(flags_compiled -Xcomp)
set(flags_deoptimizing -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20 -XX:+StressDeopt)
set(flags_collecting -XX:StressGCInterval=5000 -XX:+VerifyHeap)
set(flags_cycling -XX:+StressGCCycles)
set(flags_barriers -XX:+VerifyBarriers -XX:BaselineThreshold=2 -XX:OptimizerThreshold=200)
set(flags_cached -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20 -XX:+UseAppCache
  -XX:+FillAppCache)

# A line `// java: 17` or `// java: 21+` says which JDKs a source is for.
function(sources_for version result)
  set(chosen)
  foreach(source ${ARGN})
    file(STRINGS ${source} line REGEX "^// java:" LIMIT_COUNT 1)
    string(REGEX MATCH "[0-9]+" wanted "${line}")
    if(NOT wanted OR version EQUAL wanted OR (line MATCHES "[+]" AND version GREATER wanted))
      list(APPEND chosen ${source})
    endif()
  endforeach()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS tests/java/*.java)
file(GLOB_RECURSE outputs CONFIGURE_DEPENDS tests/java/*.expected)
compile_natives(java_tests tests/java)
set(sampled_tests)
set(other_modes ${modes})
list(REMOVE_ITEM other_modes collecting)

# A test's main JDK is the build's own, or failing that the newest that it is for.
set(newest_first ${other_versions})
list(SORT newest_first ORDER DESCENDING)
set(covered_sources)
foreach(version ${own_version} ${newest_first})
  set(prefix)
  set(suffix)
  if(NOT version EQUAL own_version)
    set(prefix ${version}/)
    set(suffix _${version})
  endif()
  sources_for(${version} sources ${java_sources})
  compile_java(java_tests${suffix} ${version} ${prefix}java_tests ${sources})
  foreach(source ${sources})
    string(REGEX REPLACE "\\.java$" "" stem ${source})
    if(NOT ${stem}.expected IN_LIST outputs)
      continue()
    endif()
    file(RELATIVE_PATH test ${PROJECT_SOURCE_DIR}/tests ${stem})
    list(POP_FRONT other_modes other_mode)
    list(APPEND other_modes ${other_mode})
    set(chosen_modes ${modes})
    file(STRINGS ${source} is_modeless REGEX "^// modes: default$" LIMIT_COUNT 1)
    if(is_modeless)
      set(chosen_modes default)
      if(version EQUAL own_version)
        list(APPEND sampled_tests ${test}/default)
      endif()
    elseif(NOT source IN_LIST covered_sources)
      list(APPEND covered_sources ${source})
      # The sample has each test while collecting, and in one of the other modes by turns.
      list(APPEND sampled_tests ${prefix}${test}/collecting ${prefix}${test}/${other_mode})
    elseif(SIPHON_BRIEF)
      set(chosen_modes ${other_mode})
      if(newest_first MATCHES "^${version}" AND NOT other_mode STREQUAL default)
        list(APPEND chosen_modes default)
      endif()
    endif()
    foreach(mode ${chosen_modes})
      add_test(NAME ${prefix}${test}/${mode} COMMAND ${PROJECT_SOURCE_DIR}/tests/run_java_test.sh
        ${PROJECT_BINARY_DIR}/${prefix}jdk/bin/java ${PROJECT_BINARY_DIR}/${prefix}java_tests
        ${source} -Djava.library.path=${PROJECT_BINARY_DIR}/java_tests ${flags_${mode}})
    endforeach()
  endforeach()
endforeach()

# Text tests of the optimizer: passes/<Pass>.
file(GLOB pass_sources CONFIGURE_DEPENDS tests/passes/*.java)
compile_java(pass_tests ${own_version} pass_tests ${pass_sources})
foreach(source ${pass_sources})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME passes/${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/check_graphs.py
    ${home}/bin/java ${PROJECT_BINARY_DIR}/pass_tests ${source})
  set_tests_properties(passes/${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
add_test(NAME passes/each_has_a_test COMMAND ${PROJECT_SOURCE_DIR}/tests/check_graphs.py
  ${PROJECT_SOURCE_DIR}/src/optimizer/passes/passes.h ${PROJECT_SOURCE_DIR}/tests/passes)

# Script tests: scripts/<name>. They share the programs in tests/scripts/programs.
file(GLOB programs CONFIGURE_DEPENDS tests/scripts/programs/*.java)
set(oldest_version ${own_version} ${other_versions})
list(SORT oldest_version)
list(GET oldest_version 0 oldest_version)
compile_java(script_programs ${oldest_version} script_programs ${programs})
compile_natives(script_programs tests/scripts/programs)
add_executable(old_kernel EXCLUDE_FROM_ALL tests/scripts/old_kernel.cc)
add_dependencies(tests old_kernel)
add_executable(embedder EXCLUDE_FROM_ALL tests/scripts/embedder.cc)
add_dependencies(tests embedder)
file(GLOB scripts CONFIGURE_DEPENDS tests/scripts/*.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME scripts/${name} COMMAND bash ${script} ${PROJECT_BINARY_DIR})
  # A line `# also on: 21 25` adds <version>/scripts/<name> for those of the other JDKs.
  file(STRINGS ${script} line REGEX "^# also on:" LIMIT_COUNT 1)
  foreach(version ${other_versions})
    if(line MATCHES " ${version}")
      add_test(NAME ${version}/scripts/${name} COMMAND bash ${script} ${PROJECT_BINARY_DIR} ${version})
    endif()
  endforeach()
endforeach()

add_test(NAME docs COMMAND ${PROJECT_SOURCE_DIR}/tests/check_docs.py)

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 180)
set(quick_tests ${all_tests})
list(FILTER quick_tests INCLUDE REGEX "^(unit|passes)/")
set_tests_properties(${quick_tests} ${sampled_tests} PROPERTIES LABELS sample)
set_tests_properties(scripts/attach_as_root PROPERTIES SKIP_RETURN_CODE 77)
set(browser_tests ${all_tests})
list(FILTER browser_tests INCLUDE REGEX "scripts/inspector_(page|answers)$")
set_tests_properties(${browser_tests} PROPERTIES TIMEOUT 400)
if(SIPHON_SANITIZE)
  # The VM keeps much until the process ends, as it does the values of flags.
  set_tests_properties(unit/vm PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
  # As the launcher does.
  list(TRANSFORM layers_tested_in_a_vm PREPEND unit/ OUTPUT_VARIABLE tests_in_a_vm)
  set_tests_properties(${tests_in_a_vm} PROPERTIES ENVIRONMENT
    "ASAN_OPTIONS=handle_segv=0:use_sigaltstack=0:detect_leaks=0:detect_stack_use_after_return=0")
  set_tests_properties(scripts/generated_programs PROPERTIES ENVIRONMENT PROGRAMS=100)
  # These expect the boot image, which this build does not make.
  set(unfit "images|image_rules|module_images|linked_image|code_reuse|address_space|heap_limits|cache_.*")
  string(APPEND unfit "|inspector_answers|inspector_page")
  # These fault on purpose, or leave no addresses for the sanitizer's own tables.
  string(APPEND unfit "|crash_report|embedding|exhaustion")
  # The shares of good samples need C frames of the usual size, without stale words between locals.
  list(FILTER all_tests INCLUDE REGEX "scripts/(${unfit})$|agents/Sampled(Virtual)?Stacks/")
  set_tests_properties(${all_tests} PROPERTIES DISABLED ON)
endif()
