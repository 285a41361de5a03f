import type { ComponentChildren as Children } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { act, isMissing, recording, TOO_LONG, VmContext, type Arguments, type Query } from "./api";
import { bytes, count, duration, place, seconds, valueText } from "./format";
import { useIsLive, type FilterState } from "./state";
import { t, term, type Text } from "./text";
import type { Moment, Position, Usage, Value } from "./types";

/** Says what moment an answer shows, and why that is not the present. */
export function MomentOf({ query }: { query: Query<Moment> }) {
  const vm = useContext(VmContext);
  if (!query.data || !vm) return null;
  const at = seconds(query.data.atMillis);
  const age = Math.max(vm.uptimeMillis - query.data.atMillis, 0);
  if (vm.ended && age > 0)
    return <span class="moment old">{t("At {0}, {1} before the end", at, seconds(age))}</span>;
  if (vm.ended) return <span class="moment">{t("At the end, {0}", at)}</span>;
  if (recording) return <span class="moment">{t("At {0}", at)}</span>;
  if (query.repeats && !query.error && !vm.suspended)
    return <span class="moment live">{t("Live, at {0}", at)}</span>;
  return (
    <span class="moment old">
      {t("At {0}, {1} ago", at, seconds(age))}
      {query.isHeld &&
        !query.error &&
        ` · ${t("stops the program for {0}", duration(query.data.longestMicros))}`}
      {query.error && ` · ${term(query.error)}`}{" "}
      <button onClick={query.reload}>{t("Refresh")}</button>
    </span>
  );
}

export function Card(props: {
  title: Children;
  note?: string;
  moment?: Query<Moment>;
  tools?: Children;
  name?: string;
  children?: Children;
}) {
  return (
    <section class="card" data-name={props.name}>
      <header>
        <h2>{props.title}</h2>
        {props.moment && <MomentOf query={props.moment} />}
        {props.tools && <div class="tools">{props.tools}</div>}
      </header>
      {props.note && <p class="note">{props.note}</p>}
      {props.children}
    </section>
  );
}

/** As it appears, it scrolls its card into the window. */
export function Reveal() {
  const anchor = useRef<HTMLElement>(null);
  useEffect(() => anchor.current!.closest(".card")!.scrollIntoView({ block: "nearest" }), []);
  return <i hidden ref={anchor} />;
}

/** Marks a list that is cut. */
export function Cut({ shown, of, filters }: { shown: number; of: number; filters?: true }) {
  const isLive = useIsLive();
  return shown < of ? (
    <p class="note cut">
      {t("{0} of {1} are shown.", count(shown), count(of))}{" "}
      {filters && isLive && t("Use the filter to find the others.")}
    </p>
  ) : null;
}

export function Loaded<T>({
  query,
  children,
}: {
  query: Query<T>;
  children: (data: T) => Children;
}) {
  const vm = useContext(VmContext);
  const progress = vm?.progress;
  if (query.data) return <>{children(query.data)}</>;
  if (query.isHeld)
    return (
      <p class="empty">
        {t(TOO_LONG)} <button onClick={query.reload}>{t("Look anyway")}</button>
      </p>
    );
  if (query.error) return <p class="empty">{term(query.error)}</p>;
  if (vm?.suspended) return <p class="empty">{t("The program is suspended.")}</p>;
  if (progress === undefined) return <p class="empty">{t("Working…")}</p>;
  return (
    <p class="empty">
      <progress max={100} value={progress} /> <Action name="cancel">{t("Cancel")}</Action>
    </p>
  );
}

export function Action(props: {
  name: string;
  args?: Arguments;
  then?: () => void;
  children: Children;
}) {
  const run = async () => (await act(props.name, props.args)) && props.then?.();
  return (
    <button type="button" disabled={!useIsLive()} onClick={run}>
      {props.children}
    </button>
  );
}

export function Tabs({ tabs, current }: { tabs: [string, Text][]; current: string }) {
  return (
    <nav class="tabs">
      {tabs.map(([route, title]) => (
        <a href={`#${route}`} aria-current={route === current ? "page" : undefined}>
          {t(title)}
        </a>
      ))}
    </nav>
  );
}

