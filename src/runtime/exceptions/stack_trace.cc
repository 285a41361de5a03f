// Frames as people read them: StackTraceElement objects, and text.
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

constexpr int kNativeLine = -2;
constexpr int kMaxDescribedCauses = 16;  // A chain of causes may be a cycle.

struct ElementLayout {
  uint32_t mirror, loader_name, module_name, module_version, class_name, method_name, file, line;
};

const ElementLayout& LayoutOfElements() {
  static const ElementLayout layout = [] {
    const auto offset = [](std::string_view name) {
      return ClassOf(CoreClass::kStackTraceElement)->FindDeclaredField(name)->offset;
    };
    return ElementLayout{offset("declaringClassObject"),
                         offset("classLoaderName"),
                         offset("moduleName"),
                         offset("moduleVersion"),
                         offset("declaringClass"),
                         offset("methodName"),
                         offset("fileName"),
                         offset("lineNumber")};
  }();
  return layout;
}

const Symbol* SourceFileOf(const Class* klass) {
  const std::span<const uint8_t> attribute = FindAttribute(klass->attributes, "SourceFile");
  return attribute.empty() ? nullptr : klass->pool.utf8(ReadU2(attribute.data()));
}

int LineOf(TraceFrame frame) {
  return frame.method->Is(kAccNative) ? kNativeLine : frame.method->LineAt(frame.bci);
}

ThrowOr<void> SetText(Thread& self, Handle<> element, uint32_t offset, const Symbol* text) {
  if (text == nullptr) return {};
  Ref<String> string = TRY(InternString(self, text));
  element->SetReference(offset, string);
  return {};
}

// What Class.getName() returns, which it keeps in the mirror.
ThrowOr<Ref<>> NameOfClass(Thread& self, const Class* klass) {
  if (Ref<> name = MirrorOf(klass)->GetReference(core.offsets.class_name)) return name;
  Ref<String> name = InternString(TRY(NewString(self, klass->ExternalName())));
  MirrorOf(klass)->SetReference(core.offsets.class_name, name);
  return name;
}

}  // namespace

ThrowOr<void> FillStackTraceElement(Thread& self, Handle<> element, TraceFrame frame) {
  const ElementLayout& layout = LayoutOfElements();
  const Class* klass = frame.method->holder;
  element->SetReference(layout.mirror, MirrorOf(klass));
  element->At<int32_t>(layout.line) = LineOf(frame);
  if (Ref<> loader = LoaderOf(klass->loader())) {
    element->SetReference(layout.loader_name, loader->GetReference(core.offsets.loader_name));
  }
  Ref<> class_name = TRY(NameOfClass(self, klass));
  element->SetReference(layout.class_name, class_name);
  const Module* module = ModuleOf(klass);
  TRY(SetText(self, element, layout.module_name, module->name));
  TRY(SetText(self, element, layout.module_version, module->version));
  TRY(SetText(self, element, layout.method_name, frame.method->name));
  return SetText(self, element, layout.file, SourceFileOf(klass));
}

ThrowOr<Ref<ObjectArray>> NewStackTrace(Thread& self, std::span<const TraceFrame> frames) {
  Class* type = TRY(LoadCoreClass(self, CoreClass::kStackTraceElement));
  TRY(EnsureInitialized(self, type));
  HandleScope scope(self);
  const auto length = static_cast<int32_t>(frames.size());
  const Handle<ObjectArray> trace = scope.New(TRY(NewObjectArray(self, type, length)));
  Handle<> element = scope.New(Ref<>());
  for (int32_t i = 0; i < length; ++i) {
    element.Set(TRY(NewInstance(self, type)));
    TRY(FillStackTraceElement(self, element, frames[i]));
    trace->Set(i, element.get());
  }
  return trace.get();
}

std::string DescribeFrame(TraceFrame frame) {
  const Symbol* file = SourceFileOf(frame.method->holder);
  const int line = LineOf(frame);
  std::string place = file != nullptr ? file->c_str() : "Unknown Source";
  if (line == kNativeLine) {
    place = "Native Method";
  } else if (file != nullptr && line >= 0) {
    place += fmt::format(":{}", line);
  }
  return fmt::format("{}.{}({})", frame.method->holder->ExternalName(), frame.method->name->view(),
                     place);
}

std::string DescribeThrowable(Ref<> throwable) {
  std::string text;
  for (int i = 0; throwable != nullptr && i < kMaxDescribedCauses; ++i) {
    if (i > 0) text += "Caused by: ";
    text += throwable->klass->ExternalName();
    if (Ref<String> message = throwable->GetReference<String>(core.offsets.throwable_message)) {
      text += ": " + ToUtf8(message);
    }
    text += '\n';
    for (const TraceFrame frame :
         ReadBacktrace(throwable->GetReference(core.offsets.throwable_backtrace))) {
      text += "\tat " + DescribeFrame(frame) + '\n';
    }
    Ref<> cause = throwable->GetReference(core.offsets.throwable_cause);
    throwable = cause != throwable ? cause : nullptr;
  }
  return text;
}

}  // namespace siphon
