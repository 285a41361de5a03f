import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { bytes } from "./format";

const HEIGHT = 220;
const SHORTEST_MILLIS = 10_000;
const BYTE_STEPS = Array.from({ length: 40 }, (_, power) => 2 ** power);
const TIME_STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21600].map((s) => s * 1000);

/** Each row is a time in milliseconds, then bytes for each series. A colour is a CSS variable. */
export function Plot({
  series,
  rows,
}: {
  series: [label: string, colour: string][];
  rows: number[][];
}) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const labels = series.join();
  useEffect(() => {
    const element = box.current!;
    const colour = (name: string) => getComputedStyle(element).getPropertyValue(`--${name}`);
    const axis = {
      stroke: colour("dim"),
      grid: { stroke: colour("line"), width: 1 },
      ticks: { show: false },
    };
    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const options: uPlot.Options = {
      ...size(),
      legend: { live: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: (_, from, to) => [from, Math.max(to, from + SHORTEST_MILLIS)] },
        y: { range: (_, _low, high) => [0, (high || 1024) * 1.1] },
      },
      axes: [
        {
          ...axis,
          size: 28,
          space: 70,
          incrs: TIME_STEPS,
          values: (_, ticks) => ticks.map((tick) => `${tick / 1000} s`),
        },
        { ...axis, size: 64, incrs: BYTE_STEPS, values: (_, ticks) => ticks.map(bytes) },
      ],
      series: [
        {},
        ...series.map(([label, name]) => ({
          label,
          stroke: colour(name),
          fill: `${colour(name)}22`,
          width: 2,
          points: { show: false },
        })),
      ],
    };
    const made = (plot.current = new uPlot(options, [[]], element));
    const observer = new ResizeObserver(() => made.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [labels]);
  useEffect(() => {
    const amounts = series.map((_, i) => rows.map((row) => row[i + 1]));
    plot.current!.setData([rows.map((row) => row[0]), ...amounts]);
  }, [labels, rows]);
  return <div class="plot" ref={box} />;
}
