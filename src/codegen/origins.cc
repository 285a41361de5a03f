// A table has the count of its activations, each of them, and then the runs. A run has the length
// of the one before it with a bit for "another activation follows", that activation, and a bci.
#include "codegen/origins.h"

#include <cstring>
#include <utility>

namespace siphon {
namespace {

constexpr Origin kEntry = {1, 0};

void WriteNumber(std::vector<uint8_t>& bytes, uint32_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(number | 0x80);
  bytes.push_back(number);
}

uint32_t ReadNumber(const uint8_t*& next) {
  uint32_t number = 0;
  for (int shift = 0;; shift += 7) {
    const uint8_t part = *next++;
    number |= (part & 0x7fU) << shift;
    if (part < 0x80) return number;
  }
}

// The activations that the code still has instructions of, and their callers.
class UsedActivations {
 public:
  explicit UsedActivations(std::span<const InlinedActivation> all)
      : all_(all), numbers_(all.size()) {}

  uint16_t Renumber(uint16_t activation) {
    if (activation == 0) return 0;
    uint16_t& number = numbers_[activation - 1];
    if (number != 0) return number;
    const auto [method, caller] = all_[activation - 1];
    used_.push_back({method, {Renumber(caller.activation), caller.bci}});
    return number = used_.size();
  }
  std::span<const InlinedActivation> used() const { return used_; }

 private:
  std::span<const InlinedActivation> all_;
  std::vector<uint16_t> numbers_;
  std::vector<InlinedActivation> used_;
};

}  // namespace

std::vector<uint8_t> OriginWriter::Finish(std::span<const InlinedActivation> activations) const {
  if (activations.empty()) return {};
  UsedActivations kept(activations);
  kept.Renumber(kEntry.activation);
  const auto line_of = [&](Origin origin) {
    return activations[origin.activation - 1].method->LineAt(origin.bci);
  };
  std::vector<uint8_t> runs;
  Entry run{0, kEntry};
  int run_line = line_of(kEntry);
  Origin last = kEntry;
  for (const Entry& entry : entries_) {
    if (std::exchange(last, entry.origin) == entry.origin) continue;
    const bool is_elsewhere = entry.origin.activation != run.origin.activation;
    const int line = line_of(entry.origin);
    if (!is_elsewhere && line == run_line && line >= 0) continue;
    WriteNumber(runs, (entry.pc_offset - run.pc_offset) * 2 + is_elsewhere);
    if (is_elsewhere) WriteNumber(runs, kept.Renumber(entry.origin.activation));
    WriteNumber(runs, entry.origin.bci);
    run = entry;
    run_line = line;
  }
  std::vector<uint8_t> table;
  WriteNumber(table, kept.used().size());
  const auto* first = reinterpret_cast<const uint8_t*>(kept.used().data());
  table.insert(table.end(), first, first + kept.used().size_bytes());
  table.insert(table.end(), runs.begin(), runs.end());
  return table;
}

OriginReader::OriginReader(std::span<const uint8_t> table) {
  if (table.empty()) return;
  activations_ = table.data();
  const uint32_t count = ReadNumber(activations_);
  runs_ = table.subspan(activations_ - table.data() + count * sizeof(InlinedActivation));
}

void OriginReader::ForEachRun(FunctionRef<bool(uint32_t pc_offset, Origin)> visit) const {
  if (activations_ == nullptr) return;
  uint32_t pc_offset = 0;
  Origin origin = kEntry;
  const uint8_t* next = runs_.data();
  while (visit(pc_offset, origin) && next != runs_.data() + runs_.size()) {
    const uint32_t length = ReadNumber(next);
    pc_offset += length / 2;
    if (length % 2 != 0) origin.activation = ReadNumber(next);
    origin.bci = ReadNumber(next);
  }
}

Origin OriginReader::At(uint32_t pc_offset) const {
  Origin found;
  ForEachRun([&](uint32_t start, Origin origin) {
    if (start <= pc_offset) found = origin;
    return start <= pc_offset;
  });
  return found;
}

bool OriginReader::WalkMethods(Origin origin,
                               FunctionRef<bool(Method*, int bci, bool is_inlined)> visit) const {
  while (origin.is_known()) {
    InlinedActivation activation;
    std::memcpy(static_cast<void*>(&activation),
                activations_ + (origin.activation - 1) * sizeof activation, sizeof activation);
    if (!visit(activation.method, origin.bci, activation.caller.is_known())) return false;
    origin = activation.caller;
  }
  return true;
}

}  // namespace siphon
