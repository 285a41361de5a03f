// The native half of Agent.java. Each event goes to its listener, unless that itself has caused it.
#include <cstring>
#include <span>

#include "agent_support.h"

namespace {

jclass agent_class;
jmethodID dispatch;
thread_local bool is_in_listener = false;

bool Succeeded(JNIEnv* env, jvmtiError error) {
  if (error == JVMTI_ERROR_NONE) return true;
  char* name = nullptr;
  jvmti->GetErrorName(error, &name);
  env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), Take(name).c_str());
  return false;
}

std::span<jvmtiLineNumberEntry> LinesOf(jmethodID method) {
  jint count = 0;
  jvmtiLineNumberEntry* lines = nullptr;
  jvmti->GetLineNumberTable(method, &count, &lines);
  return {lines, static_cast<size_t>(count)};
}

// "name+2" is in the third line of the method's table, so that edits do not change it.
std::string Place(jmethodID method, jlocation location) {
  if (method == nullptr) return "nowhere";
  int index = -1;
  const std::span lines = LinesOf(method);
  for (const jvmtiLineNumberEntry& line : lines) index += line.start_location <= location;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(lines.data()));
  return NameOf(method) + (index >= 0 ? '+' + std::to_string(index) : "");
}

jobject Box(JNIEnv* env, char type, jvalue value) {
  const char* name = type == 'J'   ? "java/lang/Long"
                     : type == 'D' ? "java/lang/Double"
                                   : "java/lang/Integer";
  if (type == 'L' || type == '[') return value.l;
  if (std::strchr("IJD", type) == nullptr) return nullptr;
  jclass box = env->FindClass(name);
  const std::string descriptor = std::string("(") + type + ")L" + name + ';';
  return env->CallStaticObjectMethodA(
      box, env->GetStaticMethodID(box, "valueOf", descriptor.c_str()), &value);
}

template <typename Detail>
void Tell(JNIEnv* env, jint event, const std::string& place, Detail detail) {
  if (is_in_listener) return;
  is_in_listener = true;
  const jint action = env->CallStaticIntMethod(agent_class, dispatch, event,
                                               env->NewStringUTF(place.c_str()), detail());
  jthread self = nullptr;
  jvmti->GetCurrentThread(&self);
  jvmtiError error = JVMTI_ERROR_NONE;
  if (action != 0)
    error = action < 0 ? jvmti->PopFrame(self) : jvmti->ForceEarlyReturnInt(self, action);
  if (error != JVMTI_ERROR_NONE) std::printf("the action failed with %d\n", error);
  is_in_listener = false;
}

void Tell(JNIEnv* env, jint event, const std::string& place, jobject detail = nullptr) {
  Tell(env, event, place, [=] { return detail; });
}

template <jint kEvent>
void AtLocation(jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation location) {
  Tell(env, kEvent, Place(method, location));
}

template <jint kEvent, typename... Rest>
void AtMonitor(jvmtiEnv*, JNIEnv* env, jthread, jobject object, Rest... rest) {
  Tell(env, kEvent, (std::string() + ... + std::to_string(rest)), object);
}

template <jint kEvent>
void OfThread(jvmtiEnv*, JNIEnv* env, jthread thread) {
  Tell(env, kEvent, "", thread);
}

char ResultLetter(jmethodID method) {
  char* signature = nullptr;
  jvmti->GetMethodName(method, nullptr, &signature, nullptr);
  const std::string text = Take(signature);
  return text[text.find(')') + 1];
}

struct Variable {
  jint slot = -1;
  char type = 'I';
};

Variable FindVariable(JNIEnv* env, jthread thread, jint depth, jstring name) {
  jmethodID method = nullptr;
  jlocation at = 0;
  jint count = 0;
  jvmtiLocalVariableEntry* table = nullptr;
  jvmti->GetFrameLocation(thread, depth, &method, &at);
  jvmti->GetLocalVariableTable(method, &count, &table);
  const std::string wanted = env->GetStringUTFChars(name, nullptr);
  for (const jvmtiLocalVariableEntry& entry : std::span(table, count)) {
    if (wanted == entry.name && at >= entry.start_location &&
        at < entry.start_location + entry.length) {
      return {entry.slot, entry.signature[0]};
    }
  }
  return {};
}

}  // namespace

