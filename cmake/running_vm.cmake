# Unit tests that boot a VM in their own process (src/runtime/testing/running_vm.h).

set(layers_tested_in_a_vm runtime optimizer jni jdk)

# The VM takes its home from the place of its own file.
set(test_home ${PROJECT_BINARY_DIR}/test_home)
configure_file(packaging/siphon-use-jdk ${test_home}/bin/siphon-use-jdk COPYONLY)
file(MAKE_DIRECTORY ${test_home}/lib)
execute_process(COMMAND ${test_home}/bin/siphon-use-jdk ${SIPHON_JDK} OUTPUT_QUIET
  COMMAND_ERROR_IS_FATAL ANY)

add_library(class_builder OBJECT EXCLUDE_FROM_ALL src/classfile/testing/assembler.cc
  src/classfile/testing/class_builder.cc)
target_compile_options(class_builder PRIVATE -O0)

# The program holds every layer, and stands in for libjvm.so when the JDK's libraries ask for that.
function(link_whole_vm target)
  target_link_libraries(${target} PRIVATE class_builder "$<LINK_LIBRARY:WHOLE_ARCHIVE,${layers}>")
  target_link_options(${target} PRIVATE
    LINKER:-soname=libjvm.so,--export-dynamic,--version-script=${exports})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${test_home}/lib/server)
endfunction()