export function Filter({ filter: { text, set } }: { filter: FilterState }) {
  return (
    <input
      type="search"
      aria-label={t("Filter")}
      placeholder={t("Filter")}
      value={text}
      onInput={(event) => set(event.currentTarget.value)}
    />
  );
}

/** Amounts are set to the right, and sort the table. In a narrow window `long` takes a whole line. */
export type Column<Row> = { title: Text; long?: true } & (
  | { cell: (row: Row) => Children; amount?: undefined }
  | { amount: (row: Row) => number; show?: (amount: number) => string }
);

const MOST_NARROW_COLUMNS = 5;

export function Table<Row>({
  rows,
  columns,
  page = 25,
  none = "None.",
}: {
  rows: Row[];
  columns: Column<NoInfer<Row>>[];
  page?: number;
  none?: Text;
}) {
  const [order, setOrder] = useState<Text>();
  const [limit, setLimit] = useState(page);
  if (rows.length === 0) return <p class="empty">{t(none)}</p>;
  const amount = columns.find((column) => column.title === order)?.amount;
  const sorted = amount ? [...rows].sort((a, b) => amount(b) - amount(a)) : rows;
  const short = columns.filter((column) => !column.long).length;
  const heading = ({ title, amount, long }: Column<Row>) =>
    amount ? (
      <th class="amount">
        <button onClick={() => setOrder(title)}>
          {t(title)}
          {order === title && " ↓"}
        </button>
      </th>
    ) : (
      <th class={long && "long"}>{t(title)}</th>
    );
  return (
    <div class="scroll">
      <table
        class={short < columns.length ? "folds" : ""}
        style={{ "--columns": short > MOST_NARROW_COLUMNS ? Math.ceil(short / 2) : short }}
      >
        <thead>
          <tr>{columns.map(heading)}</tr>
        </thead>
        <tbody>
          {sorted.slice(0, limit).map((row) => (
            <tr>
              {columns.map((column) => (
                <td class={column.amount ? "amount" : column.long && "long"}>
                  {column.amount ? (column.show ?? count)(column.amount(row)) : column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <button class="more" onClick={() => setLimit(limit * 4)}>
          {t("Show more of {0}", count(rows.length))}
        </button>
      )}
    </div>
  );
}

export function Meter({ usage }: { usage: Usage }) {
  const whole = Math.max(usage.committed, usage.used, 1);
  return (
    <>
      <div class="meter">
        <i style={{ width: `${(100 * usage.used) / whole}%` }} />
      </div>
      <div class="figures">
        <b>{bytes(usage.used)}</b> / {bytes(usage.committed)}
        <span>{usage.limit < 0 ? t("no limit") : t("limit {0}", bytes(usage.limit))}</span>
      </div>
    </>
  );
}

export function Facts({ facts }: { facts: [Text, Children][] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div>
          <dt>{t(name)}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export const Tag = ({ name }: { name: string }) => (
  <span class="tag" data-tag={name}>
    {term(name)}
  </span>
);

/** It is mere text in a recording that lacks the answer which it `needs`. */
export function Link(props: {
  to: string;
  needs: [string, Arguments];
  title?: string;
  children: Children;
}) {
  return isMissing(...props.needs) ? (
    <code title={props.title}>{props.children}</code>
  ) : (
    // With the key, a click that began before a table was sorted anew does not follow another link.
    <a key={props.to} class="code" href={`#${props.to}`} title={props.title}>
      {props.children}
    </a>
  );
}

export const ValueView = ({ value }: { value: Value }) =>
  value.object === undefined ? (
    <code>{valueText(value)}</code>
  ) : (
    <Link
      to={`object/${value.object}`}
      needs={["object", { object: value.object }]}
      title={value.class}
    >
      {valueText(value)}
    </Link>
  );

export const ClassLink = ({ to }: { to: { classId: number; class?: string } }) => (
  <Link to={`methods/class/${to.classId}`} needs={["class", { class: to.classId }]}>
    {to.class}
  </Link>
);

export const MethodLink = ({ to }: { to: Position }) => (
  <Link
    to={`methods/class/${to.classId}/${to.methodIndex}`}
    needs={["class", { class: to.classId }]}
    title={`${to.class}.${to.method}${to.descriptor ?? ""}`}
  >
    {place(to)}
  </Link>
);
