// HotSpotDiagnosticMXBean and DiagnosticCommandMBean.
#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/flag_table.h"
#include "service/beans/bean_support.h"
#include "service/beans/management_table.h"
#include "service/commands/command.h"
#include "service/hprof/heap_dump.h"
#include "service/manageable_flags.h"

namespace siphon::management {
namespace {

FlagValue::Origin OriginOf(const FlagState& flag) {
  switch (flag.origin) {
    case FlagOrigin::kDefault:
      return FlagValue::Origin::kDefault;
    case FlagOrigin::kErgonomic:
      return FlagValue::Origin::kErgonomic;
    case FlagOrigin::kCommandLine:
      return FlagValue::Origin::kCommandLine;
    case FlagOrigin::kEnvironment:
      return FlagValue::Origin::kEnvironment;
    case FlagOrigin::kConfigFile:
      return FlagValue::Origin::kConfigFile;
    case FlagOrigin::kManagement:
      return FlagValue::Origin::kManagement;
    case FlagOrigin::kAttach:
      return FlagValue::Origin::kAttach;
  }
  UNREACHABLE();
}

// The strings become local references of the calling native method.
ThrowOr<void> DescribeFlag(Thread& self, const FlagState& flag, FlagValue& result) {
  result = {.name = NewLocal(self, TRY(NewString(self, flag.name))),
            .origin = OriginOf(flag),
            .is_writable = flag.is_manageable,
            .is_external = flag.is_manageable};
  switch (flag.type) {
    case FlagType::kBool:
      result.type = FlagValue::Type::kBoolean;
      result.value.z = flag.value == "true";
      break;
    case FlagType::kInteger:
    case FlagType::kSize:
      result.type = FlagValue::Type::kLong;
      result.value.j = static_cast<jlong>(strtoull(flag.value.c_str(), nullptr, 10));
      break;
    case FlagType::kDouble:
      result.type = FlagValue::Type::kDouble;
      std::from_chars(flag.value.data(), flag.value.data() + flag.value.size(), result.value.d);
      break;
    case FlagType::kText:
      result.type = FlagValue::Type::kString;
      result.value.l = NewLocal(self, TRY(NewString(self, flag.value)));
      break;
  }
  return {};
}

ThrowOr<jint> DescribeFlags(Thread& self, Handle<ObjectArray> names, std::span<FlagValue> values) {
  if (names.is_null()) {
    const std::vector<FlagState> all = ListFlags();
    const size_t count = std::min(all.size(), values.size());
    for (size_t i = 0; i < count; ++i) TRY(DescribeFlag(self, all[i], values[i]));
    return static_cast<jint>(count);
  }
  jint found = 0;
  for (int32_t i = 0; i < names->length && i < std::ssize(values); ++i) {
    TRY(RequireNonNull(self, names->Get(i)));
    const std::optional<FlagState> flag = ReadFlag(ToUtf8(names->Get<String>(i)));
    values[i].name = nullptr;
    if (!flag) continue;
    TRY(DescribeFlag(self, *flag, values[i]));
    ++found;
  }
  return found;
}

ThrowOr<void> WriteFlag(Thread& self, const std::string& name, jvalue value) {
  const std::optional<FlagState> flag = ReadFlag(name);
  if (!flag) return self.Throw(CoreClass::kIllegalArgumentException, "Flag does not exist.");
  std::string text;
  switch (flag->type) {
    case FlagType::kBool:
      text = value.z ? "true" : "false";
      break;
    case FlagType::kInteger:
    case FlagType::kSize:
      text = fmt::format("{}", value.j);
      break;
    case FlagType::kDouble:
      text = fmt::format("{}", value.d);
      break;
    case FlagType::kText:
      TRY(RequireNonNull(self, HandleOf(value.l).get()));
      text = ToUtf8(HandleOf<String>(value.l).get());
      break;
  }
  const std::string problem = ChangeManageableFlag(name, text, FlagOrigin::kManagement);
  if (!problem.empty()) return self.Throw(CoreClass::kIllegalArgumentException, "{}", problem);
  return {};
}

ThrowOr<const Command*> CommandNamed(Thread& self, Ref<String> name) {
  TRY(RequireNonNull(self, name));
  const Command* command = FindCommand(ToUtf8(name), Caller::kBean);
  if (command != nullptr) return command;
  return self.Throw(CoreClass::kIllegalArgumentException, "Unknown diagnostic command");
}

}  // namespace

jobject GetFlagNames(JNIEnv* env) {
  return EnterVm(env, [](Thread& self) -> ThrowOr<Ref<>> {
    const std::vector<FlagState> all = ListFlags();
    const Handle<ObjectArray> names = TRY(NewArrayOf(self, "java/lang/String", all.size()));
    for (size_t i = 0; i < all.size(); ++i) TRY(SetString(self, names, i, all[i].name));
    return names.get();
  });
}

jint GetFlags(JNIEnv* env, jobjectArray names, FlagValue* values, jint count) {
  Thread& self = ThreadOf(env);
  const RunningScope running(self);
  return DescribeFlags(self, HandleOf<ObjectArray>(names), {values, values + count}).value();
}

void SetFlag(JNIEnv* env, jstring name, jvalue value) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    TRY(RequireNonNull(self, HandleOf(name).get()));
    return WriteFlag(self, ToUtf8(HandleOf<String>(name).get()), value);
  });
}

