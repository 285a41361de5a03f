// Source, bytecode and slots, for the views that show a method or a frame.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { act, useQuery } from "../api";
import { percent, typeOf } from "../format";
import { useIsLive } from "../state";
import { t, term } from "../text";
import type { Constant, Frame, Method, Slot, Value } from "../types";
import { ValueView } from "../widgets";

/** Keeps the current line in view, without moving the page. */
function Lines({ current, children }: { current: unknown; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const list = box.current!;
    const reveal = () => {
      const line = list.querySelector<HTMLElement>(".current");
      if (!line) return;
      const top = line.offsetTop - list.scrollTop;
      if (top < 0 || top > list.clientHeight - 3 * line.offsetHeight) {
        list.scrollTop = line.offsetTop - list.clientHeight / 3;
      }
    };
    const observer = new ResizeObserver(reveal);
    observer.observe(list);
    return () => observer.disconnect();
  }, [current]);
  return (
    <div class="lines" ref={box}>
      {children}
    </div>
  );
}

export function Source({
  method,
  line,
  breakpoints,
}: {
  method: Method;
  line?: number;
  breakpoints: Map<string, string>;
}) {
  const { data, error } = useQuery("source", { path: method.source });
  const isLive = useIsLive();
  if (error)
    return (
      <p class="empty">
        {t(
          "{0} was not found. Name its folder or archive with --source.",
          method.source || method.class,
        )}
      </p>
    );
  return (
    <Lines current={data && `${method.source}:${line}`}>
      {data?.source.split("\n").map((text, i) => {
        const at = `${method.source}:${i + 1}`;
        const state = breakpoints.get(at);
        return (
          <div class={i + 1 === line ? "current" : ""}>
            <button
              class={state ? `number ${state === "set" ? "stop" : "astray"}` : "number"}
              disabled={!isLive}
              title={state ? term(state) : t("Stop here")}
              onClick={() => act("break", { at, on: state ? 0 : 1 })}
            >
              {i + 1}
            </button>
            {text}
          </div>
        );
      })}
    </Lines>
  );
}

export function Bytecode({
  method,
  pc,
  resolved,
  shares,
}: {
  method: Method;
  pc?: number;
  resolved?: number[];
  /** Of the method's samples, by pc. */
  shares?: Map<number, number>;
}) {
  const hottest = shares && [...shares].sort((a, b) => b[1] - a[1])[0]?.[0];
  const stateOf = (operand: Constant) => {
    if (operand.resolved === undefined) return "";
    return (resolved?.includes(operand.index) ?? operand.resolved) ? "resolved" : "symbolic";
  };
  return (
    <>
      <Lines current={`${method.methodIndex}:${pc}`}>
        {method.code?.map(({ operand, ...row }, i, rows) => (
          <>
            {pc === undefined && row.line >= 0 && row.line !== rows[i - 1]?.line && (
              <div class="operand">{t("Line {0}", row.line)}</div>
            )}
            <div
              class={row.pc === (pc ?? hottest) ? "current" : ""}
              title={t("Line {0}", row.line)}
            >
              {shares && (
                <span class="share" style={{ "--share": percent(shares.get(row.pc) ?? 0) }}>
                  {shares.has(row.pc) && percent(shares.get(row.pc)!)}
                </span>
              )}
              <span class="number">{row.pc}</span>
              {row.instruction}
              {operand && <span class={`operand ${stateOf(operand)}`}>{operand.symbol}</span>}
            </div>
          </>
        ))}
      </Lines>
      {method.handlers?.map((row) => (
        <div class="handler">
          {t("{0} in {1}–{2} goes to {3}", row.catches, row.from, row.to, row.handler)}
        </div>
      ))}
      <p>
        <span class="operand resolved">{t("resolved")}</span>{" "}
        <span class="operand symbolic">{t("symbolic")}</span>
      </p>
    </>
  );
}

export const differs = (a?: Value, b?: Value) =>
  a?.type !== b?.type || !Object.is(a?.value, b?.value) || a?.object !== b?.object;

function Slots({
  name,
  slots,
  before,
}: {
  name: "locals" | "stack";
  slots: Slot[];
  before?: Slot[];
}) {
  const cell = (slot: Slot, i: number) => {
    if (slot.type === "second half") return null;
    const hasValue = !["unused", "optimized away", "scalar-replaced"].includes(slot.type!);
    const isWide = slots[i + 1]?.type === "second half";
    const classes = [
      "slot",
      isWide && "wide",
      !hasValue && "unused",
      before && differs(slot, before[i]) && "changed",
    ];
    return (
      <div class={classes.filter(Boolean).join(" ")}>
        <span class="index">
          {slot.slot}
          {isWide && (
            <>
              <br />
              {slot.slot + 1}
            </>
          )}
        </span>
        <span class="name">
          {slot.name} <small>{slot.type === "reference" ? "ref" : term(typeOf(slot))}</small>
        </span>
        {hasValue ? <ValueView value={slot} /> : <code>{slot.class}</code>}
      </div>
    );
  };
  return (
    <div class="slots" data-name={name}>
      <h4>{name === "locals" ? t("Local slots") : t("Operand stack")}</h4>
      {slots.length > 0 ? slots.map(cell) : <div class="slot unused">{t("empty")}</div>}
    </div>
  );
}

/** What differs from `before` is marked. */
export function FrameSlots({
  frame,
  before,
}: {
  frame: Frame;
  before?: Pick<Frame, "locals" | "stack">;
}) {
  if (!frame.locals || !frame.stack) return null;
  return (
    <div class="frame-slots">
      <Slots name="locals" slots={frame.locals} before={before?.locals} />
      {frame.tier !== "native" && <Slots name="stack" slots={frame.stack} before={before?.stack} />}
    </div>
  );
}
