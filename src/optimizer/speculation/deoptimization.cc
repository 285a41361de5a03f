#include "optimizer/speculation/deoptimization.h"

#include <cstdlib>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "base/native_memory.h"
#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "codegen/compilation_report.h"
#include "codegen/compiler_accounts.h"
#include "codegen/frame_edits.h"
#include "codegen/optimizer_journal.h"
#include "codegen/stubs.h"
#include "codegen/tiers.h"
#include "optimizer/compilation.h"
#include "optimizer/frames.h"
#include "optimizer/reuse/code_store.h"
#include "optimizer/speculation/pending_text.h"
#include "optimizer/speculation/virtual_objects.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/trace_seed.h"
#include "runtime/linking/resolution.h"
#include "runtime/objects/overdraft.h"
#include "thread/monitors.h"
#include "thread/vm_events.h"

namespace siphon::optimizer {
namespace {

constexpr const char* kResumptionArea = "native memory to deoptimize";

constexpr int kLinkageBytes = 16;  // The return address and the caller's fp.
// A method that has lost its code more often than this stays in the baseline.
constexpr int kMostInvalidations = 40;
constexpr int kMostRecompilationsForHandlers = 10;

constexpr const char* kReasonNames[] = {
    "exception",  "caught",     "unreached",  "unresolved", "null",      "range",     "type",
    "arithmetic", "loop check", "loop guard", "intrinsic",  "by design", "full heap", "long loop"};

uint64_t& WordAt(const Frame& frame, Place place) {
  const auto number = static_cast<int>(place.number);
  return *reinterpret_cast<uint64_t*>(place.tag == Place::kSlot
                                          ? frame.fp + int64_t{number} * kSlotSize
                                          : frame.sp + SavedRegisterOffset(number));
}

SiteFrame InnermostFrame(const Site& site) {
  std::optional<SiteFrame> innermost;
  site.ForEachFrame([&](SiteFrame& frame) { return (innermost = frame, false); });
  return *innermost;
}

void Report(const Frame& frame, const Site& site, const char* reason) {
  CountDeoptimization();
  AccountDeoptimized(*frame.code, reason);
  const SiteFrame innermost = InnermostFrame(site);
  NoteDeoptimization(*frame.method, *innermost.method, innermost.bci, reason);
  vm_events.deoptimized.Post(*innermost.method, innermost.bci, reason);
  if (!ReportsCompilations() && !IsLogged(LogTags::kDeoptimization)) return;
  const std::string line = fmt::format("deoptimize {}: {} at {} @{}", frame.method->FullName(),
                                       reason, innermost.method->FullName(), innermost.bci);
  LOG(kDeoptimization, kInfo, "{}", line);
  ReportCompilation(line);
}

Resumption* NewResumption(Continuation next, uintptr_t end) {
  const size_t bytes = end - next.sp;
  void* memory = Reallocate(nullptr, sizeof(Resumption) + bytes, kResumptionArea);
  std::memset(memory, 0, sizeof(Resumption) + bytes);
  return new (memory) Resumption{next, 0, bytes / kSlotSize};
}

class Deoptimizer {
 public:
  Deoptimizer(Thread& self, const Frame& frame, const Site& site)
      : self_(self), frame_(frame), site_(site), scope_(self), objects_(self, site.ReadObjects()) {}

  // With an exception pending, the new frames are unwound.
  Resumption* Run() {
    const Handle<> exception = scope_.New(self_.TakeException());
    ReadFrames(!exception.is_null());
    const std::unique_ptr<FrameEdits> edits = tiers->take_frame_edits(self_, frame_);
    if ((edits == nullptr || !Apply(*edits)) && !RebuildObjects()) return Abandon();
    if (!CompleteTexts()) return Abandon();
    GrowTraces();
    // Slower code makes its objects where it may fail to, and so cannot add to the debt.
    if (IsHeapOverdrawn()) Discard(*frame_.code);
    self_.pending_exception = Encode(exception.get());
    Resumption* resumption = WriteFrames();
    MoveLocks();
    return resumption;
  }

  // Empty if there is no room for them.
  std::span<const NarrowRef> ObjectsAlone() {
    return RebuildObjects() ? objects_.handles() : std::span<NarrowRef>();
  }

 private:
  struct Activation {
    SiteFrame where;
    std::vector<SavedValue> values;
    uintptr_t fp = 0;
  };

  SavedValue Read(Place place) {
    uint64_t bits = place.number;
    if (place.tag == Place::kVirtual) return {0, objects_.Find(place.number), true};
    if (place.tag == Place::kRegister || place.tag == Place::kSlot) bits = WordAt(frame_, place);
    if (place.tag == Place::kObject) {
      bits = reinterpret_cast<NarrowBits*>(frame_.code->start() +
                                           SiteTableHeader::Of(*frame_.code).objects_offset)[bits];
    }
    if (!place.is_reference) return {place.WithAddend(bits)};
    return {0, scope_.New(Decode(RefFromBits(bits))).slot()};
  }

