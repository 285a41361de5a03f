// Lanes of bars over one axis of time, on which a stretch is chosen.
import { useContext, useState } from "preact/hooks";
import { seconds } from "./format";
import { StretchContext, type Stretch } from "./state";
import { t } from "./text";
import type { Moment, Slices } from "./types";

export interface Lane {
  title: string;
  /** A CSS variable. */
  colour: string;
  /** By slice. */
  amounts: number[];
  show: (amount: number) => string;
}

const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function StretchForm({ whole }: { whole: Stretch }) {
  const { chosen, baseline, set } = useContext(StretchContext);
  const field = (end: 0 | 1, label: string) => (
    <label>
      {label}{" "}
      <input
        type="number"
        min={0}
        step={0.1}
        key={chosen?.[end]}
        placeholder={(whole[end] / 1000).toFixed(1)}
        defaultValue={chosen && String(chosen[end] / 1000)}
        onChange={({ currentTarget: { valueAsNumber } }) => {
          const next: Stretch = [...(chosen ?? whole)];
          next[end] = Number.isNaN(valueAsNumber) ? whole[end] : Math.round(valueAsNumber * 1000);
          set({ baseline, chosen: [Math.min(...next), Math.max(...next)] });
        }}
      />
    </label>
  );
  return (
    <>
      {field(0, t("From second"))}
      {field(1, t("to second"))}
    </>
  );
}

export function Strip({ of, lanes }: { of: Slices & Moment; lanes: Lane[] }) {
  const { chosen, baseline, set } = useContext(StretchContext);
  const [drag, setDrag] = useState<[number, number]>();
  const { startMillis, sliceMillis } = of;
  const slices = Math.floor((of.atMillis - startMillis) / sliceMillis) + 1;
  const sliceAt = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    return Math.max(0, Math.min(slices - 1, Math.floor(((clientX - left) / width) * slices)));
  };
  const stretchOf = (ends: number[]): Stretch => [
    startMillis + Math.min(...ends) * sliceMillis,
    startMillis + (Math.max(...ends) + 1) * sliceMillis,
  ];
  const shade = (stretch: Stretch | undefined, name: string) => {
    if (!stretch) return null;
    const [from, to] = stretch.map((millis) =>
      Math.max(0, Math.min(100, (100 * (millis - startMillis)) / (slices * sliceMillis))),
    );
    return <i class={name} style={{ left: `${from}%`, width: `${to - from}%` }} />;
  };
  return (
    <div>
      <div
        class="strip"
        data-name="strip"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([sliceAt(event), sliceAt(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], sliceAt(event)])}
        onPointerCancel={() => setDrag(undefined)}
        onPointerUp={(event) => {
          if (drag) set({ baseline, chosen: stretchOf([drag[0], sliceAt(event)]) });
          setDrag(undefined);
        }}
      >
        {lanes.map(({ title, colour, amounts, show }) => {
          const most = amounts.reduce((a, b) => Math.max(a, b), 0);
          const bar = (amount: number, slice: number) =>
            amount > 0 ? `M${slice} 100h1v-${Math.max((100 * amount) / most, 5)}h-1z` : "";
          return (
            <div class="lane">
              <small>
                {title}
                <span>{most > 0 ? t("up to {0}", show(most)) : t("none")}</span>
              </small>
              <svg viewBox={`0 0 ${slices} 100`} preserveAspectRatio="none">
                <path d={amounts.map(bar).join("")} fill={`var(--${colour})`} />
              </svg>
            </div>
          );
        })}
        {shade(baseline, "baseline")}
        {shade(drag ? stretchOf(drag) : chosen, "chosen")}
      </div>
      <div class="ticks">
        {TICKS.map((share) => (
          <small>{seconds(startMillis + share * slices * sliceMillis)}</small>
        ))}
      </div>
    </div>
  );
}