extern "C" {

JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char*, void*) {
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities all;
  jvmti->GetPotentialCapabilities(&all);
  all.can_generate_early_vmstart = all.can_generate_early_class_hook_events = 0;
  all.can_generate_all_class_hook_events = 0;
  struct {
    jvmtiEventCallbacks known;
    void* later[2];
  } callbacks{};
  jvmtiEventCallbacks& on = callbacks.known;
  on.VMInit = [](jvmtiEnv*, JNIEnv* env, jthread) {
    agent_class = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Agent")));
    dispatch =
        env->GetStaticMethodID(agent_class, "dispatch", "(ILjava/lang/String;Ljava/lang/Object;)I");
  };
  on.Breakpoint = AtLocation<JVMTI_EVENT_BREAKPOINT>;
  on.SingleStep = AtLocation<JVMTI_EVENT_SINGLE_STEP>;
  on.MethodEntry = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method) {
    Tell(env, JVMTI_EVENT_METHOD_ENTRY, NameOf(method));
  };
  on.MethodExit = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jboolean threw,
                     jvalue result) {
    Tell(env, JVMTI_EVENT_METHOD_EXIT, NameOf(method) + (threw ? " throws" : ""),
         [&] { return threw ? nullptr : Box(env, ResultLetter(method), result); });
  };
  on.FramePop = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jboolean threw) {
    Tell(env, JVMTI_EVENT_FRAME_POP, NameOf(method) + (threw ? " throws" : ""));
  };
  on.Exception = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation at,
                    jobject exception, jmethodID catcher, jlocation handler) {
    Tell(env, JVMTI_EVENT_EXCEPTION, Place(method, at) + " to " + Place(catcher, handler),
         exception);
  };
  on.ExceptionCatch = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation at,
                         jobject exception) {
    Tell(env, JVMTI_EVENT_EXCEPTION_CATCH, Place(method, at), exception);
  };
  on.FieldAccess = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation at, jclass,
                      jobject object,
                      jfieldID) { Tell(env, JVMTI_EVENT_FIELD_ACCESS, Place(method, at), object); };
  on.FieldModification = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation at, jclass,
                            jobject, jfieldID, char type, jvalue value) {
    Tell(env, JVMTI_EVENT_FIELD_MODIFICATION, Place(method, at),
         [&] { return Box(env, type, value); });
  };
  on.MonitorContendedEnter = AtMonitor<JVMTI_EVENT_MONITOR_CONTENDED_ENTER>;
  on.MonitorContendedEntered = AtMonitor<JVMTI_EVENT_MONITOR_CONTENDED_ENTERED>;
  on.MonitorWait = AtMonitor<JVMTI_EVENT_MONITOR_WAIT, jlong>;
  on.MonitorWaited = AtMonitor<JVMTI_EVENT_MONITOR_WAITED, jboolean>;
  auto* by_event = reinterpret_cast<void**>(&callbacks) - JVMTI_MIN_EVENT_TYPE_VAL;
  by_event[87] = reinterpret_cast<void*>(OfThread<87>);
  by_event[88] = reinterpret_cast<void*>(OfThread<88>);
  return jvmti->AddCapabilities(&all) | jvmti->SetEventCallbacks(&on, sizeof callbacks) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr);
}

JNIEXPORT void Java_Agent_enable(JNIEnv* env, jclass, jint event, jthread thread, jboolean on) {
  Succeeded(env, jvmti->SetEventNotificationMode(on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                                 static_cast<jvmtiEvent>(event), thread));
}

JNIEXPORT void Java_Agent_breakpoint(JNIEnv* env, jclass, jobject reflected, jint line,
                                     jboolean on) {
  jmethodID method = env->FromReflectedMethod(reflected);
  const jlocation at = LinesOf(method)[line].start_location;
  Succeeded(env, on ? jvmti->SetBreakpoint(method, at) : jvmti->ClearBreakpoint(method, at));
}

JNIEXPORT void Java_Agent_watch(JNIEnv* env, jclass, jobject reflected, jboolean writes,
                                jboolean on) {
  jfieldID field = env->FromReflectedField(reflected);
  auto holder = static_cast<jclass>(env->CallObjectMethod(
      reflected, env->GetMethodID(env->GetObjectClass(reflected), "getDeclaringClass",
                                  "()Ljava/lang/Class;")));
  const jvmtiInterface_1& table = *jvmti->functions;
  const auto set = writes ? table.SetFieldModificationWatch : table.SetFieldAccessWatch;
  const auto clear = writes ? table.ClearFieldModificationWatch : table.ClearFieldAccessWatch;
  Succeeded(env, (on ? set : clear)(jvmti, holder, field));
}

JNIEXPORT void Java_Agent_notifyPop(JNIEnv* env, jclass, jthread thread, jint depth) {
  Succeeded(env, jvmti->NotifyFramePop(thread, depth));
}