jint DumpHeap(JNIEnv* env, jstring path, jboolean live_only) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<jint> {
    TRY(RequireNonNull(self, HandleOf(path).get()));
    const DumpResult result = siphon::DumpHeap(
        self, {.path = ToUtf8(HandleOf<String>(path).get()), .live_only = live_only != 0});
    if (!result.error.empty()) return self.Throw(CoreClass::kIOException, "{}", result.error);
    return 0;
  });
}

jobject GetCommandNames(JNIEnv* env) {
  return EnterVm(env, [](Thread& self) -> ThrowOr<Ref<>> {
    const std::vector<const Command*> all = ListCommands(Caller::kBean);
    const Handle<ObjectArray> names = TRY(NewArrayOf(self, "java/lang/String", all.size()));
    for (size_t i = 0; i < all.size(); ++i) TRY(SetString(self, names, i, all[i]->name));
    return names.get();
  });
}

void GetCommandInfo(JNIEnv* env, jobjectArray references, CommandInfo* infos) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    const Handle<ObjectArray> names = HandleOf<ObjectArray>(references);
    for (int32_t i = 0; i < names->length; ++i) {
      const Command* command = TRY(CommandNamed(self, names->Get<String>(i)));
      infos[i] = {.name = command->name,
                  .description = command->description,
                  .impact = command->impact,
                  .permission_class = "java.lang.management.ManagementPermission",
                  .permission_name = command->access == Access::kControl ? "control" : "monitor",
                  .parameter_count = static_cast<jint>(command->parameters.size()),
                  .is_enabled = JNI_TRUE};
    }
    return {};
  });
}

// Older updates of the library pass no count, and the command knows it anyway.
void GetParameterInfo(JNIEnv* env, jstring name, ParameterInfo* infos) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    jint position = 0;
    for (const Parameter& parameter :
         TRY(CommandNamed(self, HandleOf<String>(name).get()))->parameters) {
      const bool is_option = parameter.kind == Parameter::kOption;
      *infos++ = {.name = parameter.name,
                  .description = parameter.description,
                  .type = parameter.type_name(),
                  .default_value = parameter.type != Parameter::kBoolean ? nullptr
                                   : parameter.is_on_by_default          ? "true"
                                                                         : "false",
                  .is_mandatory = parameter.kind == Parameter::kMandatory,
                  .is_option = is_option,
                  .position = is_option ? -1 : position++};
    }
    return {};
  });
}

jobject ExecuteCommand(JNIEnv* env, jstring line) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    TRY(RequireNonNull(self, HandleOf(line).get()));
    Report report;
    TRY(RunCommand(self, ToUtf8(HandleOf<String>(line).get()), Caller::kBean, report));
    return NewString(self, report.text());
  });
}

}  // namespace siphon::management
