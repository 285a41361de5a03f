// Answers come from the server, or in a saved page from the recording inside it.
import { useEffect, useState } from "preact/hooks";
import type { Answers } from "./types";

export type Arguments = Record<string, string | number | undefined>;

export const recording: { heapValues: boolean; answers: Record<string, unknown> } | null =
  JSON.parse(document.getElementById("recording")?.textContent ?? "null");

const pairs = (args: Arguments) =>
  Object.keys(args)
    .sort()
    .map((key) => [key, String(args[key] ?? "")])
    .filter(([, value]) => value !== "");

const keyOf = (name: string, args: Arguments) =>
  [name, ...pairs(args).map((pair) => pair.join("="))].join(" ");

async function call(method: string, name: string, args: Arguments) {
  const query = pairs(args)
    .map((pair) => pair.map(encodeURIComponent).join("="))
    .join("&");
  const response = await fetch(`api/v1/${name}?${query}`, { method }).catch(() => {
    throw new Error("The inspector does not answer.");
  });
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

export async function get<N extends keyof Answers>(
  name: N,
  args: Arguments = {},
): Promise<Answers[N]> {
  if (!recording) return call("GET", name, args);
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
  error?: string;
  reload: () => void;
}

export const LIVE = 1000;

/** With `period` it asks again and again, and after each action. Null arguments ask nothing. */
export function useQuery<N extends keyof Answers>(
  name: N,
  args: Arguments | null = {},
  period = 0,
): Query<Answers[N]> {
  const key = args && keyOf(name, args);
  const [state, setState] = useState<{ key?: string | null; data?: Answers[N]; error?: string }>(
    {},
  );
  const [round, setRound] = useState(0);
  useEvent("acted", () => period && setRound(round + 1));
  useEffect(() => {
    if (!args) return;
    let current = true;
    let timer = 0;
    const ask = async () => {
      try {
        const data = await get(name, args);
        if (current) setState({ key, data });
      } catch (error) {
        const { message } = error as Error;
        if (current) setState((old) => ({ ...(old.key === key && old), key, error: message }));
      }
      if (current && period && !recording) timer = window.setTimeout(ask, period);
    };
    ask();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key, round]);
  const reload = () => {
    setState({});
    setRound(round + 1);
  };
  return { ...(state.key === key && state), reload };
}
