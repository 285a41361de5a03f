// The GC.* commands.
#include <cstdlib>

#include "heap/inspection.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/strings.h"
#include "service/class_histogram.h"
#include "service/commands/command.h"
#include "service/hprof/heap_dump.h"

namespace siphon {
namespace {

ThrowOr<void> Collect(Thread& self, const CommandArguments&, Report&) {
  CollectFully(self, "Diagnostic Command");
  return {};
}

ThrowOr<void> RunFinalizers(Thread& self, const CommandArguments&, Report&) {
  TRY(CallStatic(self, CoreClass::kSystem, "runFinalization", "()V", {}));
  return {};
}

ThrowOr<void> FinalizerInfo(Thread& self, const CommandArguments&, Report& report) {
  Class* histogram = TRY(LoadBootClass(self, "java/lang/ref/FinalizerHistogram"));
  Ref<ObjectArray> entries = TRY(CallStatic(self, histogram, "getFinalizerHistogram",
                                            "()[Ljava/lang/ref/FinalizerHistogram$Entry;", {}))
                                 .as_object<ObjectArray>();
  if (entries->length == 0) {
    report.Line("No instances waiting for finalization found");
    return {};
  }
  const Class* type = entries->klass->component;
  report.Line("Unreachable instances waiting for finalization\n#instances  class name");
  report.Line("-----------------------");
  for (int32_t i = 0; i < entries->length; ++i) {
    Ref<> entry = entries->Get(i);
    report.Line("{:10}  {}", entry->At<int32_t>(type->FindDeclaredField("instanceCount")->offset),
                ToUtf8(entry->GetReference<String>(type->FindDeclaredField("className")->offset)));
  }
  return {};
}

ThrowOr<void> HeapInfo(Thread&, const CommandArguments&, Report& report) {
  report.Add(DescribeHeap());
  return {};
}

ThrowOr<void> Histogram(Thread& self, const CommandArguments& arguments, Report& report) {
  ReportClassHistogram(self, !arguments.IsTrue("-all"), report);
  return {};
}

ThrowOr<void> Dump(Thread& self, const CommandArguments& arguments, Report& report) {
  const int gzip_level = atoi(arguments.Text("-gz").c_str());
  if (arguments.Has("-gz") && gzip_level == 0) {
    report.Line("Compression level out of range (1-9): 0");
    return {};
  }
  DumpHeapAndReport(self,
                    {.path = arguments.Text("filename"),
                     .live_only = !arguments.IsTrue("-all"),
                     .overwrite = arguments.IsTrue("-overwrite"),
                     .gzip_level = gzip_level},
                    report);
  return {};
}

constexpr Parameter kAll = {"-all", "Do not collect first, so include unreachable objects"};
constexpr Parameter kParallel = {"-parallel", "Accepted; one thread does it", Parameter::kInteger};
constexpr Parameter kHistogramParameters[] = {kAll, kParallel};
constexpr Parameter kDumpParameters[] = {
    {"filename", "Where to write, relative to the VM's directory", Parameter::kFile,
     Parameter::kMandatory},
    kAll,
    {"-gz", "Compress with gzip at this level, from 1 to 9", Parameter::kInteger},
    {"-overwrite", "Replace the file if it exists"},
    kParallel,
};

constexpr char kWalksHeap[] = "High: Stops the program for a time that follows the heap's size.";
constexpr Command kCommands[] = {
    {"GC.run", "Run a full collection.", kWalksHeap, Collect},
    {"GC.run_finalization", "Run the finalizers that are due.", "Medium", RunFinalizers},
    {"GC.finalizer_info", "Count the objects that wait to be finalized.", "Medium", FinalizerInfo},
    {"GC.heap_info", "Print the size and use of each space.", "Low", HeapInfo},
    {"GC.class_histogram", "Count each class's instances and their bytes.", kWalksHeap, Histogram,
     kHistogramParameters},
    {"GC.heap_dump", "Write the heap to an HPROF file.", kWalksHeap, Dump, kDumpParameters,
     Access::kAttachOnly},
};

}  // namespace

std::span<const Command> HeapCommands() { return kCommands; }

}  // namespace siphon
