#include "optimizer/reuse/reuse.h"

#include <cstring>

#include "base/log.h"
#include "base/packing.h"
#include "codegen/compilation_report.h"
#include "codegen/tool_needs.h"
#include "optimizer/reuse/code_store.h"
#include "optimizer/speculation/site_table.h"

namespace siphon::optimizer {
namespace {

constexpr const char* kQuestions[] = {
    "a class is not loaded",    "a class is not initialised", "a class reference differs",
    "a class name differs",     "a mirror differs",           "a constant differs",
    "a callee is not linked",   "a field reference differs",  "a method reference differs",
    "a call site differs",      "a constant's field differs", "a static field differs",
    "a tool watches exceptions"};

// Padding would carry whatever the memory held before into the cache.
std::vector<AllocationNote> WithZeroPadding(std::span<const AllocationNote> notes) {
  std::vector<AllocationNote> copies(notes.size());
  for (size_t i = 0; i < notes.size(); ++i) {
    AllocationNote& copy = copies[i];
    std::memset(static_cast<void*>(&copy), 0, sizeof copy);
    copy.method = notes[i].method;
    copy.bci = notes[i].bci;
    copy.allocated = notes[i].allocated;
    copy.fate.reason = notes[i].fate.reason;
    copy.fate.callee = notes[i].fate.callee;
    copy.fate.is_moved = notes[i].fate.is_moved;
  }
  return copies;
}

// The reasons are literals of this library, which lies elsewhere in each run.
void MoveReasons(std::span<AllocationNote> notes, intptr_t direction) {
  for (AllocationNote& note : notes) {
    if (note.fate.reason == nullptr) continue;
    note.fate.reason =
        reinterpret_cast<const char*>(reinterpret_cast<intptr_t>(note.fate.reason) +
                                      direction * reinterpret_cast<intptr_t>(&kQuestions));
  }
}

std::string Describe(const Premise& premise) {
  const char* question = kQuestions[premise.kind];
  if (premise.kind == Premise::kValueAt || premise.kind == Premise::kMayHideThrows) return question;
  if (premise.kind == Premise::kStaticValue) {
    return fmt::format("{}: {}", question, FromAddress32<Field>(premise.subject)->name->view());
  }
  return fmt::format("{}: {}", question,
                     premise.kind < Premise::kMayInline
                         ? FromAddress32<Class>(premise.subject)->ExternalName()
                         : FromAddress32<Method>(premise.subject)->FullName());
}

}  // namespace

std::string PackCode(Compilation& compilation, const CodeDraft& draft) {
  const std::vector<Premise>* premises = compilation.premises().recorded();
  if (premises == nullptr) return {};
  std::vector<AllocationNote> notes = WithZeroPadding(compilation.graph().allocation_notes);
  MoveReasons(notes, -1);
  return Pack(std::vector{OwnStubsAddress()}, *premises, draft.machine_code, draft.far_jumps,
              draft.positions, draft.references, draft.data, draft.origins,
              std::vector{draft.register_entry}, notes);
}

bool ReuseCode(Thread& self, Method& method, int entry_bci) {
  const std::string bytes = code_store->read_stored_code(method, entry_bci);
  if (bytes.empty() || IsHeldInInterpreter(method) || tool_needs.sees_vm_allocations) return false;
  Unpacker in(bytes);
  Premises premises(self, /*records=*/false);
  const bool has_same_stubs = in.Next<uintptr_t>().front() == OwnStubsAddress();
  const std::vector<Premise> asked = in.Next<Premise>();
  const Premise* unmet = premises.FindFalse(asked);
  if (unmet != nullptr) {
    LOG(kCache, kDebug, "{} is not reused yet: {}", method.FullName(), Describe(*unmet));
    // Any other may hold later, as the program loads and links more.
    if (unmet->kind != Premise::kStaticValue) return false;
    code_store->note_varying_field(*FromAddress32<Field>(unmet->subject));
  }
  CodeDraft draft{&method, Tier::kOptimized, entry_bci};
  draft.machine_code = in.Next<uint8_t>();
  draft.far_jumps = in.Next<uint32_t>();
  draft.positions = in.Next<CodePosition>();
  draft.references = in.Next<uint32_t>();
  draft.data = in.Next<uint8_t>();
  draft.origins = in.Next<uint8_t>();
  draft.register_entry = in.Next<uint8_t>().front();
  const auto assumptions = reinterpret_cast<SiteTableHeader*>(draft.data.data())->assumptions();
  if (unmet != nullptr || !has_same_stubs ||
      premises.Install(draft, assumptions, [] { return true; }) == nullptr) {
    LOG(kCache, kDebug, "{} is not reused: its code no longer fits", method.FullName());
    code_store->drop_stored_code(method, entry_bci);
    return false;
  }
  code_store->note_reused_code(method, entry_bci);
  std::vector<AllocationNote> notes = in.Next<AllocationNote>();
  MoveReasons(notes, 1);
  for (const AllocationNote& note : notes) NoteAllocation(method, note);
  if (ReportsCompilations()) {
    ReportCompilation(fmt::format("reused    {}{}", method.FullName(),
                                  entry_bci >= 0 ? fmt::format(" @{}", entry_bci) : ""));
  }
  return true;
}

}  // namespace siphon::optimizer
