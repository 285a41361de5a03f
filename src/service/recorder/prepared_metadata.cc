#include "service/recorder/prepared_metadata.h"

#include <algorithm>

#include "jdk/library_objects.h"
#include "releases/recorder_release.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "service/recorder/event_class.h"
#include "service/recorder/library_fields.h"
#include "service/recorder/recording.h"

namespace siphon::recorder {
namespace {

// The metadata names its strings by their place in a table, so one can be exchanged for another.
// These numbers, which are no other string's text, stand in for the run's values.
constexpr int64_t kLocaleMark = INT64_MIN + 1, kOffsetMark = INT64_MIN + 2,
                  kSavingsMark = INT64_MIN + 3;

struct PreparedMetadata {
  Array32<char> bytes;
  size_t event_class_count;
};
SIPHON_STATE PreparedMetadata prepared{};

// False if the metadata lacks it.
bool Replace(std::string& metadata, int64_t mark, std::string_view value) {
  const std::string digits = std::to_string(mark);
  Encoder old, fresh;
  old.Utf16(std::u16string(digits.begin(), digits.end()));
  fresh.Utf8(value);
  const size_t place = metadata.find(old.view());
  if (place != std::string::npos) metadata.replace(place, old.size(), fresh.view());
  return place != std::string::npos;
}

ThrowOr<Handle<>> New(Thread& self, std::string_view name, std::string_view descriptor = "()V",
                      Handle<> argument = {}) {
  Class* klass = TRY(InitializeBootClass(self, name));
  return NewHandle(
      self, TRY(argument.slot() == nullptr ? Construct(self, klass, descriptor, {})
                                           : Construct(self, klass, descriptor, {argument})));
}

ThrowOr<Handle<>> Repository(Thread& self) {
  const Class* holder = TRY(InitializeBootClass(self, "jdk/jfr/internal/MetadataRepository"));
  return NewHandle(self, FollowStatic(holder, "instance"));
}

ThrowOr<Handle<>> SortedTypes(Thread& self) {
  constexpr char kDescriptor[] = "()Ljava/util/List;";
  Class* library = TRY(LoadBootClass(self, "jdk/jfr/internal/TypeLibrary"));
  const Handle<> repository = TRY(Repository(self));
  const Value list = TRY(
      LinkedRecorder().types_have_internal_flag
          ? CallStatic(self, library, "getVisibleTypes", kDescriptor, {})
          : CallVirtual(self, "getTypes", kDescriptor, {Follow(repository.get(), "typeLibrary")}));
  const Handle<> types = NewHandle(self, list.as_object());
  TRY(CallVirtual(self, "sort", "(Ljava/util/Comparator;)V", {types, nullptr}));
  return types;
}

// As MetadataDescriptor.write finds them. False if the metadata is not as expected.
ThrowOr<bool> FillInRegion(Thread& self, std::string& metadata) {
  Class* locales = TRY(LoadBootClass(self, "java/util/Locale"));
  Value locale = TRY(CallStatic(self, locales, "getDefault", "()Ljava/util/Locale;", {}));
  locale = TRY(CallVirtual(self, "toString", "()Ljava/lang/String;", {locale}));
  if (!Replace(metadata, kLocaleMark, ToUtf8(locale.as_object<String>()))) return false;

  Class* zones = TRY(LoadBootClass(self, "java/util/TimeZone"));
  const Handle<> zone = NewHandle(
      self, TRY(CallStatic(self, zones, "getDefault", "()Ljava/util/TimeZone;", {})).as_object());
  const int32_t offset = TRY(CallVirtual(self, "getRawOffset", "()I", {zone})).as_int();
  if (!Replace(metadata, kOffsetMark, std::to_string(offset))) return false;
  if (!LinkedRecorder().metadata_has_savings) return true;

  const Handle<> now = TRY(New(self, "java/util/Date"));
  const bool is_summer =
      TRY(CallVirtual(self, "inDaylightTime", "(Ljava/util/Date;)Z", {zone, now})).as_bool();
  const int32_t savings = TRY(CallVirtual(self, "getDSTSavings", "()I", {zone})).as_int();
  return Replace(metadata, kSavingsMark, std::to_string(is_summer ? savings : 0));
}

}  // namespace

ThrowOr<void> PrepareMetadata(Thread& self) {
  const Handle<> descriptor = TRY(New(self, "jdk/jfr/internal/MetadataDescriptor"));
  const Handle<> types = TRY(SortedTypes(self));
  TRY(CallVirtual(self, "addAll", "(Ljava/util/Collection;)Z",
                  {Follow(descriptor.get(), "types"), types}));
  Ref<> locale = TRY(NewString(self, std::to_string(kLocaleMark)));
  descriptor->SetReference(OffsetIn(descriptor.get(), "locale"), locale);
  descriptor->At<int64_t>(OffsetIn(descriptor.get(), "gmtOffset")) = kOffsetMark;
  if (LinkedRecorder().metadata_has_savings) {
    descriptor->At<int64_t>(OffsetIn(descriptor.get(), "dst")) = kSavingsMark;
  }

  const Handle<> writer = TRY(New(self, "jdk/jfr/internal/MetadataWriter",
                                  "(Ljdk/jfr/internal/MetadataDescriptor;)V", descriptor));
  const Handle<> sink = TRY(New(self, "java/io/ByteArrayOutputStream"));
  const Handle<> out =
      TRY(New(self, "java/io/DataOutputStream", "(Ljava/io/OutputStream;)V", sink));
  TRY(CallVirtual(self, "writeBinary", "(Ljava/io/DataOutput;)V", {writer, out}));
  const std::string bytes =
      CopyOfBytes(TRY(CallVirtual(self, "toByteArray", "()[B", {sink})).as_object<Array>());
  prepared = {BootLoaderData()->arena.NewArray<char>(bytes.size()), KnownEventClasses().size()};
  std::ranges::copy(bytes, prepared.bytes.begin());
  return {};
}

ThrowOr<void> OfferPreparedMetadata(Thread& self) {
  if (prepared.bytes.empty()) return {};
  // This registers the container's events again, which makes it take the metadata for stale.
  Class* recorder = TRY(LoadBootClass(self, "jdk/jfr/FlightRecorder"));
  TRY(CallStatic(self, recorder, "getFlightRecorder", "()Ljdk/jfr/FlightRecorder;", {}));
  std::string metadata(prepared.bytes.begin(), prepared.bytes.end());
  if (!TRY(FillInRegion(self, metadata))) return {};
  const Handle<> repository = TRY(Repository(self));
  SetMetadata(self, std::move(metadata));
  const uint32_t is_stale = OffsetIn(repository.get(), "staleMetadata");
  StoreRelease(repository->At<bool>(is_stale), false);
  // In this order, as a native agent may be registering a class of its own.
  if (KnownEventClasses().size() != prepared.event_class_count) {
    StoreRelease(repository->At<bool>(is_stale), true);
  }
  return {};
}

}  // namespace siphon::recorder
