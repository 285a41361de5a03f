// The programs of examples/inspector. What to watch in each is part of the page's text.
#pragma once

namespace siphon::inspector {

struct Example {
  const char* name;
  const char* title;
  const char* arguments;  // With spaces between them.
  const char* stop = "";
};

inline constexpr Example kExamples[] = {
    {"frame", "A frame, step by step", "Frames", "Frames.lesson"},
    {"overflow", "Stack overflow", "-Xint -Xss256k Overflow"},
    {"ageing", "Ageing and promotion", "-Xms48m -Xmx48m -Xmn16m -XX:MaxTenuringThreshold=5 Ageing"},
    {"heap-leak", "A heap leak", "-Xmx128m HeapLeak"},
    {"loader-leak", "A class loader leak", "LoaderLeak"},
    {"intern", "String.intern", "Intern", "Intern.lesson"},
    {"escape-on", "Escape analysis on", "-Xmn16m -XX:+DoEscapeAnalysis Escape"},
    {"escape-off", "Escape analysis off", "-Xmn16m -XX:-DoEscapeAnalysis Escape"},
    {"direct", "Direct memory", "-XX:MaxDirectMemorySize=64m Direct"},
    {"native", "A native call that calls back", "Callback"},
};

}  // namespace siphon::inspector
