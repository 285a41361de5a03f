// Exception handlers (JVMS 4.10.1.6): the locals before each instruction must fit the frame of
// every handler that covers it.
#include <algorithm>
#include <utility>

#include "classfile/type_checker.h"

namespace siphon {
namespace {

constexpr const char* kComplaint = "Stack map does not match the one at exception handler {}";

}  // namespace

void TypeChecker::ReadHandlers() {
  handlers_.clear();
  next_handler_bci_ = 0;
  sweep_.reset();
  if (method_->handlers.empty()) return;
  const Type throwable = types_.Named("java/lang/Throwable");
  for (const auto [start, end, handler, catch_type] : method_->handlers) {
    if (!StartsInstruction(start)) {
      return FailFormat(fmt::format("Illegal exception table start_pc {}", start));
    }
    if (end != marks_.size() && !StartsInstruction(end)) {
      return FailFormat(fmt::format("Illegal exception table end_pc {}", end));
    }
    if (!StartsInstruction(handler)) {
      return FailFormat(fmt::format("Illegal exception table handler_pc {}", handler));
    }
    const Type caught = catch_type != 0 ? types_.OfClassEntry(catch_type) : throwable;
    if (!types_.IsAssignable(caught, throwable)) {
      bci_ = handler;
      return Fail(
          fmt::format("Catch type is not a subclass of Throwable in exception handler {}", handler),
          fmt::format("Type {} (constant pool {}) is not assignable to 'java/lang/Throwable'",
                      types_.Describe(caught), catch_type));
    }
    handlers_.push_back({start, end, handler, caught, nullptr});
  }
}

void TypeChecker::CheckHandlers() {
  const int version = 2 * now() + (this_is_uninitialized_ ? 1 : 0);
  if (bci_ < next_handler_bci_ && handlers_version_ == version) return;
  handlers_version_ = version;
  handlers_.size() <= kFew ? CheckEachHandler() : SweepHandlers();
}

void TypeChecker::CheckEachHandler() {
  next_handler_bci_ = marks_.size();
  steps_ += handlers_.size();
  for (Handler& handler : handlers_) {
    if (bci_ < handler.start_pc) {
      next_handler_bci_ = std::min<int>(next_handler_bci_, handler.start_pc);
    } else if (bci_ < handler.end_pc) {
      CheckHandler(handler);
      if (failed()) return;
    }
  }
}

void TypeChecker::CheckHandler(Handler& handler) {
  if (handler.frame == nullptr) {
    if (method_->max_stack == 0) return Fail("Operand stack overflow", "Exceeded max stack size.");
    handler.frame = FrameAt(handler.handler_pc);
    if (handler.frame == nullptr) return;
    MatchStackFully({&handler.caught, 1}, *handler.frame, kComplaint);
  }
  MatchLocals(*handler.frame, kComplaint);
}

// A handler's whole frame is matched where its range starts. From then on only the locals that
// change are looked at, each once for all handlers.
void TypeChecker::SweepHandlers() {
  if (!sweep_) {
    std::ranges::stable_sort(handlers_, {}, &Handler::start_pc);
    sweep_.emplace(Sweep{}).ends.resize(2 * declared_locals_.size());
  }
  Sweep& sweep = *sweep_;
  bool fits = !this_is_uninitialized_ || bci_ >= sweep.end_of_initialized_this;
  for (; fits && sweep.checked_at < now(); ++sweep.checked_at) {
    fits = SuitsStartedHandlers(changed_locals_[sweep.checked_at]);
  }
  if (!fits) return CheckEachHandler();  // For the message.

  for (; sweep.started < handlers_.size() && handlers_[sweep.started].start_pc <= bci_;
       ++sweep.started) {
    Handler& handler = handlers_[sweep.started];
    CheckHandler(handler);
    if (failed()) return;
    if (!handler.frame->this_is_uninitialized) {
      sweep.end_of_initialized_this = std::max(sweep.end_of_initialized_this, handler.end_pc);
    }
    if (handler.frame->local_count == 0) continue;
    for (size_t at = declared_locals_.size() + handler.frame->last_local; at != 0; at /= 2) {
      sweep.ends[at] = std::max(sweep.ends[at], handler.end_pc);
    }
  }
  next_handler_bci_ =
      sweep.started < handlers_.size() ? handlers_[sweep.started].start_pc : marks_.size();
}

// Goes through the handlers that have started since the slot last had this type, or through the
// types that frames declare for the slot, whichever are fewer.
bool TypeChecker::SuitsStartedHandlers(int slot) {
  const Type type = locals_[slot];
  const size_t started = sweep_->started;
  const size_t first = std::exchange(sweep_->suited[uint64_t{type.bits()} << 16 | slot], started);
  const std::span<const uint32_t> declared = declared_locals_.AtSlot(slot);
  steps_ += 1 + std::min(started - first, declared.size());
  if (started - first <= declared.size()) {
    const auto since = std::span(handlers_).subspan(first, started - first);
    return std::ranges::all_of(since, [&](const Handler& handler) {
      return bci_ >= handler.end_pc || slot >= handler.frame->local_count ||
             types_.IsAssignable(type, declared_locals_.TypeAt(handler.frame->last_local, slot));
    });
  }
  return std::ranges::all_of(declared, [&](uint32_t node) {
    const Type wanted = declared_locals_[node].type;
    return wanted == type || wanted == Type::kTop || !IsWantedByHandler(node) ||
           types_.IsAssignable(type, wanted);
  });
}

// Whether the frame of a handler that covers this instruction has that declared local.
bool TypeChecker::IsWantedByHandler(uint32_t node) {
  size_t low = declared_locals_.size() + node;
  size_t high = declared_locals_.size() + declared_locals_.EndOfDescendants(node);
  for (; low < high; low /= 2, high /= 2) {
    if (low % 2 != 0 && sweep_->ends[low++] > bci_) return true;
    if (high % 2 != 0 && sweep_->ends[--high] > bci_) return true;
  }
  return false;
}

}  // namespace siphon