  bool RebuildObjects() {
    return objects_.Rebuild(frame_.fp, [&](Place place) { return Read(place); });
  }

  bool CompleteTexts() {
    return std::ranges::all_of(activations_, [&](const Activation& activation) {
      return std::ranges::all_of(activation.values, [&](const SavedValue& value) {
        return value.handle == nullptr || CompletePendingText(self_, Handle<>(value.handle));
      });
    });
  }

  void GrowTraces() {
    for (NarrowRef& slot : objects_.handles()) {
      const Handle<> object(&slot);
      if (!object->IsInstanceOf(ClassOf(CoreClass::kThrowable))) continue;
      SetOrGrowBacktrace(self_, object, object->GetReference(core.offsets.throwable_backtrace),
                         frame_.fp);
    }
  }

  void ReadFrames(bool is_throwing) {
    site_.ForEachFrame([&](SiteFrame& where) {
      Activation& activation = *activations_.insert(activations_.begin(), Activation{where});
      for (int i = 0; i < where.slot_count + where.lock_count; ++i) {
        activation.values.push_back(Read(where.places.ReadPlace()));
      }
      return true;
    });
    const SiteFrame& top = activations_.back().where;
    if (top.resume == FrameState::Resume::kInCall && !is_throwing) {
      result_ = Read({Place::kRegister, ResultType(top) == BasicType::kReference, 0});
    }
  }

  static BasicType ResultType(const SiteFrame& caller) {
    const Instruction invoke(caller.method->code->bytes(), caller.bci);
    const std::string_view descriptor =
        caller.method->version()->pool.member_descriptor(invoke.pool_index())->view();
    return BasicTypeOf(ResultDescriptor(descriptor)[0]);
  }

  static uintptr_t ReturnAddress(const SiteFrame& caller) {
    const bool is_long = Instruction(caller.method->code->bytes(), caller.bci).length() == 5;
    return stubs.interpreter_return[is_long][SlotCount(ResultType(caller))];
  }

  // False if the objects are still to be made.
  bool Apply(const FrameEdits& edits) {
    for (const FrameEdits::Slot& edit : edits.slots) {
      activations_[edit.activation].values[edit.slot] = {edit.bits, edit.object};
    }
    std::ranges::transform(edits.objects, objects_.handles().begin(),
                           [](const NarrowRef* object) { return *object; });
    return !edits.objects.empty();
  }

  // Handlers have kept megabytes of rebuilt objects in a full heap. The caller gets the error.
  Resumption* Abandon() {
    static_cast<void>(ThrowOutOfMemory(self_, Exhausted::kHeap));
    ReleaseFrameLocks(self_, frame_.fp);
    // This thaws the caller, at which the anchor is about to point.
    for (FrameWalker walker(self_); !walker.done() && walker.frame().fp <= frame_.fp;)
      walker.Next();
    const uintptr_t sp = frame_.fp + kSlotSize * (1 + size_t{frame_.method->argument_slots});
    Resumption* resumption =
        NewResumption({stubs.unwind_from_call, frame_.At<uintptr_t>(0), sp, 0}, sp + kSlotSize);
    resumption->words()[0] = frame_.At<uintptr_t>(kSlotSize);
    return resumption;
  }

  Resumption* WriteFrames() {
    const uintptr_t end =
        frame_.fp + kLinkageBytes + size_t{frame_.method->argument_slots} * kSlotSize;
    uintptr_t sp = end;
    for (Activation& activation : activations_) {
      const int arguments = activation.where.method->argument_slots;
      activation.fp = sp - static_cast<size_t>(arguments) * kSlotSize - kLinkageBytes;
      sp = activation.fp + SlotOffset(activation.where.slot_count, arguments) + kSlotSize;
    }
    const Activation& top = activations_.back();
    Continuation next{stubs.interpreter_resume, top.fp, sp, result_.get()};
    if (self_.has_exception()) {
      next = {stubs.unwind_from_call, top.fp, sp - kSlotSize, 0};
    } else if (top.where.resume == FrameState::Resume::kInCall) {
      next.pc = ReturnAddress(top.where);
    }
    Resumption* resumption = NewResumption(next, end);
    const auto word = [&](uintptr_t address) -> uint64_t& {
      return resumption->words()[(address - next.sp) / kSlotSize];
    };
    if (self_.has_exception()) word(next.sp) = stubs.interpreter_return[0][0];
    const Activation* caller = nullptr;
    for (const Activation& activation : activations_) {
      const SiteFrame& where = activation.where;
      MethodState& state = StateOf(*where.method);
      word(activation.fp) = caller != nullptr ? caller->fp : frame_.At<uintptr_t>(0);
      word(activation.fp + kSlotSize) =
          caller != nullptr ? ReturnAddress(caller->where) : frame_.At<uintptr_t>(kSlotSize);
      word(activation.fp + kStateOffset) =
          Address32(&state) | uint64_t{Address32(state.quick_code() + where.bci)} << 32;
      for (int slot = 0; slot < where.slot_count; ++slot) {
        word(activation.fp + SlotOffset(slot, where.method->argument_slots)) =
            activation.values[slot].get();
      }
      caller = &activation;
    }
    return resumption;
  }

