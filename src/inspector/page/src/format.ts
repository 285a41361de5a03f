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

export function valueText(value: Value) {
  if (value.object === undefined) return value.value === undefined ? "•••" : String(value.value);
  if (value.text !== undefined) return `${JSON.stringify(value.text)} #${value.object}`;
  if (value.describes) return `${simple(value.describes)}.class`;
  return `${simple(value.class).replace("[]", `[${value.length}]`)} #${value.object}`;
}
