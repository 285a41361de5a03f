// What the views share, and what they keep through a reload and the browser's Back.
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { recording, VmContext } from "./api";

export const useIsLive = () => !useContext(VmContext)?.ended && !recording;

/** Like useState, but it belongs to the entry of the browser's history. */
export function useKept<T>(name: string, initial: T) {
  const [value, setValue] = useState<T>(history.state?.[name] ?? initial);
  const set = (next: T) => {
    history.replaceState({ ...history.state, [name]: next }, "");
    setValue(next);
  };
  return [value, set] as const;
}

export function useFilter(name = "filter") {
  const [text, set] = useKept(name, "");
  const wanted = text.trim().toLowerCase();
  return {
    text,
    set,
    /** For the VM. Once that has gone, there is only the unfiltered answer to search. */
    argument: useIsLive() ? wanted : "",
    passes: (candidate = "") => candidate.toLowerCase().includes(wanted),
  };
}
export type FilterState = ReturnType<typeof useFilter>;

/** In milliseconds of uptime. */
export type Stretch = [from: number, to: number];
export interface Stretches {
  chosen?: Stretch;
  baseline?: Stretch;
}
export const StretchContext = createContext<Stretches & { set: (next: Stretches) => void }>({
  set() {},
});

export const overlaps = (stretch: Stretch | undefined, from: number, to = from + 1) =>
  !stretch || (from < stretch[1] && to > stretch[0]);

export function useStretches(pid?: number) {
  const key = `stretches of ${pid}`;
  const [, redraw] = useState({});
  const set = (next: Stretches) => {
    sessionStorage.setItem(key, JSON.stringify(next));
    redraw({});
  };
  return { ...(JSON.parse(sessionStorage.getItem(key) ?? "{}") as Stretches), set };
}
