#include "runtime/redefinition/new_version.h"

#include <algorithm>

#include "base/flags.h"
#include "metaspace/intrinsics.h"
#include "releases/release.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/verification.h"
#include "runtime/loading/class_builder.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/unloading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/collection.h"
#include "runtime/redefinition/class_files.h"
#include "runtime/redefinition/equivalence.h"
#include "runtime/redefinition/shape.h"

namespace siphon {
namespace {

bool IsChecked(const Class* klass) {
  return klass->loader() == BootLoaderData() ? flags.verify_local : flags.verify_remote;
}

Refusal Parse(const Class* klass, Bytes bytes, ClassFile& file) {
  const ParseOptions options = {.expected_name = klass->name->view(),
                                .trusted = !IsChecked(klass),
                                .enable_preview = ArePreviewClassesEnabled(),
                                .newest_version = LinkedRelease().newest_class_file};
  switch (ParseClassFile(bytes, options, file).kind) {
    case ClassError::kNone:
      return Refusal::kNone;
    case ClassError::kUnsupportedClassVersion:
      return Refusal::kUnsupportedVersion;
    case ClassError::kNoClassDefFound:
      return Refusal::kNameChanged;
    default:
      return Refusal::kMalformed;
  }
}

void AdoptMethods(Class* klass, Class* version) {
  constexpr uint16_t kOfOwnCode = Method::kReplaced | Method::kSharesSubroutines;
  for (uint32_t i = 0; i < version->methods.size(); ++i) {
    const Method& declared = klass->methods[i];
    Method& method = version->methods[i];
    method.holder = klass;
    method.flags = (declared.flags & ~kOfOwnCode) | Method::kOfVersion;
    method.dispatch_key = Address32(version);
    // Any other intrinsic stands for the declared code. Of these, the first registers finalizers,
    // and the second is passed over in the search for a caller.
    if (declared.intrinsic == Intrinsic::kObjectInit ||
        declared.intrinsic == Intrinsic::kReflectInvoke) {
      method.intrinsic = declared.intrinsic;
    }
  }
}

// The library drops what it has cached by reflection once this count differs.
void CountRedefinition(const Class* root) {
  const uint32_t offset =
      ClassOf(CoreClass::kClass)->FindDeclaredField("classRedefinedCount")->offset;
  const MutexLock lock(HierarchyLock());
  for (std::vector<const Class*> left = {root}; !left.empty();) {
    const Class* klass = left.back();
    left.pop_back();
    ++MirrorOf(klass)->At<uint32_t>(offset);
    for (const Class* sub = klass->first_subclass; sub != nullptr; sub = sub->next_sibling) {
      left.push_back(sub);
    }
  }
}

}  // namespace

NewVersion::~NewVersion() {
  if (version_ != nullptr) FetchAdd(version_->owner->pins, -1U);
}

Refusal NewVersion::Build(Thread& self, Bytes file, Bytes start, bool lacks_stack_maps) {
  ClassFile parsed;
  Refusal refusal = Parse(klass_, file, parsed);
  if (refusal == Refusal::kNone) refusal = MatchShape(*klass_, parsed);
  if (refusal != Refusal::kNone) return refusal;
  const bool is_doubted =
      IsChecked(klass_) || (flags.verify_remote && LinkedRelease().verifies_redefined_library);
  const bool verifies = is_doubted && !lacks_stack_maps && !IsReflectionAccessor(klass_);
  if (Make(self, parsed).threw() || Link(self, file, verifies).threw()) {
    const bool is_out_of_memory = IsPending(self, CoreClass::kOutOfMemoryError);
    self.TakeException();
    return is_out_of_memory ? Refusal::kOutOfMemory : Refusal::kFailsVerification;
  }
  const Array32<uint8_t> copy = version_->owner->arena.NewArray<uint8_t>(start.size());
  std::ranges::copy(start, copy.begin());
  start_ = {copy.begin(), copy.size()};
  lacks_stack_maps_ = lacks_stack_maps;
  for (uint32_t i = 0; i < klass_->methods.size(); ++i) {
    differs_.push_back(!HaveSameCode(klass_->methods[i], version_->methods[i]));
  }
  return Refusal::kNone;
}

ThrowOr<void> NewVersion::Make(Thread& self, const ClassFile& file) {
  ClassHistory& history = HistoryOf(klass_);
  if (history.keeper == nullptr) {
    Ref<> keeper = TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), 1));
    history.keeper = klass_->owner->NewRoot(Encode(keeper));
  }
  UnloadIfTextsPileUp(self);
  TRY(EnsureMetaspace(self, 2 * file.bytes.size()));
  version_ = BuildClass({.file = file,
                         .name = klass_->name,
                         .owner = NewLoaderData(klass_->loader()),
                         .package = klass_->package,
                         .super = klass_->super,
                         .interfaces = {klass_->interfaces.begin(), klass_->interfaces.end()}});
  version_->flags |= Class::kVersion;
  version_->details->history = &history;
  version_->pool.resolved[file.this_class] = Address32(klass_);
  AdoptMethods(klass_, version_);
  AddToOwner(version_);
  // Its own mirror only holds its LoaderData, and no program sees it.
  TRY(CreateMirror(self, version_, {}, {}));
  version_->mirror = klass_->mirror;
  version_->owner->NewRoot(*klass_->mirror);
  return {};
}

ThrowOr<void> NewVersion::Link(Thread& self, Bytes file, bool verifies) {
  if (verifies) {
    KeepBytesForVerification(*version_, file);
    const ThrowOr<void> verified = Verify(self, version_);
    DropUnverifiedBytes(*version_);
    TRY(verified);
  }
  TRY(RemoveSubroutines(self, version_));
  version_->state = ClassState::kLinked;
  return {};
}

void NewVersion::Install() {
  ClassHistory& history = *klass_->details->history;
  history.file = start_;
  history.lacks_stack_maps = lacks_stack_maps_;
  history.current = version_;
  history.method_distance =
      Address32(version_->methods.begin()) - Address32(klass_->methods.begin());
  Decode<ObjectArray>(*history.keeper)->Set(0, Decode(*version_->owner->holder));
  for (uint32_t i = 0; i < klass_->methods.size(); ++i) {
    Method& declared = klass_->methods[i];
    if (differs_[i] != declared.Has(Method::kReplaced)) declared.flags ^= Method::kReplaced;
  }
  CountRedefinition(klass_);
}

}  // namespace siphon
