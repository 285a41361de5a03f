cmake_minimum_required(VERSION 3.25)
project(siphon VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(SIPHON_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK 17 to build against")

add_compile_options(-O2 -g1 -Wall -Wno-invalid-offsetof -fno-exceptions -fno-strict-aliasing
  -fno-omit-frame-pointer -fvisibility=hidden -ftls-model=initial-exec)
include_directories(src SYSTEM ${SIPHON_JDK}/include ${SIPHON_JDK}/include/linux)

# One static library for each layer, so that a unit test links only what it uses.
foreach(layer base classfile metaspace heap thread runtime codegen interpreter baseline optimizer
    jni jdk snapshot service vm)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cc)
  list(FILTER sources EXCLUDE REGEX "_(test|fuzz)\\.cc$|/testing/")
  if(sources)
    add_library(${layer} STATIC ${sources})
  endif()
endforeach()
