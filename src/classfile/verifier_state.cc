// The locals and the stack before the current instruction, and how they are held to a declared
// frame.
//
// A large frame is not compared whole each time. Every change of a slot goes into a log, whose
// length serves as the time, and a frame that fitted once needs only the slots that changed since.
#include <algorithm>
#include <utility>

#include "classfile/type_checker.h"

namespace siphon {

// Frames are adopted in the order of the table, so each declared local is entered once.
void TypeChecker::Adopt(const Frame& frame) {
  const int changed_until = now();
  uint32_t at = frame.last_local;
  for (int i = frame.local_count - 1; i >= 0 && !IsAdopted(at, i);
       --i, at = declared_locals_[at].previous) {
    adopted_[i] = at;
    SetLocal(i, declared_locals_[at].type);
    ++steps_;
  }
  for (int i = frame.local_count; i < adopted_count_; ++i) SetLocal(i, Type::kTop);
  for (int time = adopted_at_; time < changed_until; ++time) {
    const int slot = changed_locals_[time];
    SetLocal(slot, slot < frame.local_count ? declared_locals_[adopted_[slot]].type : Type::kTop);
  }
  adopted_count_ = frame.local_count;
  adopted_at_ = now();
  this_is_uninitialized_ = frame.this_is_uninitialized;
  depth_ = frame.stack_depth;
  logged_depth_ = 0;
  std::copy_n(declared_stacks_.begin() + frame.first_stack_slot, depth_, stack_.begin());
}

void TypeChecker::ClearState() {
  Adopt({});
  changed_locals_.clear();
  changed_stack_slots_.clear();
  adopted_at_ = indexed_locals_ = indexed_stack_slots_ = 0;
  if (!uninitialized_places_.empty()) uninitialized_places_ = decltype(uninitialized_places_)();
  if (locals_.size() < method_->max_locals) {
    locals_.resize(method_->max_locals);
    adopted_.resize(method_->max_locals);
  }
  if (stack_.size() < method_->max_stack) stack_.resize(method_->max_stack);
}

void TypeChecker::LogStack() {
  for (int i = std::max(logged_depth_, 0); i < depth_; ++i) changed_stack_slots_.push_back(i);
  logged_depth_ = depth_;
}

void TypeChecker::ReplaceUninitialized(Type receiver, Type initialized) {
  if (depth_ <= kFew && method_->max_locals <= kFew) {
    std::replace(stack_.begin(), stack_.begin() + depth_, receiver, initialized);
    logged_depth_ = 0;
    for (int i = 0; i < method_->max_locals; ++i) {
      if (locals_[i] == receiver) SetLocal(i, initialized);
    }
    return;
  }
  const auto note = [&](Type type, int place) {
    ++steps_;
    if (type.is_uninitialized()) uninitialized_places_[type.bits()].push_back(place);
  };
  LogStack();
  for (; indexed_locals_ < now(); ++indexed_locals_) {
    note(locals_[changed_locals_[indexed_locals_]], changed_locals_[indexed_locals_]);
  }
  for (; indexed_stack_slots_ < std::ssize(changed_stack_slots_); ++indexed_stack_slots_) {
    const int slot = changed_stack_slots_[indexed_stack_slots_];
    note(stack_[slot], ~slot);
  }
  for (const int place : std::exchange(uninitialized_places_[receiver.bits()], {})) {
    if (place >= 0 && locals_[place] == receiver) SetLocal(place, initialized);
    if (place < 0 && ~place < depth_ && stack_[~place] == receiver) {
      stack_[~place] = initialized;
      changed_stack_slots_.push_back(~place);
    }
  }
}

void TypeChecker::MatchStack(Frame& frame, const char* complaint) {
  if (depth_ > kFew && depth_ == frame.stack_depth) {
    LogStack();
    const int time = changed_stack_slots_.size();
    const int since = std::exchange(frame.stack_matched_at, time);
    const auto fits = [&](int slot) {
      ++steps_;
      return slot >= depth_ ||
             types_.IsAssignable(stack_[slot], declared_stacks_[frame.first_stack_slot + slot]);
    };
    if (time - since < depth_ &&
        std::all_of(changed_stack_slots_.begin() + since, changed_stack_slots_.end(), fits)) {
      return;
    }
  }
  MatchStackFully(stack(), frame, complaint);
}

void TypeChecker::MatchStackFully(std::span<const Type> stack, const Frame& frame,
                                  const char* complaint) {
  steps_ += stack.size();
  if (std::ssize(stack) != frame.stack_depth) {
    return Fail(fmt::format(fmt::runtime(complaint), frame.bci),
                "Current frame's stack size doesn't match stackmap.");
  }
  for (int i = 0; i < frame.stack_depth && !failed(); ++i) {
    const Type wanted = declared_stacks_[frame.first_stack_slot + i];
    if (!types_.IsAssignable(stack[i], wanted)) {
      return FailType(fmt::format(fmt::runtime(complaint), frame.bci), stack[i], "stack", i,
                      fmt::format("{} (stack map, stack[{}])", types_.Describe(wanted), i));
    }
  }
}

// Walking down the list costs a step for each local, and stopping costs one for each change since
// the rest of the list last fitted. No more is spent on the search than on the best stop so far.
TypeChecker::Stop TypeChecker::FindCheapestStop(const Frame& frame) {
  Stop best{-1, 0, now()};
  int best_cost = frame.local_count;
  uint32_t at = frame.last_local;
  for (int walked = 0; walked < best_cost; ++walked, at = declared_locals_[at].previous) {
    const int slot = frame.local_count - 1 - walked;
    const int matched_at = std::max(declared_locals_[at].matched_at,
                                    IsAdopted(at, slot) ? adopted_at_ : kNeverMatched);
    if (walked + now() - matched_at >= best_cost) continue;
    best_cost = walked + now() - matched_at;
    best = {slot, at, matched_at};
  }
  steps_ += best_cost;
  return best;
}

void TypeChecker::MatchLocals(const Frame& frame, const char* complaint) {
  if (failed()) return;
  unequal_locals_.clear();
  const auto compare = [&](int slot, Type wanted) {
    ++steps_;
    if (wanted != locals_[slot] && wanted != Type::kTop) unequal_locals_.emplace_back(slot, wanted);
  };
  const int time = now();
  const Stop stop = frame.local_count > kFew ? FindCheapestStop(frame) : Stop{-1, 0, time};
  uint32_t at = frame.last_local;
  for (int i = frame.local_count - 1; i > stop.slot; --i, at = declared_locals_[at].previous) {
    if (std::exchange(declared_locals_[at].matched_at, time) == time) break;
    compare(i, declared_locals_[at].type);
  }
  if (stop.slot >= 0) {
    declared_locals_[stop.node].matched_at = time;
    for (const int slot : std::span(changed_locals_).subspan(stop.matched_at)) {
      if (slot <= stop.slot) compare(slot, declared_locals_.TypeAt(stop.node, slot));
    }
    std::ranges::sort(unequal_locals_, std::greater(), &std::pair<int, Type>::first);
  }
  // From the lowest slot, since class loaders can observe the order.
  for (; !unequal_locals_.empty(); unequal_locals_.pop_back()) {
    const auto [i, wanted] = unequal_locals_.back();
    if (!types_.IsAssignable(locals_[i], wanted)) {
      return FailType(fmt::format(fmt::runtime(complaint), frame.bci), locals_[i], "locals", i,
                      fmt::format("{} (stack map, locals[{}])", types_.Describe(wanted), i));
    }
  }
  if (this_is_uninitialized_ && !frame.this_is_uninitialized) {
    Fail(fmt::format(fmt::runtime(complaint), frame.bci),
         "Current frame's flags are not assignable to stack map frame's.");
  }
}

}  // namespace siphon
