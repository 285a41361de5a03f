// A tree of calls as rows of bars, with the callers on top.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { nameOf, shortNameOf, type Call } from "../calls";
import { percent, signed } from "../format";
import { t, term } from "../text";
import type { ProfiledMethod } from "../types";

const ROW_HEIGHT = 20;
// Only so many are drawn, around those that are scrolled into view.
const ROWS_DRAWN = 40;
const ROWS_ABOVE = 10;
const NARROWEST = 0.002;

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
  const bars: JSX.Element[] = [];
  let rows = 1;
  const [firstRow, setFirstRow] = useState(0);
  const addBar = (call: Call, path: number[], left: number, width: number) => {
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
    bars.push(
      <button
        key={path.join()}
        class={method && props.isFound(call.method) ? "found" : ""}
        data-tint={props.compares ? (change > 0 ? "more" : "less") : isMethod && mainTier(call)}
        title={facts.filter(Boolean).join("\n")}
        style={{
          left: `${100 * left}%`,
          width: `${100 * width}%`,
          top: `${path.length * ROW_HEIGHT}px`,
          "--strength": props.compares ? strength : undefined,
        }}
        onClick={() => props.choose(path)}
      >
        {method ? shortNameOf(method) : `${t("All")} · ${show(call.weight)}`}
      </button>,
    );
  };
  const draw = (call: Call, path: number[], left: number, width: number) => {
    rows = Math.max(rows, path.length + 1);
    if (path.length >= firstRow && path.length < firstRow + ROWS_DRAWN)
      addBar(call, path, left, width);
    const zoomed = call.children.get(zoom[path.length]);
    if (width === 1 && zoomed?.weight) return draw(zoomed, [...path, zoomed.method], 0, 1);
    // By number and not by weight, so that bars keep their order as samples come in.
    for (const child of [...call.children.values()].sort((a, b) => a.method - b.method)) {
      const part = width * (child.weight / call.weight);
      if (part >= NARROWEST) draw(child, [...path, child.method], left, part);
      left += part;
    }
  };
  draw(root, [], 0, 1);
  return (
    <div
      class="flame"
      data-name="flame"
      onScroll={({ currentTarget }) =>
        setFirstRow(Math.floor(currentTarget.scrollTop / ROW_HEIGHT) - ROWS_ABOVE)
      }
    >
      <div style={{ height: `${rows * ROW_HEIGHT}px` }}>{bars}</div>
    </div>
  );
}
