import type { Position, Value } from "./types";

export function bytes(amount: number) {
  const unit = Math.min(3, Math.max(0, Math.floor(Math.log2(Math.abs(amount)) / 10)));
  const scaled = amount / 1024 ** unit;
  return `${scaled.toFixed(unit === 0 || Math.abs(scaled) >= 100 ? 0 : 1)} ${["B", "KB", "MB", "GB"][unit]}`;
}

export const count = (amount: number) => amount.toLocaleString("en");
export const hex = (address: number) => `0x${address.toString(16)}`;
export const seconds = (millis: number) => `${(millis / 1000).toFixed(1)} s`;
export const simple = (name = "") => name.slice(name.lastIndexOf(".") + 1);
export const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);
export const place = (at: Position) =>
  `${simple(at.class)}.${at.method}${(at.line ?? -1) >= 0 ? `:${at.line}` : ""}`;

export const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
export const signed = (show: (amount: number) => string) => (amount: number) =>
  (amount > 0 ? "+" : "") + show(amount);
export const duration = (micros: number) =>
  micros >= 1e6
    ? `${(micros / 1e6).toFixed(2)} s`
    : `${(micros / 1000).toFixed(micros < 1e4 ? 2 : 0)} ms`;

/** A slot holds a narrower type as an int. */
export const typeOf = (value: Value & { slot?: number; declared?: string }) =>
  (value.slot !== undefined && value.declared) || value.type!;

function charText(unit: number) {
  const character = String.fromCharCode(unit);
  return /\p{C}/u.test(character) ? `'\\u${unit.toString(16).padStart(4, "0")}'` : `'${character}'`;
}

function primitiveText(type: string, value: Value["value"]) {
  if (typeof value !== "number") return value === undefined ? "•••" : String(value);
  if (type === "char") return charText(value);
  if (type === "boolean") return String(value !== 0);
  if (type !== "float" && type !== "double") return String(value);
  return Object.is(value, -0) ? "-0.0" : String(value).replace(/^-?\d+$/, "$&.0");
}

export function valueText(value: Value) {
  const number = value.object === undefined ? "" : ` #${value.object}`;
  if (value.text !== undefined) return JSON.stringify(value.text) + number;
  if (value.object === undefined) return primitiveText(typeOf(value), value.value);
  if (value.describes) return `${simple(value.describes)}.class`;
  const name = value.thread === undefined ? "" : ` ${JSON.stringify(value.thread)}`;
  return simple(value.class).replace("[]", `[${value.length}]`) + name + number;
}
