import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { bytes, seconds } from "./format";

const HEIGHT = 220;
const MEGABYTE = 1 << 20;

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
      scales: { x: { time: false }, y: { range: (_, _low, high) => [0, (high || 1) * 1.1] } },
      axes: [
        { ...axis, size: 28, space: 70, values: (_, ticks) => ticks.map(seconds) },
        { ...axis, size: 64, values: (_, ticks) => ticks.map((tick) => bytes(tick * MEGABYTE)) },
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
    const amounts = series.map((_, i) => rows.map((row) => row[i + 1] / MEGABYTE));
    plot.current!.setData([rows.map((row) => row[0]), ...amounts]);
  }, [labels, rows]);
  return <div class="plot" ref={box} />;
}
