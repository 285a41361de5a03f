// Answers come from the server, or in a saved page from the recording inside it.
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Answers, Moment, Vm } from "./types";

export type Arguments = Record<string, string | number | undefined>;

export const recording: { heapValues: boolean; answers: Record<string, unknown> } | null =
  JSON.parse(document.getElementById("recording")?.textContent ?? "null");

export const VmContext = createContext<Vm | null>(null);

const pairs = (args: Arguments) =>
  Object.keys(args)
    .sort()
    .map((key) => [key, String(args[key] ?? "")])
    .filter(([, value]) => value !== "");

const keyOf = (name: string, args: Arguments) =>
  [name, ...pairs(args).map((pair) => pair.join("="))].join(" ");

async function call(method: string, name: string, args: Arguments, signal?: AbortSignal) {
  const query = pairs(args)
    .map((pair) => pair.map(encodeURIComponent).join("="))
    .join("&");
  const response = await fetch(`api/v1/${name}?${query}`, { method, signal }).catch(() => {
    throw new Error("The inspector does not answer.");
  });
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export const isMissing = (name: string, args: Arguments) =>
  recording !== null && !(keyOf(name, args) in recording.answers);

/** To abort a request stops its work in the VM. A brief one keeps to the pause goal, or fails. */
export async function get<N extends keyof Answers>(
  name: N,
  args: Arguments = {},
  signal?: AbortSignal,
  isBrief = false,
): Promise<Answers[N]> {
  if (!recording) return call("GET", name, isBrief ? { ...args, brief: 1 } : args, signal);
  const answer = recording.answers[keyOf(name, args)];
  if (!answer) throw new Error("This was not looked at before the recording was saved.");
  return answer as Answers[N];
}

/** Asks for a change. A failure is shown at the top of the page; then it gives false. */
export async function act(name: string, args: Arguments = {}) {
  const error = await call("POST", name, args).then(
    () => "",
    (failure: Error) => failure.message,
  );
  dispatchEvent(new CustomEvent("acted", { detail: error }));
  return error === "";
}

export function useEvent<E extends Event>(name: string, listener: (event: E) => void) {
  useEffect(() => {
    addEventListener(name, listener as EventListener);
    return () => removeEventListener(name, listener as EventListener);
  });
}

export interface Query<T> {
  data?: T;
  /** With `data`, that is an earlier answer. */
  error?: string;
  /** Whether it will ask again by itself. */
  repeats?: boolean;
  /** To ask stops the program for longer than the pause goal. */
  isHeld?: boolean;
  /** For the user's own wish: it may stop the program for as long as it takes. */
  reload: () => void;
}

export const LIVE = 1000;
export const TOO_LONG = "This would stop the program for longer than its pause goal.";
// Asking again waits so many times as long as the program was stopped, or as the answer took.
const REST_AFTER_PAUSE = 100;
const REST_AFTER_ANSWER = 3;

/**
 * With `period` it asks again and again, and after each action. Null arguments ask nothing. Its
 * requests are brief, but for the first if that `isWanted`: the user has asked this very question.
 */
export function useQuery<N extends keyof Answers>(
  name: N,
  args: Arguments | null = {},
  period = 0,
  isWanted = false,
): Query<Answers[N]> {
  const vm = useContext(VmContext);
  const key = args && keyOf(name, args);
  type State = Omit<Query<Answers[N]>, "reload"> & { key?: string | null };
  const [state, setState] = useState<State>({});
  const [round, setRound] = useState(0);
  const insists = useRef(false);
  const askAgain = () => setRound((old) => old + 1);
  const reload = () => {
    insists.current = true;
    askAgain();
  };
  useEvent("acted", () => state.repeats && askAgain());
  useEffect(() => void (insists.current ||= isWanted), [key, isWanted]);
  useEffect(() => {
    if (!args) return;
    if (insists.current) setState((old) => (old.data ? old : {}));
    const abort = new AbortController();
    const mayRepeat = period > 0 && !recording && !vm?.ended;
    let timer = 0;
    const ask = async () => {
      const start = performance.now();
      const next: State = await get(name, args, abort.signal, !insists.current).then(
        (data) => ({ data }),
        (error: Error) => ({ error: error.message }),
      );
      if (abort.signal.aborted) return;
      insists.current = false;
      const { stoppedMicros = 0, longestMicros = 0 } = (next.data ?? {}) as Partial<Moment>;
      const stopped = stoppedMicros / 1000;
      const isHeld =
        next.error === TOO_LONG || longestMicros / 1000 > (vm?.pauseGoalMillis ?? Infinity);
      const repeats = mayRepeat && !isHeld && next.error !== "Cancelled.";
      const outcome = { ...next, key, isHeld, repeats };
      setState((old) => ({ data: old.key === key ? old.data : undefined, ...outcome }));
      const took = performance.now() - start;
      const rest = Math.max(period, stopped * REST_AFTER_PAUSE, took * REST_AFTER_ANSWER);
      if (repeats) timer = window.setTimeout(ask, rest);
    };
    ask();
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [key, round, isWanted, vm?.ended, vm?.suspended]);
  return { ...(state.key === key && state), reload };
}
