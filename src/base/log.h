// The log behind -Xlog. A message belongs to one set of tags and has a level.
#pragma once

#include <fmt/core.h>

#include <cstdint>

namespace siphon {

// clang-format off
#define SIPHON_LOG_TAG_SETS(V) \
  V(kGc, "gc") V(kGcStart, "gc,start") V(kGcInit, "gc,init") V(kGcHeap, "gc,heap") \
  V(kGcHeapExit, "gc,heap,exit") V(kGcAge, "gc,age") V(kGcPhases, "gc,phases") V(kGcCpu, "gc,cpu") \
  V(kGcMetaspace, "gc,metaspace") V(kGcRef, "gc,ref") V(kGcTlab, "gc,tlab") \
  V(kClassLoad, "class,load") V(kClassUnload, "class,unload") V(kClassInit, "class,init") \
  V(kExceptions, "exceptions") V(kSafepoint, "safepoint") V(kCodeCache, "codecache") \
  V(kDeoptimization, "deoptimization") V(kJniResolve, "jni,resolve") V(kStartup, "startuptime") \
  V(kJitCompilation, "jit,compilation") V(kModuleLoad, "module,load") V(kOsThread, "os,thread") \
  V(kOsContainer, "os,container") V(kArguments, "arguments") V(kTrimNative, "trimnative") \
  V(kCache, "cache") V(kJfr, "jfr") V(kJfrSystem, "jfr,system") V(kJfrEvent, "jfr,event") \
  V(kJfrSetting, "jfr,setting") V(kJfrCommand, "jfr,dcmd") V(kJfrStartup, "jfr,startup")
// clang-format on

enum class LogTags : uint8_t {
#define SIPHON_LOG_TAG_SET(id, tags) id,
  SIPHON_LOG_TAG_SETS(SIPHON_LOG_TAG_SET)
#undef SIPHON_LOG_TAG_SET
      kCount
};
enum class LogLevel : uint8_t { kOff, kError, kWarning, kInfo, kDebug, kTrace };

bool IsLogged(LogTags tags, LogLevel level = LogLevel::kInfo);
void WriteLog(LogTags tags, LogLevel level, std::string_view line);
// Whether a selection such as "gc+heap*=debug" can turn on any line, or turns lines off.
bool SelectsAnyTagSet(std::string_view text);

}  // namespace siphon

// LOG(kGc, kInfo, "Pause {}", kind). The arguments are evaluated only if the line is wanted.
#define LOG(tags, level, ...)                                                   \
  (::siphon::IsLogged(::siphon::LogTags::tags, ::siphon::LogLevel::level)       \
       ? ::siphon::WriteLog(::siphon::LogTags::tags, ::siphon::LogLevel::level, \
                            fmt::format(__VA_ARGS__))                           \
       : void())
