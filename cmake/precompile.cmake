# The system's headers take most of the time of a compilation that optimizes little. The release
# build of the VM does without this, and so shows any include that is missing.

if(NOT SIPHON_PRECOMPILE)
  return()
endif()

set(system_headers <algorithm> <array> <bit> <cstring> <optional> <span> <string> <unordered_map>
  <vector> <fmt/core.h>)

# The targets must have the same flags.
function(precompile headers first_target)
  target_precompile_headers(${first_target} PRIVATE ${headers})
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM ${first_target})
  endforeach()
endfunction()

if(SIPHON_DEBUG OR SIPHON_SANITIZE)
  precompile("${system_headers}" ${layers})
endif()
if(unit_test_programs)
  precompile("${system_headers};<gmock/gmock.h>" ${unit_test_programs})
endif()
