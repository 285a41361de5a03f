import { useContext, useState } from "preact/hooks";
import { LIVE, useQuery, type Arguments } from "../api";
import { bytes, count, hex, seconds, simple, sum } from "../format";
import { t, term } from "../text";
import type { Census as CensusData, HeapObject, Path, Tally } from "../types";
import {
  Action,
  Card,
  ClassLink,
  Facts,
  Filter,
  Loaded,
  Table,
  Tag,
  useIsLive,
  ValueView,
  VmContext,
  type Column,
} from "../widgets";

// Retained sizes stop the program, so for a larger heap they wait to be asked for.
const FEW_OBJECTS = 1_000_000;

function rootText({ kind, thread = "", name, slot, ...at }: NonNullable<Path["root"]>) {
  if (kind === "class") return t("A class that is never unloaded");
  if (kind === "global") return t("A global handle of JNI or of the VM");
  if (kind === "thread") return t("Thread {0}", thread);
  const method = `${simple(at.class)}.${at.method}`;
  if (slot === undefined) return t("The frame of {0} in thread {1}", method, thread);
  return t("Local {0} of {1} in thread {2}", name || slot, method, thread);
}

function edgeText({ via, name = "" }: { via?: string; name?: string }) {
  if (via === "static") return t("static field {0}", name);
  if (via === "field") return t("field {0}", name);
  if (via === "element") return t("element {0}", name);
  if (via === "class") return t("its class");
  return via === "loader" ? t("its loader") : t("a class or constant that it holds");
}

export function RootPath({ to }: { to: Arguments }) {
  return (
    <Loaded query={useQuery("path", to)}>
      {({ verdict, root, path }) => {
        if (verdict === "permanent")
          return <p>{t("A built-in loader defined it, and those live as long as the VM.")}</p>;
        if (!root || !path)
          return <p>{t("Nothing keeps it alive. The next full collection will free it.")}</p>;
        return (
          <ol class="path">
            <li>
              <Tag name="root" /> {rootText(root)}
            </li>
            {path.map((hop) => (
              <li>
                {hop.via && (
                  <span class={`edge ${hop.via}`}>
                    {hop.skipped && `${t("{0} more, then", count(hop.skipped))} `}
                    {edgeText(hop)} →{" "}
                  </span>
                )}
                <ValueView value={hop} />
              </li>
            ))}
          </ol>
        );
      }}
    </Loaded>
  );
}

const marks = new Map<number | undefined, CensusData>();

function changes(mark: CensusData, now: Tally[]): { rows: Tally[]; columns: Column<Tally>[] } {
  const earlier = new Map(mark.classes.map((tally) => [tally.classId, tally]));
  const present = new Set(now.map((tally) => tally.classId));
  const gone = mark.classes
    .filter((tally) => !present.has(tally.classId))
    .map((tally) => ({ ...tally, count: 0, bytes: 0 }));
  const change = (part: "count" | "bytes") => (tally: Tally) =>
    tally[part] - (earlier.get(tally.classId)?.[part] ?? 0);
  const signed = (show: typeof count) => (amount: number) => (amount > 0 ? "+" : "") + show(amount);
  return {
    rows: [...now, ...gone].sort((a, b) => change("bytes")(b) - change("bytes")(a)),
    columns: [
      { title: "Change in objects", amount: change("count"), show: signed(count) },
      { title: "Change in bytes", amount: change("bytes"), show: signed(bytes) },
    ],
  };
}

export function Census() {
  const pid = useContext(VmContext)?.pid;
  const isLive = useIsLive();
  const [filter, setFilter] = useState("");
  const [mark, setMark] = useState(marks.get(pid));
  const [wantsRetained, setWantsRetained] = useState(false);
  const histogram = useQuery("histogram");
  const objects = histogram.data && sum(histogram.data.classes.map((tally) => tally.count));
  const asksRetained = objects !== undefined && (wantsRetained || objects < FEW_OBJECTS);
  const retained = useQuery("retained", asksRetained ? {} : null);
  const shown = retained.data ?? histogram.data;
  const refresh = () => {
    histogram.reload();
    retained.reload();
  };
  const toggleMark = () => {
    if (mark) marks.delete(pid);
    else marks.set(pid, shown!);
    setMark(marks.get(pid));
  };
  const { rows, columns } =
    mark && shown ? changes(mark, shown.classes) : { rows: shown?.classes ?? [], columns: [] };
  return (
    <>
      <Card
        name="census"
        title={t("Classes")}
        note={`${retained.data ? t("Reachable objects. Retained is what would be freed with them.") : t("All objects, including dead ones that no collection has found yet.")} ${mark ? t("Compared with the moment {0}.", seconds(mark.uptimeMillis)) : ""}`}
        tools={
          <>
            <Filter value={filter} set={setFilter} />
            {shown && !asksRetained && (
              <button onClick={() => setWantsRetained(true)}>{t("Work out retained sizes")}</button>
            )}
            <button disabled={!shown || !isLive} onClick={toggleMark}>
              {mark ? t("Stop comparing") : t("Mark this moment")}
            </button>
            <button disabled={!isLive} onClick={refresh}>
              {t("Refresh")}
            </button>
          </>
        }
      >
        {asksRetained && <Loaded query={retained}>{() => null}</Loaded>}
        <Loaded query={histogram}>
          {() => (
            <Table
              page={15}
              rows={rows.filter((tally) => tally.class.includes(filter))}
              columns={[
                {
                  title: "Class",
                  long: true,
                  cell: (tally) => (
                    <a class="code" href={`#heap/classes/${tally.classId}/${tally.typical ?? ""}`}>
                      {tally.class}
                    </a>
                  ),
                },
                { title: "Objects", amount: (tally) => tally.count },
                { title: "Bytes", amount: (tally) => tally.bytes, show: bytes },
                ...(retained.data
                  ? [
                      {
                        title: "Retained" as const,
                        amount: (tally: Tally) => tally.retained ?? 0,
                        show: bytes,
                      },
                    ]
                  : []),
                ...columns,
              ]}
            />
          )}
        </Loaded>
      </Card>
      {retained.data?.largest && (
        <Card title={t("Objects that retain the most")}>
          <Table
            rows={retained.data.largest}
            columns={[
              { title: "Object", cell: (row) => <ValueView value={row} /> },
              { title: "Retained", amount: (row) => row.retained, show: bytes },
            ]}
          />
        </Card>
      )}
    </>
  );
}