JNIEXPORT void Java_Agent_suspend(JNIEnv* env, jclass, jthread thread, jboolean on) {
  Succeeded(env, on ? jvmti->SuspendThread(thread) : jvmti->ResumeThread(thread));
}

JNIEXPORT void Java_Agent_suspendAllVirtual(JNIEnv* env, jclass, jboolean on) {
  Succeeded(env, CallNumber(on ? 118 : 119, jint{0}, static_cast<jthread*>(nullptr)));
}

JNIEXPORT jint Java_Agent_state(JNIEnv* env, jclass, jthread thread) {
  jint state = 0;
  Succeeded(env, jvmti->GetThreadState(thread, &state));
  return state;
}

JNIEXPORT jstring Java_Agent_trace(JNIEnv* env, jclass, jthread thread) {
  jvmtiFrameInfo frames[64];
  jint count = 0;
  if (!Succeeded(env, jvmti->GetStackTrace(thread, 0, std::size(frames), frames, &count)))
    return nullptr;
  std::string names;
  for (const jvmtiFrameInfo& frame : std::span(frames, count)) names += NameOf(frame.method) + ' ';
  return env->NewStringUTF(names.c_str());
}

JNIEXPORT jstring Java_Agent_monitors(JNIEnv* env, jclass, jthread thread) {
  jint count = 0;
  jvmtiMonitorStackDepthInfo* owned = nullptr;
  jobject contended = nullptr;
  if (!Succeeded(env, jvmti->GetOwnedMonitorStackDepthInfo(thread, &count, &owned)) ||
      !Succeeded(env, jvmti->GetCurrentContendedMonitor(thread, &contended))) {
    return nullptr;
  }
  std::string text;
  for (const auto& [monitor, depth] : std::span(owned, count)) {
    jmethodID method = nullptr;
    jlocation location = 0;
    jvmti->GetFrameLocation(thread, depth, &method, &location);
    text += "has " + SignatureOf(env->GetObjectClass(monitor)) + " in " + NameOf(method) + ", ";
  }
  text +=
      "wants " + (contended != nullptr ? SignatureOf(env->GetObjectClass(contended)) : "nothing");
  return env->NewStringUTF(text.c_str());
}

JNIEXPORT jobject Java_Agent_get(JNIEnv* env, jclass, jthread thread, jint depth, jstring name) {
  const auto [slot, type] = FindVariable(env, thread, depth, name);
  jvalue value{};
  const jvmtiError error = type == 'I'   ? jvmti->GetLocalInt(thread, depth, slot, &value.i)
                           : type == 'J' ? jvmti->GetLocalLong(thread, depth, slot, &value.j)
                           : type == 'D' ? jvmti->GetLocalDouble(thread, depth, slot, &value.d)
                                         : jvmti->GetLocalObject(thread, depth, slot, &value.l);
  return Succeeded(env, error) ? Box(env, type, value) : nullptr;
}

// The value's own class picks the function.
JNIEXPORT void Java_Agent_set(JNIEnv* env, jclass, jthread thread, jint depth, jstring name,
                              jobject value) {
  const jint slot = FindVariable(env, thread, depth, name).slot;
  jclass klass = env->GetObjectClass(value);
  const std::string type = SignatureOf(klass);
  const auto field = [&](const char* descriptor) {
    return env->GetFieldID(klass, "value", descriptor);
  };
  Succeeded(env,
            type == "Ljava/lang/Integer;"
                ? jvmti->SetLocalInt(thread, depth, slot, env->GetIntField(value, field("I")))
            : type == "Ljava/lang/Long;"
                ? jvmti->SetLocalLong(thread, depth, slot, env->GetLongField(value, field("J")))
            : type == "Ljava/lang/Double;"
                ? jvmti->SetLocalDouble(thread, depth, slot, env->GetDoubleField(value, field("D")))
                : jvmti->SetLocalObject(thread, depth, slot, value));
}

JNIEXPORT void Java_Agent_pop(JNIEnv* env, jclass, jthread thread) {
  Succeeded(env, jvmti->PopFrame(thread));
}

JNIEXPORT void Java_Agent_returnEarly(JNIEnv* env, jclass, jthread thread, jint value) {
  Succeeded(env, jvmti->ForceEarlyReturnInt(thread, value));
}

JNIEXPORT void Java_Agent_stop(JNIEnv* env, jclass, jthread thread, jobject throwable) {
  Succeeded(env, jvmti->StopThread(thread, throwable));
}

}  // extern "C"
