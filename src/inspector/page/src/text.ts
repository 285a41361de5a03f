// The English text is its own key, so the compiler finds any that lacks a translation.
import { chinese } from "./chinese";

export type Text = keyof typeof chinese;

export let isChinese = (
  new URLSearchParams(location.search).get("lang") ?? navigator.language
).startsWith("zh");

export function switchLanguage() {
  isChinese = !isChinese;
  history.replaceState(history.state, "", `?lang=${isChinese ? "zh" : "en"}${location.hash}`);
}

// The API's names that do not read well as they are.
const english = new Map([
  ["eden", "Eden"],
  ["survivor0", "Survivor 0"],
  ["survivor1", "Survivor 1"],
  ["old", "Old generation"],
  ["more", "a larger share than before"],
  ["less", "a smaller share"],
  ["moved", "moved to where it escapes"],
]);

/** For words and messages from the VM, which stay as they are if they are not known. */
export const term = (text: string) =>
  isChinese && Object.hasOwn(chinese, text) ? chinese[text as Text] : (english.get(text) ?? text);

export const t = (text: Text, ...parts: (string | number)[]) =>
  term(text).replace(/\{(\d)\}/g, (_, i) => String(parts[i]));
