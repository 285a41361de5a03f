import { useState } from "preact/hooks";
import { LIVE, useQuery } from "../api";
import { bytes, count, simple } from "../format";
import { t, term } from "../text";
import { Card, Facts, Filter, Loaded, MethodLink, Table, Tag } from "../widgets";

// A method that is compiled again has its decisions noted again.
const distinct = <Row,>(rows: Row[]) => [
  ...new Map(rows.map((row) => [JSON.stringify(row), row])).values(),
];

export function CodeView() {
  const [filter, setFilter] = useState("");
  const query = useQuery("code", { filter }, 2 * LIVE);
  const tier = (methods: number, size: number) =>
    t("{0} methods, {1}", count(methods), bytes(size));
  return (
    <>
      <Card title={t("Code cache")} tools={<Filter value={filter} set={setFilter} />}>
        <Loaded query={query}>
          {(code) => (
            <Facts
              facts={[
                ["Baseline code", tier(code.baselineMethods, code.baselineBytes)],
                ["Optimized code", tier(code.optimizedMethods, code.optimizedBytes)],
                ["Deoptimizations", count(code.deoptimizationCount)],
              ]}
            />
          )}
        </Loaded>
      </Card>
      {query.data && (
        <div class="columns">
          <div class="stack">
            <Card
              name="escapes"
              title={t("Escape analysis")}
              note={t("The allocations in optimized code, and what became of each.")}
            >
              <Table
                page={12}
                rows={distinct(query.data.allocations)}
                columns={[
                  {
                    title: "Place",
                    long: true,
                    cell: (row) => (
                      <>
                        <MethodLink to={row} />
                        <div class="note">{t("compiled in {0}", row.compiledIn)}</div>
                      </>
                    ),
                  },
                  { title: "Class", cell: (row) => <code>{simple(row.allocated)}</code> },
                  {
                    title: "Outcome",
                    cell: (row) => (
                      <>
                        <Tag name={row.fate} /> {term(row.reason.trim())} <code>{row.callee}</code>
                      </>
                    ),
                  },
                ]}
              />
            </Card>
            <Card name="deoptimizations" title={t("Deoptimizations")}>
              <Table
                page={12}
                rows={query.data.deoptimizations}
                columns={[
                  { title: "Place", cell: (row) => <MethodLink to={row} /> },
                  { title: "Cause", cell: (row) => term(row.reason) },
                ]}
              />
            </Card>
          </div>
          <Card name="compiled" title={t("Compiled methods")}>
            <Table
              rows={query.data.methods}
              columns={[
                { title: "Method", long: true, cell: (row) => <MethodLink to={row} /> },
                {
                  title: "Tier",
                  cell: (row) => (
                    <>
                      <Tag name={row.tier} /> {row.loop !== undefined && <Tag name="loop entry" />}{" "}
                      {row.retired && <Tag name="retired" />}
                    </>
                  ),
                },
                { title: "Bytecode", amount: (row) => row.bytecodeBytes, show: bytes },
                { title: "Size", amount: (row) => row.bytes, show: bytes },
              ]}
            />
            {query.data.matches > query.data.methods.length && (
              <p class="note">
                {t("{0} match. Use the filter to find the others.", count(query.data.matches))}
              </p>
            )}
          </Card>
        </div>
      )}
    </>
  );
}