  // Each lock goes to the frame that took it, and those that were eliminated are taken now.
  void MoveLocks() {
    const auto owner = [](const LockEntry& entry) {
      return entry.frame & ~LockEntry::kRecursiveBit;
    };
    const auto old_owner = static_cast<uint32_t>(frame_.fp);
    LockEntry* first = self_.lock_top;
    while (first != self_.lock_base && owner(first[-1]) == old_owner) --first;
    for (auto activation = activations_.rbegin(); activation != activations_.rend(); ++activation) {
      for (const SavedValue& lock :
           std::span(activation->values).last(activation->where.lock_count)) {
        if (lock.is_virtual) {
          MonitorEnter(self_, Decode(*lock.handle), activation->fp);
          continue;
        }
        for (LockEntry* entry = self_.lock_top; entry-- != first;) {
          if (BitsOf(entry->object) != lock.get() || owner(*entry) != old_owner) continue;
          entry->frame += static_cast<uint32_t>(activation->fp) - old_owner;
          break;
        }
      }
    }
    std::stable_sort(first, self_.lock_top, [&](const LockEntry& a, const LockEntry& b) {
      return old_owner - owner(a) < old_owner - owner(b);
    });
    for (LockEntry* entry = first; entry != self_.lock_top; ++entry) {
      const bool is_recursive = std::any_of(self_.lock_base, entry, [&](const LockEntry& older) {
        return older.object == entry->object;
      });
      entry->frame = owner(*entry) | (is_recursive ? LockEntry::kRecursiveBit : 0);
    }
  }

  Thread& self_;
  const Frame frame_;
  const Site site_;
  HandleScope scope_;
  VirtualObjects objects_;
  std::vector<Activation> activations_;  // The outermost first.
  SavedValue result_;
};

// Nothing has run yet, so the call is simply made again.
Resumption* RepeatCall(const Thread& self, const Frame& frame, SiteFrame entered) {
  for (int slot = 0; slot < entered.slot_count; ++slot) {
    const Place place = entered.places.ReadPlace();
    if (place.tag == Place::kDead) continue;
    frame.At<uint64_t>(SlotOffset(slot, frame.method->argument_slots)) = WordAt(frame, place);
  }
  const uintptr_t entry = self.tracers != 0 || self.is_unwinding_watched
                              ? InterpretedEntry(*frame.method)
                              : LoadAcquire(frame.method->entry);
  auto* resumption =
      static_cast<Resumption*>(Reallocate(nullptr, sizeof(Resumption), kResumptionArea));
  *resumption = {
      {entry, frame.At<uintptr_t>(0), frame.fp + kSlotSize, 0}, Address32(frame.method), 0};
  return resumption;
}

// A handler whose class is not resolved yet counts.
bool MayCatch(const Thread& self, const SiteFrame& frame) {
  for (const ExceptionHandler& handler : frame.method->code->handlers()) {
    if (frame.bci < handler.start_pc || frame.bci >= handler.end_pc) continue;
    if (handler.catch_type == 0) return true;
    const Class* type = PeekClass(frame.method->version(), handler.catch_type);
    if (type == nullptr || self.exception()->IsInstanceOf(type)) return true;
  }
  return false;
}

}  // namespace

void Discard(CompiledCode& code) {
  if (code.is_retired) return;
  RetireCode(code);
  code_store->note_discarded_code(*code.method, code.entry_bci);
  MethodState& state = StateOf(*code.method);
  if (++state.invalidations >= kMostInvalidations) state.is_not_optimizable = true;
  state.patience = 0;
  // Long enough for the profile to learn of what has changed.
  state.baseline_countdown = static_cast<int32_t>(
      std::min<int64_t>(flags.optimizer_threshold * MethodState::kCallWeight / 2, INT32_MAX));
}

void Invalidate(CompiledCode& code) {
  Discard(code);
  SiteTableHeader::Of(code).is_invalid = 1;
  for (const CodePosition& position : code.positions) {
    if (Site(code, position.info).kind == SiteKind::kAfterCall)
      PlantTrap(code.start() + position.pc_offset);
  }
}

Resumption* DeoptimizeNewestFrame(Thread& self) {
  const Frame frame = FrameWalker(self).frame();
  const Site site = *Site::At(*frame.code, frame.pc);
  const SiteFrame innermost = InnermostFrame(site);
  const bool is_invalid = site.kind == SiteKind::kAfterCall;
  if (!is_invalid && site.reason == TrapReason::kStayedHot) {
    CodeStayedHot(self, *frame.code);
    return Deoptimizer(self, frame, site).Run();
  }
  Report(frame, site,
         is_invalid ? "broken assumption" : kReasonNames[static_cast<int>(site.reason)]);
  if (innermost.bci == kEntryBci) return RepeatCall(self, frame, innermost);
  if (!is_invalid && site.recompiles) {
    RecordTrap(*innermost.method, innermost.bci, site.reason);
    Discard(*frame.code);
  }
  return Deoptimizer(self, frame, site).Run();
}

}  // namespace siphon::optimizer

