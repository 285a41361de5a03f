// Integer.valueOf and its kin stay one Box node until escape analysis has seen them. Inlined, each
// would be a phi of a cached box and a new one, which cannot be taken apart.
#include "optimizer/intrinsics/intrinsics.h"
#include "optimizer/passes/passes.h"
#include "runtime/loading/loading.h"

namespace siphon::optimizer {
namespace {

struct BoxCache {
  Intrinsic value_of;
  std::string_view holder;
  int lowest;
};

// Every Byte and Boolean is cached, and no Float or Double is, so those are simply inlined.
constexpr BoxCache kCaches[] = {
    {Intrinsic::kIntegerValueOf, "java/lang/Integer$IntegerCache", -128},
    {Intrinsic::kLongValueOf, "java/lang/Long$LongCache", -128},
    {Intrinsic::kShortValueOf, "java/lang/Short$ShortCache", -128},
    {Intrinsic::kCharacterValueOf, "java/lang/Character$CharacterCache", 0},
};

// Null until it is filled.
Node* FindCachedBoxes(Compilation& compilation, const BoxCache& cache) {
  const Symbol* name = FindSymbol(cache.holder);
  const Class* holder = name != nullptr ? FindLoadedClass(name, BootLoaderData()) : nullptr;
  Premises& premises = compilation.premises();
  if (holder == nullptr || !premises.IsInitialized(holder)) return nullptr;
  const Field* field = holder->FindDeclaredField("cache");
  Node* boxes = compilation.ObjectConstant(
      premises.ReferenceAt(premises.Mirror(holder), field->offset, /*takes_zero=*/true, field));
  return boxes->value >= 0 ? boxes : nullptr;
}

Node* LoadCachedBox(Graph& graph, Block* block, const Node* box, Node* index) {
  if (index->kind == Kind::kLong) {
    index = graph.Append(block, graph.NewNode(Opcode::kConvert, Kind::kInt, {index}));
  }
  // With no Guard, it keeps the load behind the test.
  index = graph.Append(block, graph.NewNode(Opcode::kRefine, Kind::kInt, {index}));
  Node* load = graph.NewNode(Opcode::kLoadElement, Kind::kReference, {box->input(1), index});
  load->memory_type = BasicType::kReference;
  load->location = kImmutable;
  load->value = Array::kDataOffset;
  load->type = box->type;
  return graph.Append(block, load);
}

Node* AllocateBox(Graph& graph, Block* block, const Node* box) {
  Node* object = graph.Append(block, graph.NewNode(Opcode::kNew, Kind::kReference));
  object->klass = box->klass;
  object->type = box->type;
  object->state = box->state;
  object->reason = box->reason;
  const Field* field = box->klass->FindDeclaredField("value");
  Node* store = graph.NewNode(Opcode::kStoreField, Kind::kVoid, {object, box->input(0)});
  store->field = field;
  store->memory_type = field->type;
  store->location = graph.LocationOf(field);
  store->value = field->offset;
  graph.Append(block, store);
  return object;
}

void Expand(Graph& graph, Node* box) {
  Block* head = box->block;
  Block* tail = graph.SplitBefore(box);
  const Kind kind = box->input(0)->kind;
  Node* index =
      graph.NewNode(Opcode::kAdd, kind, {box->input(0), graph.Constant(kind, -box->value)});
  Node* branch =
      graph.NewNode(Opcode::kBranch, Kind::kVoid,
                    {graph.Append(head, index), graph.Constant(kind, box->input(1)->value)});
  branch->condition = Condition::kBelow;
  graph.Append(head, branch);

  Node* phi = graph.NewPhi(tail, Kind::kReference);
  phi->type = box->type;
  for (const bool is_cached : {true, false}) {
    Block* block = graph.NewBlock(head->frequency / 2);
    phi->inputs.Add(graph.zone(), is_cached ? LoadCachedBox(graph, block, box, index)
                                            : AllocateBox(graph, block, box));
    graph.Append(block, graph.NewNode(Opcode::kGoto, Kind::kVoid));
    graph.AddEdge(head, block);
    graph.AddEdge(block, tail);
  }
  graph.Replace(box, phi);
}

}  // namespace

bool BuildBox(Builder& builder, Method& method, NodeSpan arguments) {
  const BoxCache* cache = std::ranges::find(kCaches, method.intrinsic, &BoxCache::value_of);
  CHECK(cache != std::end(kCaches));
  Node* boxes = FindCachedBoxes(builder.compilation(), *cache);
  if (boxes == nullptr) return false;
  Graph& graph = builder.graph();
  Node* box = graph.NewNode(Opcode::kBox, Kind::kReference, {arguments[0], boxes});
  box->klass = method.holder;
  box->value = cache->lowest;
  box->type = {method.holder, true, true};
  box->state = builder.StateBefore();
  graph.has_allocations = graph.has_boxes = true;
  builder.Push(builder.Add(box));
  return true;
}

void ExpandBoxes(Graph& graph) {
  std::vector<Node*> boxes;
  for (const Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (node->Is(Opcode::kBox)) boxes.push_back(node);
    }
  }
  if (boxes.empty()) return;
  // From the last, so that each split moves few nodes.
  for (auto box = boxes.rbegin(); box != boxes.rend(); ++box) Expand(graph, *box);
  graph.Analyze();
}

}  // namespace siphon::optimizer
