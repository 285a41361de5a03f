// The back end's form of a method: the graph's blocks, filled with instructions of the machine.
//
// Selection makes the instructions, and says what each demands of its operands. Allocation reads
// only those demands, gives each operand its storage, and puts moves ahead of the instructions.
// Emission reads the storage, and decides nothing about it. A value is named by its node.
//
// No instruction leaves anything to the next but its result, so a move may come between any two.
#pragma once

#include <optional>

#include "optimizer/graph/graph.h"
#include "optimizer/speculation/site_table.h"

namespace siphon::optimizer {

inline constexpr int kRegisterCount = 48;
inline constexpr int kNoRegister = -1;
using RegisterSet = uint64_t;
constexpr RegisterSet SetOf(int reg) { return RegisterSet{1} << reg; }

enum RegisterClass : uint8_t { kGeneralClass, kVectorClass };  // Floating point is in the second.
constexpr RegisterClass ClassOf(Kind kind) {
  return IsFloating(kind) || kind == Kind::kVector ? kVectorClass : kGeneralClass;
}
// Of the value's slot.
int SlotBytesOf(const Node* value);

// All that the portable steps know of a processor.
struct MachineDescription {
  RegisterSet allocatable[2];        // By class.
  int scratch[2];                    // Never allocated, so moves and instructions may use them.
  RegisterSet only_for_vectors = 0;  // Those of their class that cannot hold a float or a double.
  std::string (*name_of_register)(int reg);
  const char* (*name_of_form)(int form);
};

// A register, a slot of the frame, or nowhere, as a constant is.
class Storage {
 public:
  constexpr Storage() = default;
  static constexpr Storage Register(int reg) { return Storage(reg); }
  static constexpr Storage Slot(int offset) { return Storage(kSlotBias + offset); }

  bool is_nowhere() const { return code_ < 0; }
  bool is_register() const { return static_cast<uint32_t>(code_) < kRegisterCount; }
  bool is_slot() const { return code_ >= kRegisterCount; }
  int reg() const { return code_; }
  int offset() const { return code_ - kSlotBias; }  // From fp.
  bool operator==(const Storage&) const = default;

 private:
  static constexpr int kSlotBias = 1 << 24;
  explicit constexpr Storage(int code) : code_(code) {}
  int32_t code_ = kNoRegister;
};

struct Operand {
  enum Demand : uint8_t {
    kNone,
    // Inputs. The instruction changes none, unless it clobbers that register.
    kRegister,
    kAny,        // A register or a slot.
    kFixed,      // The register that `storage` names from the start.
    kImmediate,  // A constant that the instruction holds.
    kMemory,     // A load that the instruction makes, from its `memory`.
    // Registers for the instruction's own use.
    kGeneralTemp,
    kVectorTemp,
    // Results, which are always in registers.
    kMayShare,  // It may take the register of an input that ends here.
    kDistinct,
    kAsFirst,  // It starts as a copy of operand 0, and is in no other operand's register.
  };
  Node* value = nullptr;
  Storage storage;
  Demand demand = kNone;

  bool reads_value() const { return demand >= kRegister && demand <= kFixed; }
};

// One end is a register. A constant comes from nowhere.
struct Move {
  Node* value;
  Storage to;
  Storage from;
};

// base + (index << shift) + displacement, where a base that is a reference stands for its object.
struct Memory {
  int32_t displacement = 0;
  int8_t base = -1;  // Among the operands. Without one, it is the Thread.
  int8_t index = -1;
  uint8_t shift = 0;
};

struct LowInstruction {
  uint8_t form = 0;  // The machine's own number.
  Condition condition = Condition::kEqual;
  std::optional<SiteKind> site_kind;  // Of the site for the state of `node`.
  bool has_slow_path = false;         // That calls a stub and comes back.
  // What these registers hold is lost. Only fixed operands and the result may be in them.
  RegisterSet clobbers = 0;
  Node* node = nullptr;
  Node* access = nullptr;  // That it makes and that may fault, which has a site of its own.
  std::span<Operand> operands;
  Operand result;
  Memory memory;

  // From allocation.
  std::span<Move> moves;  // To make first, in order.
  std::span<Move> saves;  // The vector registers that its slow path must put in their slots.
  int site = -1;
  int fault_site = -1;
};

struct LowBlock {
  Block* block = nullptr;
  std::span<LowInstruction> instructions;  // The last is for the node that ends the block.

  // From ArrangeBlocks.
  LowBlock* stand_in = nullptr;  // Where jumps to it go: itself, unless it has no code.
  LowBlock* tail = nullptr;      // Its successor, if it repeats that in place of a jump.
  bool is_aligned = false;
};

struct LowParameter {
  Node* value;
  int slot;               // From fp.
  int reg = kNoRegister;  // If it arrives there, and its slot holds nothing yet.
};

struct LowCode {
  LowCode(Graph& graph, const MachineDescription& machine)
      : graph(graph), machine(machine), blocks(graph.blocks().size()) {}

  LowBlock& of(const Block* block) { return blocks[block->order]; }
  const LowBlock& of(const Block* block) const { return blocks[block->order]; }

  Graph& graph;
  const MachineDescription& machine;
  std::vector<LowBlock> blocks;
  std::vector<LowParameter> parameters;
  int widest_slot = sizeof(uint64_t);  // That any of its values needs.
  int frame_size = 0;                  // From allocation.
  std::vector<LowBlock*> order;        // From ArrangeBlocks: those that have code.
};

// The steps, in order. Each machine defines the first and the last.
LowCode SelectInstructions(Graph& graph);
// It writes the sites too, since they say where values are.
void AllocateRegisters(LowCode& code, SiteWriter& sites);
// Drops the blocks that need no code, orders the rest, rotates loops and says which to align.
void ArrangeBlocks(LowCode& code);
// False if the code is too large.
bool EmitCode(const LowCode& code, SiteWriter& sites, CodeDraft& draft);

std::string PrintLowCode(const LowCode& code);

}  // namespace siphon::optimizer