const Follow = ({ id }: { id: number }) => (
  <Action name="follow" args={{ object: id }}>
    {t("Follow")}
  </Action>
);

export function Followed() {
  const followed = useQuery("followed", {}, LIVE).data?.followed ?? [];
  if (followed.length === 0) return null;
  return (
    <Card name="followed" title={t("Followed objects")}>
      {followed.map((entry) => (
        <div class="journey">
          <a class="code" href={`#object/${entry.object}`}>
            {simple(entry.class)} #{entry.object}
          </a>
          {entry.moves.map((move) => (
            <div class="area" style={{ "--tint": `var(--${move.space}, var(--other))` }}>
              <b>{term(move.space)}</b>
              {move.address > 0 && (
                <small>
                  {t("Age")} {move.age} · {hex(move.address)}
                </small>
              )}
              {move.collection !== undefined && (
                <small>
                  {t("Collection")} {move.collection}
                </small>
              )}
            </div>
          ))}
        </div>
      ))}
    </Card>
  );
}

export function Instances({ id, typical }: { id: string; typical?: string }) {
  const query = useQuery("instances", { class: id });
  return (
    <Loaded query={query}>
      {(data) => (
        <>
          <Followed />
          <div class="columns">
            <Card
              name="path"
              title={t("Why is this alive?")}
              note={t(
                "The shortest path from a root to a typical instance, or through it to what it holds.",
              )}
            >
              <RootPath to={typical ? { object: typical } : { instanceOf: id }} />
            </Card>
            <Card
              name="instances"
              title={<ClassLink to={{ classId: Number(id), class: data.class }} />}
              note={t("Some of the newest and oldest of {0} objects.", count(data.count))}
              tools={<button onClick={query.reload}>{t("Refresh")}</button>}
            >
              <Table
                rows={[...data.instances].reverse()}
                columns={[
                  { title: "Object", long: true, cell: (object) => <ValueView value={object} /> },
                  { title: "Space", cell: (object) => t(object.space) },
                  { title: "Age", amount: (object) => object.age },
                  { title: "Size", amount: (object) => object.bytes, show: bytes },
                  { title: "Follow", cell: (object) => <Follow id={object.object} /> },
                ]}
              />
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}

function layoutOf(object: HeapObject) {
  const part = (offset: number, size: number, name: string, value = <></>) => ({
    offset,
    size,
    name,
    value,
  });
  const status = t(
    "age {0}, hash {1}, {2}",
    object.age,
    object.hash ? hex(object.hash) : t("not asked for"),
    object.locked ? t("locked") : t("unlocked"),
  );
  const parts = [
    part(0, 4, t("header: class"), <ClassLink to={object} />),
    part(4, 4, t("header: status"), <>{status}</>),
  ];
  if (object.length !== undefined)
    parts.push(part(8, 4, t("header: length"), <code>{object.length}</code>));
  const padTo = (offset: number, name: string) => {
    const end = parts.at(-1)!.offset + parts.at(-1)!.size;
    if (end < offset) parts.push(part(end, offset - end, name));
  };
  for (const field of object.fields) {
    padTo(field.offset, t("padding"));
    parts.push(
      part(
        field.offset,
        field.size,
        `${field.static ? "static " : ""}${field.type} ${field.name}`,
        <ValueView value={field} />,
      ),
    );
  }
  padTo(object.bytes, object.fieldCount > object.fields.length ? "…" : t("padding"));
  return parts;
}

export function ObjectView({ id }: { id: string }) {
  return (
    <Loaded query={useQuery("object", { object: id }, LIVE)}>
      {(object) => (
        <>
          <Followed />
          <div class="columns">
            <Card
              name="layout"
              title={<ValueView value={object} />}
              tools={<Follow id={object.object} />}
            >
              <Facts
                facts={[
                  ["Space", t(object.space)],
                  ["Address", <code>{hex(object.address)}</code>],
                  ["Size", bytes(object.bytes)],
                ]}
              />
              <Table
                rows={layoutOf(object)}
                columns={[
                  { title: "Offset", amount: (part) => part.offset },
                  { title: "Bytes", amount: (part) => part.size },
                  { title: "Name", cell: (part) => <code class="words">{part.name}</code> },
                  { title: "Value", cell: (part) => part.value },
                ]}
              />
            </Card>
            <Card name="path" title={t("Why is this alive?")}>
              <RootPath to={{ object: id }} />
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}
