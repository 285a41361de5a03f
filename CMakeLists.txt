cmake_minimum_required(VERSION 3.25)
file(STRINGS src/base/version.h version REGEX kSiphonVersion)
string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version}")
project(siphon VERSION ${version} LANGUAGES CXX)

set(SIPHON_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK to build against")
set(SIPHON_OTHER_JDKS "" CACHE STRING "JDKs of other versions, each of which gets a home in <version>/jdk")
option(SIPHON_DEBUG "Turn on DCHECK and full debug information" OFF)
option(SIPHON_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(SIPHON_PRECOMPILE "Precompile the system's headers for the tests and the checking builds" OFF)

if(NOT EXISTS ${SIPHON_JDK}/include/jni.h)
  message(FATAL_ERROR "Siphon needs OpenJDK 17, 21 or 25, and ${SIPHON_JDK} holds no JDK. "
    "Install openjdk-17-jdk-headless, or pass -DSIPHON_JDK=<its home>.")
endif()

include(cmake/toolchain.cmake)
include(cmake/layers.cmake)
include(cmake/libjvm.cmake)
include(cmake/java_home.cmake)
include(cmake/other_homes.cmake)
include(cmake/inspector.cmake)
include(cmake/tests.cmake)
include(cmake/precompile.cmake)