namespace siphon {

using optimizer::Place;
using optimizer::Site;
using optimizer::SiteFrame;

bool WalkInlinedMethods(const Frame& frame, FunctionRef<bool(Method*, int bci)> visit) {
  const std::optional<Site> site = Site::At(*frame.code, frame.pc);
  if (!site) return visit(frame.method, kEntryBci);  // For the crash report.
  return site->ForEachFrame([&](SiteFrame& inlined) { return visit(inlined.method, inlined.bci); });
}

void VisitOptimizedFrame(const Frame& frame, SlotVisitor visit) {
  Site::At(*frame.code, frame.pc)->ForEachReference([&](Place place) {
    visit(reinterpret_cast<NarrowRef&>(optimizer::WordAt(frame, place)));
  });
}

std::optional<Continuation> UnwindOptimizedFrame(Thread& self, const Frame& frame) {
  const auto& header = optimizer::SiteTableHeader::Of(*frame.code);
  // Only the newest frame can be at an allocation.
  if (header.has_handlers == 0 && header.is_invalid == 0 && frame.fp != self.anchor.fp) return {};
  const Site site = *Site::At(*frame.code, frame.pc);
  // A tool hears of an exception's end, and of a frame's, only from the interpreter's frames.
  const bool is_watched = self.is_unwinding_watched;
  if (site.landing != 0 && header.is_invalid == 0 && !is_watched) {
    return Continuation{frame.code->start() + site.landing, frame.fp, frame.fp - header.frame_size,
                        BitsOf(Encode(self.TakeException()))};
  }
  if (site.reason == TrapReason::kMovedAllocation) {
    // The program allocates nothing here, and may be in a `finally` or just before its `try`. So it
    // goes on in the interpreter, until one of its own allocations fails.
    self.TakeException();
    optimizer::Report(frame, site, optimizer::kReasonNames[static_cast<int>(site.reason)]);
    optimizer::Discard(*frame.code);
  } else if (site.ForEachFrame([&](SiteFrame& inlined) {
               const bool is_wanted =
                   is_watched && header.is_invalid != 0 && inlined.bci != kEntryBci;
               return !is_wanted && !optimizer::MayCatch(self, inlined);
             })) {
    if (header.is_invalid != 0) tiers->take_frame_edits(self, frame);
    return {};
  } else if (!is_watched) {
    optimizer::Report(frame, site, "exception");
    // The interpreter records the way to the handler, and the next compilation follows it.
    if (StateOf(*frame.method).invalidations < optimizer::kMostRecompilationsForHandlers) {
      optimizer::Discard(*frame.code);
    }
  }
  const optimizer::Resumption* resumption = optimizer::Deoptimizer(self, frame, site).Run();
  return Continuation{optimizer::ResumptionStub(), frame.fp, frame.sp,
                      reinterpret_cast<uint64_t>(resumption)};
}

bool AllocateReplacedObjects(Thread& self, const Frame& frame, FrameEdits& edits) {
  optimizer::Deoptimizer deoptimizer(self, frame, *Site::At(*frame.code, frame.pc));
  ++self.critical_depth;  // The frame may be in a continuation, and must stay where it is.
  for (const NarrowRef object : deoptimizer.ObjectsAlone()) {
    edits.objects.push_back(NewGlobalHandle(Decode(object)));
  }
  --self.critical_depth;
  return !edits.objects.empty();
}

Continuation ResumeWithWords(Continuation next, std::span<const uint64_t> words) {
  optimizer::Resumption* resumption = optimizer::NewResumption(next, next.sp + words.size_bytes());
  std::ranges::copy(words, resumption->words());
  return {optimizer::ResumptionStub(), next.fp, next.sp, reinterpret_cast<uint64_t>(resumption)};
}

}  // namespace siphon
