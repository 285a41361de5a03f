#include "optimizer/speculation/site_table.h"

namespace siphon::optimizer {
namespace {

// A site's first byte has its kind and these.
constexpr uint8_t kKindMask = 3;
constexpr uint8_t kKeepsCode = 4;
constexpr uint8_t kHasLanding = 8;
constexpr int kReasonShift = 4;
// A place's first byte has its tag, then this bit, then its number unless that follows.
constexpr uint8_t kReferenceBit = 8;
constexpr uint64_t kNumberFollows = 15;
// In place of a tag: this is the addend of the place that follows.
constexpr auto kIntAddend = static_cast<Place::Tag>(6);
constexpr auto kLongAddend = static_cast<Place::Tag>(7);

}  // namespace

SiteWriter::SiteWriter(std::span<const Assumption> assumptions)
    : bytes_(sizeof(SiteTableHeader) + assumptions.size_bytes()) {
  auto* header = reinterpret_cast<SiteTableHeader*>(bytes_.data());
  header->assumption_count = assumptions.size();
  std::ranges::copy(assumptions, reinterpret_cast<Assumption*>(header + 1));
}

void SiteWriter::WriteNumber(uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_.push_back(number | 0x80);
  bytes_.push_back(number);
}

void SiteWriter::WritePlace(Place place) {
  // Most slots are below fp, and nothing else is often negative.
  const int64_t number = place.tag == Place::kSlot ? ~place.number : place.number;
  const uint64_t small = std::min<uint64_t>(number, kNumberFollows);
  bytes_.push_back(place.tag | (place.is_reference ? kReferenceBit : 0) | small << 4);
  if (small == kNumberFollows) WriteNumber(static_cast<uint64_t>(number) << 1 ^ number >> 63);
}

void SiteWriter::WriteValue(Node* value) {
  if (value == nullptr) return bytes_.push_back(Place::kDead);
  if (Resolve(value)->Is(Opcode::kVirtualObject)) {
    const ObjectState* object = virtual_objects_;
    while (object->object != value) object = object->next;
    if (object->materialized != nullptr) return WriteValue(object->materialized);
    return WritePlace({Place::kVirtual, true, value->id});
  }
  if (value->Is(Opcode::kConstant)) return WritePlace({Place::kConstant, false, value->value});
  if (value->is_deferred_sum()) {
    WritePlace(
        {value->kind == Kind::kInt ? kIntAddend : kLongAddend, false, value->input(1)->value});
    return WritePlace((*locate_)(value->input(0)));
  }
  if (!value->Is(Opcode::kObjectConstant)) return WritePlace((*locate_)(value));
  const int64_t index = std::ranges::find(objects_, value) - objects_.begin();
  if (index == std::ssize(objects_)) objects_.push_back(value);
  WritePlace({Place::kObject, true, index});
}

uint32_t SiteWriter::WriteFrame(FrameState* state) {
  const uint32_t caller = state->caller != nullptr ? WriteFrame(state->caller) : 0;
  const uint32_t start = bytes_.size();
  if (state->method->code != nullptr && state->method->code->handler_count != 0) {
    reinterpret_cast<SiteTableHeader*>(bytes_.data())->has_handlers = 1;
  }
  WriteNumber(caller);
  WriteNumber(static_cast<uint32_t>(Address32(state->method) - kMetaspaceHome) / alignof(Method));
  WriteNumber((state->bci + 1) * 2 + static_cast<int>(state->resume));
  WriteNumber(state->values.size() * 2 + (state->lock_count != 0));
  if (state->lock_count != 0) WriteNumber(state->lock_count);
  for (Node* value : state->values) WriteValue(value);
  const uint32_t earlier = state->written_at;
  if (earlier == 0 || !std::equal(bytes_.begin() + start, bytes_.end(), bytes_.begin() + earlier)) {
    return state->written_at = start;
  }
  bytes_.resize(start);
  return earlier;
}

int SiteWriter::Write(SiteKind kind, const Node& node, std::span<const Place> references,
                      FunctionRef<Place(const Node*)> locate) {
  locate_ = &locate;
  virtual_objects_ = node.state->objects;
  const uint32_t frame = WriteFrame(node.state);
  const auto site = static_cast<int>(bytes_.size());
  const bool has_landing = node.Is(Opcode::kInvoke);
  bytes_.push_back(static_cast<int>(kind) | (node.Has(Node::kNoRecompile) ? kKeepsCode : 0) |
                   (has_landing ? kHasLanding : 0) | static_cast<int>(node.reason) << kReasonShift);
  if (has_landing) bytes_.resize(bytes_.size() + sizeof(uint32_t));
  WriteNumber(site - frame);
  for (const Place& place : references) WritePlace(place);
  WritePlace({});
  for (const ObjectState* object = virtual_objects_; object != nullptr; object = object->next) {
    if (object->materialized != nullptr) continue;
    WriteNumber(Address32(object->object->klass));
    WriteNumber(object->object->id);
    WriteNumber(object->object->value * 2 + object->is_cached_box);
    WriteNumber(object->entries.size());
    for (const ObjectState::Entry& entry : object->entries) {
      WriteNumber(entry.offset * 16 + static_cast<int>(entry.type));
      WriteValue(entry.value);
    }
  }
  WriteNumber(0);
  return site;
}

void SiteWriter::SetLanding(int site, uint32_t pc_offset) {
  std::memcpy(&bytes_[site + 1], &pc_offset, sizeof(pc_offset));
}

std::vector<uint8_t> SiteWriter::Finish(uint32_t frame_size, uint32_t objects_offset) {
  auto* header = reinterpret_cast<SiteTableHeader*>(bytes_.data());
  header->frame_size = frame_size;
  header->objects_offset = objects_offset;
  return std::move(bytes_);
}

uint64_t SiteReader::ReadNumber() {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const uint8_t part = *next_++;
    number |= uint64_t{part & 0x7fU} << shift;
    if (part < 0x80) return number;
  }
}

