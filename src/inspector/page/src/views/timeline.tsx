import { useContext } from "preact/hooks";
import { LIVE, useQuery } from "../api";
import { bytes, count, duration, sum } from "../format";
import { overlaps, StretchContext, type Stretch } from "../state";
import { StretchForm, Strip, type Lane } from "../strip";
import { t, term, type Text } from "../text";
import type { EventKind, Position, Timeline } from "../types";
import { Card, Facts, Loaded, MethodLink, Table, Tag, type Column } from "../widgets";

type Total = Record<"micros" | "count" | "longest", number>;
type Row = EventKind & Total;

// So many at one place, in the time shown, mean that the optimizer does not learn.
const REPEATED = 4;

function* cellsOf({ cells, kinds }: Timeline, lane: string) {
  for (let i = 0; i < cells.length; i += 5) {
    const [slice, key, micros, count, longest] = cells.slice(i, i + 5);
    if (kinds[key].lane === lane) yield { slice, key, micros, count, longest };
  }
}

export function eventsOf(timeline: Timeline, lane: string, stretch?: Stretch) {
  const rows = new Map<number, Row>();
  for (const cell of cellsOf(timeline, lane)) {
    const from = timeline.startMillis + cell.slice * timeline.sliceMillis;
    if (!overlaps(stretch, from, from + timeline.sliceMillis)) continue;
    const row = rows.get(cell.key) ?? {
      ...timeline.kinds[cell.key],
      micros: 0,
      count: 0,
      longest: 0,
    };
    rows.set(cell.key, row);
    row.micros += cell.micros;
    row.count += cell.count;
    row.longest = Math.max(row.longest, cell.longest);
  }
  return [...rows.values()].sort((a, b) => b.micros - a.micros || b.count - a.count);
}

const lanes: [name: string, title: Text, colour: string, part: keyof Total, show: Lane["show"]][] =
  [
    ["heap", "Heap use", "heap", "longest", bytes],
    ["pause", "Longest pause", "direct", "longest", duration],
    ["concurrent", "Concurrent collection", "old", "micros", duration],
    ["deoptimization", "Deoptimizations", "codeCache", "count", count],
    ["compilation", "Compilations", "methodArea", "count", count],
    ["pinned", "Pinned virtual threads", "stacks", "micros", duration],
  ];
const ALWAYS_SHOWN = ["heap", "pause", "deoptimization", "compilation"];

function overTime(timeline: Timeline, lane: string, part: keyof Total) {
  const amounts: number[] = [];
  for (const cell of cellsOf(timeline, lane)) {
    const known = amounts[cell.slice] ?? 0;
    amounts[cell.slice] = part === "longest" ? Math.max(known, cell[part]) : known + cell[part];
  }
  if (lane !== "heap") return amounts;
  // The heap is read only at pauses and when this view asks.
  const after = overTime(timeline, "heapAfter", part);
  for (let i = 1; i < amounts.length; i++) amounts[i] ??= after[i - 1] ?? amounts[i - 1];
  return amounts;
}

function lanesOf(timeline: Timeline): Lane[] {
  return lanes.flatMap(([name, title, colour, part, show]) => {
    const amounts = overTime(timeline, name, part);
    const isShown = amounts.length > 0 || ALWAYS_SHOWN.includes(name);
    return isShown ? [{ title: t(title), colour, amounts, show }] : [];
  });
}

const Where = ({ row }: { row: Row }) =>
  row.method === undefined ? null : <MethodLink to={row as Position} />;

const times: Column<Row>[] = [
  { title: "Count", amount: (row) => row.count },
  { title: "In all", amount: (row) => row.micros, show: duration },
  { title: "Longest", amount: (row) => row.longest, show: duration },
];
const cause: Column<Row> = {
  title: "Cause",
  long: true,
  cell: (row) => (
    <>
      {row.collection && <Tag name={row.collection} />} <Where row={row} /> {term(row.cause ?? "")}
    </>
  ),
};

export function Deoptimizations({ rows }: { rows: Row[] }) {
  const inMethod = new Map<string, number>();
  const methodOf = (row: Row) => `${row.classId} ${row.methodIndex}`;
  for (const row of rows)
    inMethod.set(methodOf(row), (inMethod.get(methodOf(row)) ?? 0) + row.count);
  const ofMethod = (row: Row) => inMethod.get(methodOf(row))!;
  return (
    <Card name="deoptimizations" title={t("Deoptimizations")}>
      <Table
        page={8}
        rows={[...rows].sort((a, b) => ofMethod(b) - ofMethod(a))}
        columns={[
          {
            title: "Place",
            long: true,
            cell: (row) => (
              <>
                <Where row={row} /> {ofMethod(row) >= REPEATED && <Tag name="again and again" />}
              </>
            ),
          },
          { title: "Cause", cell: (row) => term(row.cause ?? "") },
          times[0],
        ]}
      />
    </Card>
  );
}

export function TimelineView() {
  const query = useQuery("timeline", {}, LIVE);
  const { chosen } = useContext(StretchContext);
  return (
    <Loaded query={query}>
      {(timeline) => {
        const events = (lane: string) => eventsOf(timeline, lane, chosen);
        const pauses = events("pause");
        const table = (lane: string, title: Text, rows = events(lane)) =>
          (rows.length > 0 || ALWAYS_SHOWN.includes(lane)) && (
            <Card name={lane} title={t(title)}>
              <Table page={8} rows={rows} columns={[cause, ...times]} />
            </Card>
          );
        return (
          <>
            <Card title={t("What stopped the program")} moment={query}>
              <Facts
                facts={[
                  ["Pauses", count(sum(pauses.map((row) => row.count)))],
                  ["In all", duration(sum(pauses.map((row) => row.micros)))],
                  ["Longest", duration(Math.max(0, ...pauses.map((row) => row.longest)))],
                ]}
              />
              <Strip of={timeline} lanes={lanesOf(timeline)} />
              <div class="tools">
                <StretchForm whole={[timeline.startMillis, timeline.atMillis]} />
                <span class="note">{t("Drag to choose a stretch.")}</span>
              </div>
            </Card>
            <div class="columns">
              <div class="stack">
                {table("pause", "Pauses", pauses)}
                {table("concurrent", "Concurrent collection")}
                {table("pinned", "Pinned virtual threads")}
              </div>
              <div class="stack">
                <Deoptimizations rows={events("deoptimization")} />
                <Card name="compilation" title={t("Compilations")}>
                  <Table
                    page={8}
                    rows={events("compilation")}
                    columns={[
                      {
                        title: "Method",
                        long: true,
                        cell: (row) => (
                          <>
                            {row.tier && <Tag name={row.tier} />} <Where row={row} />{" "}
                            {row.method === undefined && t("all methods")} {term(row.cause ?? "")}
                          </>
                        ),
                      },
                      ...times,
                    ]}
                  />
                </Card>
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
