// How error messages say where a class comes from.

#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

std::string DescribeLoaderObject(Ref<> loader) {
  if (loader == nullptr) return "'bootstrap'";
  Ref<String> name = loader->GetReference<String>(core.offsets.loader_name_and_id);
  return name != nullptr ? ToUtf8(name) : loader->klass->ExternalName();
}

bool IsPartOfJdk(const Module* module) {
  if (module->location == nullptr || !module->loader->is_builtin) return false;
  const std::string_view location = module->location->view();
  return location.starts_with("jrt:/java.") || location.starts_with("jrt:/jdk.");
}

std::string DescribePlace(const Class* klass, bool with_parent_loader) {
  const Module* module = ModuleOf(klass);
  std::string text = "unnamed module";
  if (module->is_named()) {
    text = fmt::format("module {}", module->name->view());
    if (module->version != nullptr && !IsPartOfJdk(module)) {
      text += fmt::format("@{}", module->version->view());
    }
  }
  text += " of loader " + DescribeLoader(module->loader);
  if (with_parent_loader && !module->loader->is_builtin) {
    Ref<> parent = LoaderOf(module->loader)->GetReference(core.offsets.loader_parent);
    text += ", parent loader " + DescribeLoaderObject(parent);
  }
  return text;
}

}  // namespace

std::string DescribeLoader(const LoaderData* loader) {
  return DescribeLoaderObject(LoaderOf(loader));
}

std::string DescribeOrigin(const Class* klass, bool with_parent_loader) {
  return fmt::format("{} is in {}", klass->ExternalName(),
                     DescribePlace(klass, with_parent_loader));
}

std::string DescribeOrigins(const Class* first, const Class* second, bool with_parent_loader) {
  if (ModuleOf(first) != ModuleOf(second)) {
    return DescribeOrigin(first, with_parent_loader) + "; " +
           DescribeOrigin(second, with_parent_loader);
  }
  return fmt::format("{} and {} are in {}", first->ExternalName(), second->ExternalName(),
                     DescribePlace(second, with_parent_loader));
}

const char* DescribeKind(const Class* klass) {
  if (klass->is_interface()) return "interface";
  return klass->Is(kAccAbstract) ? "abstract class" : "class";
}

}  // namespace siphon
