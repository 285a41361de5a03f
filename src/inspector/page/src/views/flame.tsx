// A tree of calls as rows of bars, with the callers on top.
import { useMemo, useState } from "preact/hooks";
import { nameOf, shortNameOf, type Call } from "../calls";
import { percent, signed } from "../format";
import { t, term } from "../text";
import type { ProfiledMethod } from "../types";

const ROW_HEIGHT = 20;
// Only so many are drawn, around those that are scrolled into view.
const ROWS_DRAWN = 40;
const ROWS_ABOVE = 10;
const NARROWEST = 0.002;
const MOST_BARS = 1000;

interface Bar {
  call: Call;
  parent?: Bar;
  row: number;
  left: number;
  width: number;
}

function pathOf(last: Bar) {
  const path: number[] = [];
  for (let bar = last; bar.parent; bar = bar.parent) path.push(bar.call.method);
  return path.reverse();
}

/** The widest bars of the rows from `firstRow` on, and how many rows they lead to. */
function layOut(root: Call, zoom: number[], firstRow: number) {
  const bars: Bar[] = [];
  const add = (bar: Bar) => {
    const { call, width } = bar;
    const row = bar.row + 1;
    bars.push(bar);
    if (row === firstRow + ROWS_DRAWN) return;
    const zoomed = call.children.get(zoom[bar.row]);
    if (width === 1 && zoomed?.weight)
      return add({ call: zoomed, parent: bar, row, left: 0, width });
    let { left } = bar;
    // By number and not by weight, so that bars keep their order as samples come in.
    for (const child of [...call.children.values()].sort((a, b) => a.method - b.method)) {
      const part = width * (child.weight / call.weight);
      if (part >= NARROWEST) add({ call: child, parent: bar, row, left, width: part });
      left += part;
    }
  };
  add({ call: root, row: 0, left: 0, width: 1 });
  const inView = bars.filter((bar) => bar.row >= firstRow);
  const tooNarrow =
    Float64Array.from(inView, (bar) => bar.width)
      .sort()
      .at(-MOST_BARS - 1) ?? 0;
  const shown = inView.filter((bar) => bar.width > tooNarrow);
  const rows = bars.reduce((most, bar) => Math.max(most, bar.row + 1), 0);
  return { shown, rows, isCut: tooNarrow > 0 };
}

export const tiersText = ({ tiers, weight }: Call) =>
  Object.entries(tiers)
    .sort((a, b) => b[1] - a[1])
    .map(([tier, part]) => `${term(tier)} ${percent(part / weight)}`)
    .join(", ");

const mainTier = ({ tiers }: Call) =>
  Object.keys(tiers).reduce((a, b) => (tiers[b] > tiers[a] ? b : a));

export function Flame(props: {
  root: Call;
  methods: ProfiledMethod[];
  /** The methods on the way to the call that fills the width. */
  zoom: number[];
  choose: (path: number[]) => void;
  isFound: (method: number) => boolean;
  compares: boolean;
  show: (weight: number) => string;
}) {
  const { root, methods, zoom, show } = props;
  const [firstRow, setFirstRow] = useState(0);
  const { shown, rows, isCut } = useMemo(
    () => layOut(root, zoom, firstRow),
    [root, zoom, firstRow],
  );
  const draw = (bar: Bar) => {
    const { call, left, width } = bar;
    const path = pathOf(bar);
    const method = methods[call.method];
    const isMethod = method && method.label === undefined;
    const change = call.weight / root.weight - call.before / root.before;
    const facts = [
      method ? nameOf(method) : t("All"),
      `${show(call.weight)} · ${percent(call.weight / root.weight)}`,
      props.compares && signed(percent)(change),
      isMethod && tiersText(call),
    ];
    const strength = `${Math.min(85, 10 + Math.abs(change) * 200)}%`;
    return (
      <button
        key={path.join()}
        class={method && props.isFound(call.method) ? "found" : ""}
        data-tint={props.compares ? (change > 0 ? "more" : "less") : isMethod && mainTier(call)}
        title={facts.filter(Boolean).join("\n")}
        style={{
          left: `${100 * left}%`,
          width: `${100 * width}%`,
          top: `${bar.row * ROW_HEIGHT}px`,
          "--strength": props.compares ? strength : undefined,
        }}
        onClick={() => props.choose(path)}
      >
        {method ? shortNameOf(method) : `${t("All")} · ${show(call.weight)}`}
      </button>
    );
  };
  return (
    <>
      <div
        class="flame"
        data-name="flame"
        onScroll={({ currentTarget }) =>
          setFirstRow(Math.floor(currentTarget.scrollTop / ROW_HEIGHT) - ROWS_ABOVE)
        }
      >
        <div style={{ height: `${rows * ROW_HEIGHT}px` }}>{shown.map(draw)}</div>
      </div>
      {isCut && (
        <p class="note cut">{t("The narrowest bars are left out. Zoom in to see them.")}</p>
      )}
    </>
  );
}
