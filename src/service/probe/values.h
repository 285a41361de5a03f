// How the probe names and shows objects, classes and values. The caller is running; nothing here
// collects.
#pragma once

#include <vector>

#include "heap/object.h"
#include "service/probe/json.h"
#include "thread/stack_walk.h"

namespace siphon::probe {

// A number that stays with the object as it moves, and does not keep it alive. The numbers that
// were asked for longest ago expire.
int64_t IdOf(Ref<> object);
// Null if the object has died or its number has expired.
Ref<> ObjectWithId(int64_t id);
void ForgetObjects();

// Null unless such a class is loaded. It stays so until the caller next polls.
Class* ClassWithId(int64_t id);
// "java.lang.String[]"
std::string NameOf(const Class* klass);
bool IsInLibrary(const Class* klass);
const char* SpaceOf(Ref<> object);
int AgeOf(Ref<> object);
std::string ThreadName(const Thread& thread);
// A virtual thread without a name is known by its id.
std::string ThreadName(Ref<> java_thread);
const char* NameOf(Tier tier);
// As java.lang.Thread.State has them.
const char* NameOf(ThreadStatus status);
// Its first 200 characters.
std::string Excerpt(Ref<String> string);

// The fields of an instance by ascending offset; a mirror's include the statics that it holds.
std::vector<const Field*> FieldsOf(Ref<> object);
// Null if it has none.
const Field* FieldOf(Ref<> object, std::string_view name);
// The value of that field. Null too if `object` is.
Ref<> Follow(Ref<> object, std::string_view name);

// Each of these adds members to the open JSON object.
// `object`, `class`, and for some classes `text`, `length`, `describes` or `thread`.
void WriteReference(Json& out, Ref<> object);
// `type` and `value`, or for a reference that is not null, `type` and the above.
void WriteValue(Json& out, BasicType type, const void* place);
// The header, and at most `limit` fields or elements. `seen` gets what those refer to.
void WriteObject(Json& out, Ref<> object, size_t limit, std::vector<Ref<>>* seen = nullptr);
// `classId`, `class`, `methodIndex`, `method` and `descriptor`.
void WriteMethodName(Json& out, const Method& method);

}  // namespace siphon::probe
