import { useContext } from "preact/hooks";
import { LIVE, useQuery } from "../api";
import { bytes, count, simple } from "../format";
import { StretchContext, useFilter } from "../state";
import { t, term } from "../text";
import { Card, Cut, Facts, Filter, Loaded, MethodLink, Table, Tag } from "../widgets";
import { Deoptimizations, eventsOf } from "./timeline";

// A method's loop entries have their decisions noted too.
const distinct = <Row,>(rows: Row[]) => [
  ...new Map(rows.map((row) => [JSON.stringify(row), row])).values(),
];

export function CodeView() {
  const filter = useFilter();
  const query = useQuery("code", { filter: filter.argument }, 2 * LIVE);
  const { chosen } = useContext(StretchContext);
  const timeline = useQuery("timeline", chosen ? {} : null, 2 * LIVE).data;
  const passes = (row: { class?: string; method?: string; descriptor?: string }) =>
    filter.passes(`${row.class}.${row.method}${row.descriptor ?? ""}`);
  const tier = (methods: number, size: number) =>
    t("{0} methods, {1}", count(methods), bytes(size));
  return (
    <>
      <Card title={t("Code cache")} moment={query} tools={<Filter filter={filter} />}>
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
              note={t(
                "The allocations in the optimized code that is in use, and what became of each.",
              )}
            >
              <Table
                page={12}
                rows={distinct(query.data.allocations.filter(passes))}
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
              <Cut
                shown={query.data.allocations.length}
                of={query.data.allocationMatches}
                filters
              />
            </Card>
            {timeline ? (
              <Deoptimizations rows={eventsOf(timeline, "deoptimization", chosen).filter(passes)} />
            ) : (
              <Card name="deoptimizations" title={t("Deoptimizations")}>
                <Table
                  page={12}
                  rows={query.data.deoptimizations.filter(passes)}
                  columns={[
                    { title: "Place", cell: (row) => <MethodLink to={row} /> },
                    { title: "Cause", cell: (row) => term(row.reason) },
                  ]}
                />
                <Cut
                  shown={query.data.deoptimizations.length}
                  of={
                    filter.argument
                      ? query.data.deoptimizationMatches
                      : query.data.deoptimizationCount
                  }
                  filters
                />
              </Card>
            )}
          </div>
          <Card name="compiled" title={t("Compiled methods")}>
            <Table
              rows={query.data.methods.filter(passes)}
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
            <Cut shown={query.data.methods.length} of={query.data.matches} filters />
          </Card>
        </div>
      )}
    </>
  );
}
