// The graph as text, for -XX:PrintGraph and the tests.
#include "optimizer/graph/printer.h"

#include <fmt/core.h>

#include <bit>

#include "optimizer/graph/graph.h"
#include "optimizer/graph/vector.h"

namespace siphon::optimizer {

std::string NameOfValue(Node* node) {
  if (node == nullptr) return "_";
  Resolve(node);
  if (node->Is(Opcode::kObjectConstant)) return fmt::format("<{}>", node->type.klass->name->view());
  if (!node->Is(Opcode::kConstant)) {
    return fmt::format("{}{}", "vilfdax"[static_cast<int>(node->kind)], node -> id);
  }
  switch (node->kind) {
    case Kind::kReference:
      return "null";
    case Kind::kFloat:
      return fmt::format("{}f", std::bit_cast<float>(static_cast<int32_t>(node->value)));
    case Kind::kDouble:
      return fmt::format("{}d", std::bit_cast<double>(node->value));
    default:
      return fmt::format("{}{}", node->value, node->kind == Kind::kLong ? "L" : "");
  }
}

namespace {

constexpr char kConditions[][5] = {"==", "!=", "<",   ">=",   "<=",   ">",  "u<",  "u>=", "u<=",
                                   "u>", "<:", "!<:", "&==0", "&!=0", "is", "!is", "as",  "!as"};

// As in "Convert Ix8 from B".
std::string DescribeVector(const Node& node) {
#define SIPHON_VECTOR_OP(name) #name,
  static constexpr char kNames[][24] = {SIPHON_VECTOR_OPS(SIPHON_VECTOR_OP)};
#undef SIPHON_VECTOR_OP
  const auto letter = [](BasicType lane) {
    return "FDBSIJ"[static_cast<int>(lane) - static_cast<int>(BasicType::kFloat)];
  };
  const VectorForm form = FormOf(&node);
  const bool is_constant = IsVectorOp(&node, VectorOp::kConstant);
  std::string text;
  if (is_constant || form.op != VectorOp::kConstant)
    text += fmt::format(" {}", kNames[static_cast<int>(form.op)]);
  text += fmt::format(" {}x{}", letter(form.shape.lane), form.shape.lanes);
  if (form.source != BasicType::kVoid) text += fmt::format(" from {}", letter(form.source));
  if (form.op == VectorOp::kCompare || form.op == VectorOp::kCompareToBits)
    text += fmt::format(" {}", kConditions[static_cast<int>(node.condition)]);
  if (is_constant)
    return text + fmt::format(" {:#x}", *reinterpret_cast<const uint64_t*>(node.value));
  return node.value != 0 ? text + fmt::format(" #{}", node.value) : text;
}

std::string DescribeOperands(const Node& node) {
  switch (node.op) {
    case Opcode::kVector:
    case Opcode::kVectorLoad:
    case Opcode::kVectorStore:
    case Opcode::kVectorPayload:
      return DescribeVector(node);
    case Opcode::kBranch:
    case Opcode::kGuard:
    case Opcode::kSelect:
      return fmt::format(" {}", kConditions[static_cast<int>(node.condition)]);
    case Opcode::kLoadField:
    case Opcode::kStoreField:
      if (node.field == nullptr) break;
      return fmt::format(" .{}{}{}", node.field->name->view(),
                         node.Has(Node::kVolatile) ? " volatile" : "",
                         node.Has(Node::kOrdered) ? " ordered" : "");
    case Opcode::kNew:
    case Opcode::kNewArray:
    case Opcode::kBox:
      return fmt::format(" {}", node.klass->name->view());
    case Opcode::kCall:
    case Opcode::kInvoke:
      if (node.call->method != nullptr) return " " + node.call->method->FullName();
      if (node.call->native != nullptr) return " native";
      break;
    default:
      break;
  }
  return node.value != 0 || node.Is(Opcode::kParameter) ? fmt::format(" #{}", node.value) : "";
}

std::string DescribeState(const FrameState& state) {
  std::string text = fmt::format("  [{}@{}", state.method->name->view(), state.bci);
  for (Node* value : state.values) text += " " + NameOfValue(value);
  for (const ObjectState* object = state.objects; object != nullptr; object = object->next) {
    text += fmt::format(" {}={{", NameOfValue(object->object));
    if (object->materialized != nullptr) text += NameOfValue(object->materialized);
    for (const ObjectState::Entry& entry : object->entries) {
      text += fmt::format(" {}:{}", entry.offset, NameOfValue(entry.value));
    }
    text += "}";
  }
  return text + (state.caller != nullptr ? " ...]" : "]");
}

std::string DescribeNode(Node* node) {
  std::string text = "  ";
  if (node->kind != Kind::kVoid) text += NameOfValue(node) + " = ";
  text += NameOf(node->op) + DescribeOperands(*node);
  for (Node* input : node->inputs) text += " " + NameOfValue(input);
  if (node->HasProperty(kEndsBlock)) {
    for (const Block* successor : node->block->successors) {
      text += fmt::format(" B{}", successor->id);
    }
  }
  if (node->state != nullptr) text += DescribeState(*node->state);
  return text + "\n";
}

}  // namespace

const char* NameOf(Opcode op) {
#define SIPHON_OPCODE(name, properties) #name,
  static constexpr char kNames[][24] = {SIPHON_OPCODES(SIPHON_OPCODE)};
#undef SIPHON_OPCODE
  return kNames[static_cast<int>(op)];
}

std::string PrintGraph(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks()) {
    text += fmt::format("B{}: x{:.3g}", block->id, block->frequency);
    if (block->is_loop_header()) text += " loop";
    if (!block->predecessors.empty()) text += " from";
    for (const Block* from : block->predecessors) text += fmt::format(" B{}", from->id);
    text += "\n";
    for (Node* phi : block->phis) {
      if (phi->replacement == nullptr) text += DescribeNode(phi);
    }
    for (Node* node : block->nodes()) text += DescribeNode(node);
  }
  return text;
}

}  // namespace siphon::optimizer
