#include "optimizer/backend/low_code.h"

#include <fmt/core.h>

#include <cstring>

#include "codegen/frame.h"
#include "optimizer/graph/printer.h"
#include "optimizer/graph/vector.h"

namespace siphon::optimizer {
namespace {

class Printer {
 public:
  explicit Printer(const LowCode& code) : code_(code) {}

  std::string Run() {
    for (const LowParameter& parameter : code_.parameters) {
      text_ += fmt::format("  {}:{} = Parameter\n", NameOfValue(parameter.value),
                           Name(parameter.reg != kNoRegister ? Storage::Register(parameter.reg)
                                                             : Storage::Slot(parameter.slot)));
    }
    if (code_.order.empty()) {
      for (const LowBlock& low : code_.blocks) PrintBlock(low);
    }
    for (const LowBlock* low : code_.order) PrintBlock(*low);
    return std::move(text_);
  }

 private:
  std::string Name(Storage storage) const {
    return storage.is_register() ? code_.machine.name_of_register(storage.reg())
                                 : fmt::format("fp{:+}", storage.offset());
  }

  std::string Name(const Operand& operand) const {
    constexpr const char* kDemands[] = {"",      ":reg",   ":any", "",          "",      "",
                                        ":temp", ":vtemp", ":reg", ":distinct", ":first"};
    return (operand.value != nullptr ? NameOfValue(operand.value) : "_") +
           (operand.storage.is_nowhere() ? kDemands[operand.demand] : ":" + Name(operand.storage));
  }

  std::string NameOfMemory(const LowInstruction& instruction) const {
    const Memory& memory = instruction.memory;
    std::string text = memory.base >= 0 ? Name(instruction.operands[memory.base]) : "thread";
    if (memory.index >= 0)
      text += fmt::format("+{}*{}", Name(instruction.operands[memory.index]), 1 << memory.shift);
    return fmt::format("[{}{:+}]", text, memory.displacement);
  }

  void PrintMove(const Move& move) {
    const char* verb = move.to.is_slot() ? "Spill" : move.from.is_slot() ? "Reload" : "Move";
    text_ += fmt::format("  {} {} {}{}\n", verb, NameOfValue(move.value),
                         move.from.is_nowhere() ? "" : Name(move.from) + " ", "> " + Name(move.to));
  }

  void PrintInstruction(const LowInstruction& instruction) {
    for (const Move& move : instruction.moves) PrintMove(move);
    text_ += "  ";
    if (instruction.result.value != nullptr) text_ += Name(instruction.result) + " = ";
    const char* form = code_.machine.name_of_form(instruction.form);
    const char* op = NameOf(instruction.node->op);
    text_ += std::strcmp(form, op) == 0 ? form : fmt::format("{}.{}", form, op);
    for (int i = 0; const Operand& operand : instruction.operands) {
      if (i != instruction.memory.base && i != instruction.memory.index)
        text_ +=
            " " + (operand.demand == Operand::kMemory ? NameOfMemory(instruction) : Name(operand));
      ++i;
    }
    if (instruction.access != nullptr) text_ += " faults";
    for (const Move& save : instruction.saves) text_ += " saves " + Name(save.from);
  }

  void PrintBlock(const LowBlock& low) {
    const Block* block = low.block;
    text_ += fmt::format("B{}: x{:.3g}{}{}\n", block->id, block->frequency,
                         block->is_loop_header() ? " loop" : "", low.is_aligned ? " aligned" : "");
    for (Node* phi : block->phis) {
      text_ += fmt::format("  {} = Phi", NameOfValue(phi));
      for (Node* input : phi->inputs) text_ += " " + NameOfValue(input);
      text_ += "\n";
    }
    PrintBody(low);
  }

  void PrintBody(const LowBlock& low) {
    for (const LowInstruction& instruction : low.instructions) {
      const bool is_last = &instruction == &low.instructions.back();
      if (is_last && low.tail != nullptr) {
        for (const Move& move : instruction.moves) PrintMove(move);
        return PrintBody(*low.tail);
      }
      PrintInstruction(instruction);
      if (!is_last) text_ += "\n";
    }
    for (const Block* successor : low.block->successors) {
      const LowBlock* stand_in = code_.of(successor).stand_in;
      text_ += fmt::format(" B{}", (stand_in != nullptr ? stand_in->block : successor)->id);
    }
    text_ += "\n";
  }

  const LowCode& code_;
  std::string text_;
};

}  // namespace

int SlotBytesOf(const Node* value) {
  return value->kind == Kind::kVector ? VectorBytesOf(value) : kSlotSize;
}

std::string PrintLowCode(const LowCode& code) { return Printer(code).Run(); }

}  // namespace siphon::optimizer
