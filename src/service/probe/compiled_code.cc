// The code cache, and what the optimizer has learnt about each method.
#include <algorithm>

#include "classfile/descriptor.h"
#include "codegen/code_cache.h"
#include "codegen/execution.h"
#include "codegen/optimizer_journal.h"
#include "service/probe/pause.h"
#include "service/probe/values.h"

namespace siphon::probe {
namespace {

constexpr size_t kMethodsShown = 500;

void WriteCompiled(Json& out, const CompiledCode& code) {
  WriteMethodName(out, *code.method);
  out.Text("tier", NameOf(code.tier));
  out.Number("bytecodeBytes", code.method->code->length);
  out.Number("bytes", code.block_size);
  out.Bool("retired", code.is_retired);
  if (code.entry_bci != CompiledCode::kNormalEntry) out.Number("loop", code.entry_bci);
}

void WriteEntry(Json& out, const JournalEntry& entry) {
  out.Number("classId", entry.class_id);
  out.Text("class", DottedName(entry.class_name->view()));
  out.Number("methodIndex", entry.method_index);
  out.Text("method", entry.method_name->view());
  out.Number("pc", entry.bci);
  out.Number("line", entry.line);
  out.Text("compiledIn", entry.compiled_name->view());
  out.Text("reason", entry.fate.reason != nullptr ? entry.fate.reason : "");
  if (entry.allocated == nullptr) return;
  const std::string_view name = entry.allocated->view();
  out.Text("allocated", name[0] == '[' ? SourceTypeName(name) : DottedName(name));
  out.Text("fate", entry.fate.reason == nullptr ? "removed"
                   : entry.fate.is_moved        ? "moved"
                                                : "kept");
  if (entry.fate.callee != nullptr) out.Text("callee", entry.fate.callee->view());
}

void WriteJournal(const Request& request, const char* key, const char* count_key,
                  decltype(&ForEachDeoptimization) for_each) {
  Json& out = request.out;
  std::vector<JournalEntry> entries;
  const bool filters = !request.Text("filter").empty();
  for_each([&](const JournalEntry& entry) {
    const auto name = [&] {
      return DottedName(entry.class_name->view()) + '.' + entry.method_name->c_str();
    };
    if (!filters || request.Matches(name())) entries.push_back(entry);
  });
  std::stable_partition(entries.begin(), entries.end(), [](const JournalEntry& entry) {
    const std::string_view name = entry.class_name->view();
    return !name.starts_with("java/") && !name.starts_with("jdk/") && !name.starts_with("sun/");
  });
  out.Number(count_key, entries.size());
  entries.resize(std::min(entries.size(), request.Limit(kMethodsShown)));
  out.Array(key, [&] {
    for (const JournalEntry& entry : entries) out.Object(nullptr, [&] { WriteEntry(out, entry); });
  });
}

}  // namespace

void DescribeCode(const Request& request) {
  Pause stopped(request);
  const bool filters = !request.Text("filter").empty();
  using Rank = std::pair<bool, size_t>;  // The program's own methods first, and large ones.
  std::vector<std::pair<Rank, const CompiledCode*>> shown;
  size_t baseline_bytes = 0, optimized_bytes = 0;
  ForEachCode([&](CompiledCode& code) {
    (code.tier == Tier::kBaseline ? baseline_bytes : optimized_bytes) += code.block_size;
    if (filters && !(stopped.IsInTime() && request.Matches(code.method->FullName()))) return;
    shown.push_back({{!IsInLibrary(code.method->holder), code.block_size}, &code});
  });
  const CodeCacheUsage usage = GetCodeCacheUsage();
  Json& out = request.out;
  out.Number("baselineMethods", usage.baseline_methods);
  out.Number("baselineBytes", baseline_bytes);
  out.Number("optimizedMethods", usage.optimized_methods);
  out.Number("optimizedBytes", optimized_bytes);
  out.Number("deoptimizationCount", usage.deoptimizations);
  WriteJournal(request, "deoptimizations", "deoptimizationMatches", ForEachDeoptimization);
  WriteJournal(request, "allocations", "allocationMatches", ForEachAllocationNote);
  out.Number("matches", shown.size());
  const size_t count = std::min(shown.size(), request.Limit(kMethodsShown));
  std::ranges::partial_sort(shown, shown.begin() + count, std::greater());
  shown.resize(count);
  out.Array("methods", [&] {
    for (const auto& row : shown) out.Object(nullptr, [&] { WriteCompiled(out, *row.second); });
  });
}

}  // namespace siphon::probe