Place SiteReader::ReadPlace() {
  const uint8_t first = *next_++;
  const auto tag = static_cast<Place::Tag>(first % kReferenceBit);
  uint64_t number = first >> 4;
  if (number == kNumberFollows) {
    number = ReadNumber();
    number = number >> 1 ^ -(number & 1);
  }
  if (tag == kIntAddend || tag == kLongAddend) {
    Place place = ReadPlace();
    place.addend = static_cast<int64_t>(number);
    place.is_int = tag == kIntAddend;
    return place;
  }
  return {tag, (first & kReferenceBit) != 0,
          static_cast<int64_t>(tag == Place::kSlot ? ~number : number)};
}

std::optional<Site> Site::At(const CompiledCode& code, uintptr_t pc) {
  const auto offset = static_cast<uint32_t>(pc - code.start());
  const CodePosition* found =
      std::ranges::lower_bound(code.positions, offset, {}, &CodePosition::pc_offset);
  if (found == code.positions.end() || found->pc_offset != offset) return {};
  return Site(code, found->info);
}

Site::Site(const CompiledCode& code, int info) : data_(code.data.begin()) {
  const uint8_t* next = data_ + info;
  const uint8_t first = *next++;
  kind = static_cast<SiteKind>(first & kKindMask);
  reason = static_cast<TrapReason>(first >> kReasonShift);
  recompiles = (first & kKeepsCode) == 0;
  if ((first & kHasLanding) != 0) {
    std::memcpy(&landing, next, sizeof(landing));
    next += sizeof(landing);
  }
  SiteReader in(next);
  frame_ = info - in.ReadNumber();
  references_ = in.next();
}

bool Site::ForEachFrame(FunctionRef<bool(SiteFrame&)> visit) const {
  for (uint64_t offset = frame_; offset != 0;) {
    SiteReader in(data_ + offset);
    offset = in.ReadNumber();
    auto* method = FromAddress32<Method>(kMetaspaceHome + in.ReadNumber() * alignof(Method));
    const auto position = static_cast<int>(in.ReadNumber());
    const auto counts = static_cast<int>(in.ReadNumber());
    const int locks = counts % 2 != 0 ? static_cast<int>(in.ReadNumber()) : 0;
    SiteFrame frame{method,
                    position / 2 - 1,
                    static_cast<FrameState::Resume>(position % 2),
                    counts / 2 - locks,
                    locks,
                    in};
    if (!visit(frame)) return false;
  }
  return true;
}

void Site::ForEachReference(FunctionRef<void(Place)> visit) const {
  SiteReader in(references_);
  for (Place place = in.ReadPlace(); place.tag != Place::kDead; place = in.ReadPlace())
    visit(place);
}

std::vector<SiteObject> Site::ReadObjects() const {
  SiteReader in(references_);
  while (in.ReadPlace().tag != Place::kDead) {
  }
  std::vector<SiteObject> objects;
  while (auto* klass = FromAddress32<Class>(in.ReadNumber())) {
    const auto id = static_cast<int64_t>(in.ReadNumber());
    const uint64_t shape = in.ReadNumber();
    objects.push_back({id, klass, static_cast<int32_t>(shape / 2), shape % 2 != 0, {}});
    for (uint64_t count = in.ReadNumber(); count > 0; --count) {
      const auto where = static_cast<uint32_t>(in.ReadNumber());
      objects.back().entries.push_back(
          {where / 16, static_cast<BasicType>(where % 16), in.ReadPlace()});
    }
  }
  return objects;
}

}  // namespace siphon::optimizer
