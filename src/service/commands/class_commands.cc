// The commands that show loaders and classes, and how they hang together.
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "service/commands/command.h"
#include "service/loader_census.h"
#include "thread/threads.h"

namespace siphon {
namespace {

std::string DescribeLoader(Ref<> loader) {
  if (loader == nullptr) return "<bootstrap>";
  Ref<String> name = loader->GetReference<String>(core.offsets.loader_name);
  const std::string type = loader->klass->ExternalName();
  return name != nullptr ? fmt::format("\"{}\", {}", ToUtf8(name), type) : type;
}

struct LoaderNode {
  const LoaderData* data = nullptr;  // Null for a parent that has never loaded anything.
  std::vector<const Class*> classes;
  std::vector<Ref<>> children;
  bool has_parent = false;
};
using LoaderTree = std::map<Ref<>, LoaderNode>;  // The boot loader is null.

LoaderTree BuildLoaderTree() {
  LoaderTree tree;
  ForEachLoaderData([&](const LoaderData& data) {
    Ref<> loader = LoaderOf(data.loader);
    if (loader == nullptr && data.loader != BootLoaderData()) return;
    LoaderNode& node = tree[loader];
    node.data = data.loader;
    for (const Class* klass = data.classes; klass != nullptr; klass = klass->next_in_loader) {
      node.classes.push_back(klass);
    }
    while (loader != nullptr && !std::exchange(tree[loader].has_parent, true)) {
      Ref<> parent = loader->GetReference(core.offsets.loader_parent);
      tree[parent].children.push_back(loader);
      loader = parent;
    }
  });
  return tree;
}

void ReportLoaderDetails(Ref<> loader, const LoaderNode& node, const CommandArguments& arguments,
                         const std::string& margin, Report& report) {
  if (arguments.IsTrue("verbose")) {
    report.Line("{}{:>22} {:#018x}", margin, "Loader Oop:", loader.address());
    report.Line("{}{:>22} {:#018x}", margin,
                "Loader Data:", reinterpret_cast<uintptr_t>(node.data));
  }
  if (!arguments.IsTrue("show-classes")) return;
  const char* label = "Classes:";
  for (auto klass = node.classes.rbegin(); klass != node.classes.rend(); ++klass) {
    report.Line("{}{:>22} {}", margin, std::exchange(label, ""), (*klass)->ExternalName());
  }
  report.Line("{}{:>22} ({} classes)", margin, label, node.classes.size());
}

ThrowOr<void> Loaders(Thread& self, const CommandArguments& arguments, Report& report) {
  struct Branch {
    Ref<> loader;
    std::string margin;
    bool is_last = false;
    int twins = 0;  // Childless siblings of the same name and class, which it stands for.
  };
  const bool folds =
      arguments.IsTrue("fold") && !arguments.IsTrue("verbose") && !arguments.IsTrue("show-classes");
  const SafepointScope safepoint(self, "ClassLoaderHierarchyOperation");
  LoaderTree tree = BuildLoaderTree();
  for (std::vector<Branch> pending = {{nullptr, "", true}}; !pending.empty();) {
    const Branch branch = std::move(pending.back());
    pending.pop_back();
    const LoaderNode& node = tree[branch.loader];
    if (branch.loader != nullptr) report.Line("{}|", branch.margin);
    report.Line("{}+-- {}{}", branch.margin, DescribeLoader(branch.loader),
                branch.twins > 0 ? fmt::format(" (+ {} more)", branch.twins) : "");
    const std::string margin = branch.margin + (branch.is_last ? "      " : "|     ");
    ReportLoaderDetails(branch.loader, node, arguments,
                        margin + (node.children.empty() ? ' ' : '|'), report);
    std::map<std::string, size_t> first_twins;
    for (Ref<> child : node.children) {
      if (folds && tree[child].children.empty()) {
        const auto [first, is_new] = first_twins.try_emplace(DescribeLoader(child), pending.size());
        if (!is_new) {
          ++pending[first->second].twins;
          continue;
        }
      }
      pending.push_back({child, margin, child == node.children.front()});
    }
  }
  return {};
}

std::string NameWithLoader(const Class* klass) {
  const LoaderData* loader = klass->loader();
  return loader == BootLoaderData() ? klass->ExternalName() + "/null"
                                    : fmt::format("{}/{:#018x}", klass->ExternalName(),
                                                  reinterpret_cast<uintptr_t>(loader));
}

void ReportClass(const Class* klass, bool with_interfaces, Report& report) {
  std::string margin;
  for (const Class* super = klass->super; super != nullptr; super = super->super) margin += "|  ";
  report.Line("{}{}{}", margin.empty() ? "" : margin.substr(3) + "|--", NameWithLoader(klass),
              klass->is_interface() ? " (intf)" : "");
  if (!with_interfaces) return;
  for (const Class* declared : klass->interfaces) {
    report.Line("{}implements {} (declared intf)", margin, NameWithLoader(declared));
  }
  for (const Ptr32<Class>* next = klass->secondary_supers; *next != nullptr; ++next) {
    const Class* super = *next;
    const auto is_it = [&](const Class* declared) { return declared == super; };
    if (super == klass || !super->is_interface() ||
        std::any_of(klass->interfaces.begin(), klass->interfaces.end(), is_it)) {
      continue;
    }
    report.Line("{}implements {} (inherited intf)", margin, NameWithLoader(super));
  }
}

ThrowOr<void> Hierarchy(Thread& self, const CommandArguments& arguments, Report& report) {
  const std::string wanted = arguments.Text("classname");
  const SafepointScope safepoint(self, "PrintClassHierarchy");
  std::vector<const Class*> chosen;
  ForEachClass([&](const Class& klass) {
    if (klass.ExternalName() == wanted) chosen.push_back(&klass);
  });
  std::map<const Class*, std::vector<const Class*>> subclasses;
  ForEachClass([&](const Class& klass) {
    const auto is_related = [&](const Class* other) {
      if (other == &klass || klass.super == nullptr) return true;
      if (!klass.is_interface() && other->IsSubtypeOf(&klass)) return true;
      return arguments.IsTrue("-s") && !other->is_interface() && klass.IsSubtypeOf(other);
    };
    if (klass.is_array() || klass.is_primitive()) return;
    if (wanted.empty() || std::any_of(chosen.begin(), chosen.end(), is_related)) {
      subclasses[klass.super].push_back(&klass);
    }
  });
  for (std::vector<const Class*> pending = subclasses[nullptr]; !pending.empty();) {
    const Class* klass = pending.back();
    pending.pop_back();
    ReportClass(klass, arguments.IsTrue("-i"), report);
    pending.insert(pending.end(), subclasses[klass].begin(), subclasses[klass].end());
  }
  return {};
}

ThrowOr<void> Dictionary(Thread& self, const CommandArguments& arguments, Report& report) {
  for (const LoaderTally& loader : TallyLoaders(self, arguments.IsTrue("-verbose"))) {
    report.Line("System Dictionary for {} {:#018x} statistics:", loader.type, loader.address);
    report.Line("Number of entries       : {:9}", loader.classes);
    for (const std::string& name : loader.class_names) report.Line("    {}", name);
  }
  return {};
}

std::string TraitsOf(const Class& klass) {
  const bool has_final_method =
      std::any_of(klass.methods.begin(), klass.methods.end(),
                  [](const Method& method) { return method.Is(kAccFinal); });
  return std::string(klass.Has(Class::kHasFinalizer) ? "F" : "") + (has_final_method ? "f" : "");
}

void ReportMembers(const Class& klass, Report& report) {
  if (klass.super != nullptr) report.Line(" - super: {}", klass.super->ExternalName());
  for (const Class* declared : klass.interfaces) {
    report.Line(" - interface: {}", declared->ExternalName());
  }
  for (const Field& field : klass.fields) {
    report.Line(" - {}field: {} {} @{}", field.is_static() ? "static " : "", field.name->view(),
                field.descriptor->view(), field.offset);
  }
  for (const Method& method : klass.methods) report.Line(" - method: {}", method.FullName());
  report.Line("");
}

ThrowOr<void> Classes(Thread& self, const CommandArguments& arguments, Report& report) {
  // By ClassState, in the words that HotSpot uses.
  constexpr const char* kStates[] = {"loaded", "linked", "being_initialized",
                                     "initialization_error", "fully_initialized"};
  report.Line("{:18}  {:4}  {:20}  {:7}  ClassName", "KlassAddr", "Size", "State", "Flags");
  const SafepointScope safepoint(self, "PrintClasses");
  ForEachClass([&](const Class& klass) {
    if (klass.is_array() || klass.is_primitive()) return;
    const size_t words = (sizeof klass + klass.vtable_length * sizeof(Ptr32<Method>) + 7) / 8;
    report.Line("{:#018x}  {:4}  {:20}  {:7}  {}", reinterpret_cast<uintptr_t>(&klass), words,
                kStates[static_cast<int>(klass.state)], TraitsOf(klass), klass.ExternalName());
    if (arguments.IsTrue("-verbose")) ReportMembers(klass, report);
  });
  return {};
}

constexpr Parameter kClassesParameters[] = {{"-verbose", "Print each class's members too"}};
constexpr Parameter kLoaderParameters[] = {
    {"show-classes", "Print each loader's classes"},
    {"verbose", "Print each loader's addresses"},
    {.name = "fold",
     .description = "Print loaders of the same name and class as one, unless it is false",
     .is_on_by_default = true},
};
constexpr Parameter kHierarchyParameters[] = {
    {"-i", "Print each class's interfaces"},
    {"-s", "Print the named class's subclasses too"},
    {"classname", "Print only this class and its superclasses", Parameter::kText,
     Parameter::kOptional},
};
constexpr Parameter kDictionaryParameters[] = {{"-verbose", "Print each class too"}};

constexpr char kWalksClasses[] =
    "Medium: Stops the program for a time that follows the number of classes.";
constexpr Command kCommands[] = {
    {"VM.classes", "Print each class and its state. F: it has a finalizer; f: a final method.",
     kWalksClasses, Classes, kClassesParameters},
    {"VM.classloaders", "Print the tree of class loaders.", kWalksClasses, Loaders,
     kLoaderParameters},
    {"VM.class_hierarchy", "Print the tree of classes.", kWalksClasses, Hierarchy,
     kHierarchyParameters},
    {"VM.systemdictionary", "Count the classes that each loader has defined.", kWalksClasses,
     Dictionary, kDictionaryParameters},
};

}  // namespace

std::span<const Command> ClassCommands() { return kCommands; }

}  // namespace siphon
