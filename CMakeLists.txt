cmake_minimum_required(VERSION 3.25)
file(STRINGS src/base/version.h version REGEX kSiphonVersion)
string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version}")
project(siphon VERSION ${version} LANGUAGES CXX)

set(SIPHON_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK to build against")
set(SIPHON_OTHER_JDKS "" CACHE STRING "JDKs of other versions, each of which gets a home in <version>/jdk")
option(SIPHON_DEBUG "Turn on DCHECK and full debug information" OFF)
option(SIPHON_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(SIPHON_BRIEF "Leave out the tests that repeat others, and the debugger's information" OFF)
option(SIPHON_PRECOMPILE "Precompile the system's headers for the tests and the checking builds" OFF)

# Each may name a conda environment, as for siphon-use-jdk.
foreach(setting SIPHON_JDK SIPHON_OTHER_JDKS)
  set(homes)
  foreach(jdk ${${setting}})
    if(EXISTS ${jdk}/lib/jvm/lib/modules)
      string(APPEND jdk /lib/jvm)
    endif()
    list(APPEND homes ${jdk})
  endforeach()
  set(${setting} "${homes}")
endforeach()
if(NOT EXISTS ${SIPHON_JDK}/include/jni.h)
  message(FATAL_ERROR "Siphon needs OpenJDK 17, 21 or 25, and ${SIPHON_JDK} holds no JDK. "
    "Install openjdk-17-jdk-headless, or pass -DSIPHON_JDK=<its home>.")
endif()

# For classes that must run under whichever JDK a home is linked to.
set(javac_for_every_jdk ${SIPHON_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -source 17 -target 17
  -Xlint:-options)

include(cmake/toolchain.cmake)
include(cmake/layers.cmake)
include(cmake/libjvm.cmake)
include(cmake/java_home.cmake)
include(cmake/other_homes.cmake)
include(cmake/images.cmake)
include(cmake/linker.cmake)
include(cmake/inspector.cmake)
include(cmake/tests.cmake)
include(cmake/precompile.cmake)
