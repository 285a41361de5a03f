// Starting the class library, and what it asks of the VM's start-up and shutdown.
#pragma once

#include <string>
#include <vector>

#include "thread/thread.h"

namespace siphon {

struct SystemProperty {
  std::string key;
  std::string value;
};

// One -ea:NAME or -da:NAME. The name is dotted and has lost a package's trailing "...".
struct AssertionOption {
  std::string name;
  bool is_package = false;
  bool enabled = false;
};

struct LibraryOptions {
  std::string java_home;
  std::string jdk_version;  // "17.0.12"
  // From -D and the module options. A later one wins, and all win over the VM's own (java.home,
  // java.vm.*, the library paths, the limit of direct memory), which need not be here.
  std::vector<SystemProperty> properties;
  std::vector<std::string> jvm_arguments;   // As RuntimeMXBean.getInputArguments() shows them.
  std::vector<AssertionOption> assertions;  // In the command line's order.
  bool enable_assertions = false;           // -ea
  bool enable_system_assertions = false;    // -esa
};

// The three steps of the library's boot. An image takes the place of the second.
void PrepareLibrary(LibraryOptions options);
// From the primordial classes to System.initPhase2. `self` is running, and becomes the thread
// "main". The metaspace, the heap and the tiers exist, the boot class path is open and libjava is
// loaded. If it throws with no exception pending, the library has printed the reason.
ThrowOr<void> BootModuleSystem(Thread& self);
// Its last part, System.initPhase2, which fails in the same way.
ThrowOr<void> MakeBootLayer(Thread& self);
// System.initPhase3.
ThrowOr<void> FinishBoot(Thread& self);

const LibraryOptions& GetLibraryOptions();
// Between the first two steps: as one more -D.
void AddInitialProperty(SystemProperty property);
// The system properties that the VM hands to the library: its own, then those of the options.
std::vector<SystemProperty> InitialSystemProperties();

}  // namespace siphon
