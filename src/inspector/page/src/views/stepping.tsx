import { useContext, useEffect, useState } from "preact/hooks";
import { act, get, LIVE, recording, useEvent, useQuery, VmContext } from "../api";
import { bytes, count, seconds } from "../format";
import { useIsLive, useKept } from "../state";
import { t, term, type Text } from "../text";
import type { Field, Step } from "../types";
import { Action, Card, Cut, Loaded, MethodLink, Tag, ValueView } from "../widgets";
import { Bytecode, differs, FrameSlots, Source } from "./listing";
import { follows, frameBefore, story } from "./step_story";

const MOST_STEPS = 2000;
const QUICK_LOOKS = 20;

/** The recorded steps. `awaitNext` looks for a new one sooner than the session's status would. */
function useSteps() {
  const [log, setLog] = useState({ end: 0, steps: [] as Step[] });
  const fetchNew = async () => {
    const { first, steps } = await get("steps", recording ? {} : { from: log.end });
    const end = first + steps.length;
    setLog((old) =>
      end <= old.end
        ? old
        : {
            end,
            steps: [...old.steps, ...steps.slice(Math.max(old.end - first, 0))].slice(-MOST_STEPS),
          },
    );
    return steps.length > 0;
  };
  useEffect(() => void fetchNew(), [useContext(VmContext)?.steps]);
  const awaitNext = async () => {
    for (let i = 0; i < QUICK_LOOKS && !(await fetchNew()); i++)
      await new Promise((wake) => setTimeout(wake, 20));
  };
  return { ...log, awaitNext };
}

function Fields({ fields, before }: { fields: Field[]; before?: Field[] }) {
  return (
    <>
      {fields.map((field, i) => (
        <div class={before && differs(field, before[i]) ? "slot changed" : "slot"}>
          <span class="name">{field.name}</span>
          <ValueView value={field} />
        </div>
      ))}
    </>
  );
}

function Objects({ step, previous }: { step: Step; previous?: Step }) {
  return (
    <Card name="objects" title={t("Heap")}>
      {step.objects.map((object) => {
        const before = previous?.objects.find((old) => old.object === object.object);
        return (
          <div class={previous && !before ? "object changed" : "object"}>
            <header>
              <ValueView value={object} />
              <small>
                {t(object.space)} · {bytes(object.bytes)}
              </small>
            </header>
            <Fields fields={object.fields} before={before?.fields} />
            {object.text === undefined && (
              <Cut shown={object.fields.length} of={object.fieldCount} />
            )}
          </div>
        );
      })}
      {step.moreObjects && <p class="note cut">{t("More objects lie beyond these.")}</p>}
      {step.objects.length === 0 && <p class="empty">{t("No slot refers to an object.")}</p>}
      {step.statics.length > 0 && (
        <div class="object">
          <header>{t("Static fields")}</header>
          <Fields
            fields={step.statics}
            before={previous?.classId === step.classId ? previous.statics : undefined}
          />
          <Cut shown={step.statics.length} of={step.staticCount} />
        </div>
      )}
    </Card>
  );
}

function StepView({
  step,
  previous,
  breakpoints,
}: {
  step: Step;
  previous?: Step;
  breakpoints: Map<string, string>;
}) {
  return (
    <Loaded query={useQuery("method", { class: step.classId, index: step.methodIndex })}>
      {(method) => (
        <>
          <p class="story">
            <b>
              {t("Next")}:{" "}
              <code>
                {step.pc}: {step.instruction}
              </code>
            </b>{" "}
            {[...story(step, previous, method)].join(" ")}
          </p>
          <div class="stepper">
            <Card name="source" title={t("Source")}>
              <Source method={method} line={step.line} breakpoints={breakpoints} />
            </Card>
            <Card name="bytecode" title={t("Bytecode")}>
              <Bytecode method={method} pc={step.pc} resolved={step.resolved} />
            </Card>
            <Card name="frames" title={t("Thread {0}", step.thread)}>
              <div class="frame" data-name="top">
                <MethodLink to={step} />
                <FrameSlots frame={step} before={frameBefore(step, previous)} />
              </div>
              {step.callers.map((caller, i) => (
                <details class="frame caller" open={i === 0}>
                  <summary>
                    <MethodLink to={caller} />
                  </summary>
                  <FrameSlots frame={caller} />
                </details>
              ))}
              {step.frameCount > step.callers.length + 1 && (
                <p class="note cut">
                  {t("{0} more frames", count(step.frameCount - step.callers.length - 1))}
                </p>
              )}
            </Card>
            <Objects step={step} previous={previous} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Breakpoints({ breakpoints }: { breakpoints: Map<string, string> }) {
  const [at, setAt] = useState("");
  const add = async (event: Event) => {
    event.preventDefault();
    if (await act("break", { at: at.trim() })) setAt("");
  };
  return (
    <form class="tools" onSubmit={add}>
      {[...breakpoints].map(([old, state]) => (
        <Action name="break" args={{ at: old, on: 0 }}>
          <code>{old}</code> {state !== "set" && <span class="astray">{term(state)}</span>} ×
        </Action>
      ))}
      <input
        aria-label={t("Place")}
        placeholder={t("Class.method or Class:line")}
        value={at}
        onInput={(event) => setAt(event.currentTarget.value)}
      />
      <button type="submit" disabled={!useIsLive()}>
        {t("Stop here")}
      </button>
    </form>
  );
}

const commands: [how: string, title: Text, key: string][] = [
  ["into", "Into", "i"],
  ["over", "Over", "o"],
  ["out", "Out", "u"],
  ["continue", "Continue", "c"],
];

export function SteppingView() {
  const { steps, end, awaitNext } = useSteps();
  const status = useQuery("stepping", {}, LIVE / 2).data;
  const breakpoints = new Map(status?.breakpoints.map((at, i) => [at, status.states[i]]));
  // The number of the step that is shown, or null for whichever is the latest.
  const [chosen, choose] = useKept<number | null>("step", null);
  const [library, setLibrary] = useKept("library", false);
  const [isBusy, setBusy] = useState(false);
  const isLive = useIsLive();
  const state = isLive ? (status?.state ?? "running") : undefined;
  const back = Math.max(Math.min(end - (chosen ?? end), steps.length - 1), 0);
  const index = Math.max(steps.length - 1 - back, 0);
  const step = steps[index];
  const may = (how: string) =>
    back === 0 && !isBusy && (state === "stopped" || (state === "stepping" && how === "continue"));
  const move = (by: number) => choose(back - by > 0 ? end - back + by : null);
  const command = async (how: string) => {
    if (!may(how)) return;
    setBusy(true);
    if (await act("step", { how, library: library ? 1 : 0 })) await awaitNext();
    setBusy(false);
  };
  useEvent<KeyboardEvent>("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
    const isTyping = target instanceof HTMLInputElement && target.type !== "checkbox";
    if (isTyping || ctrlKey || metaKey || altKey) return;
    if (key === "ArrowLeft" || key === "ArrowRight") move(key === "ArrowLeft" ? -1 : 1);
    for (const [how, , shortcut] of commands) if (key === shortcut) command(how);
  });
  return (
    <>
      <section class="card controls">
        {!recording && (
          <div class="tools commands">
            {commands.map(([how, title, key]) => (
              <button class="primary" title={key} disabled={!may(how)} onClick={() => command(how)}>
                {t(title)}
              </button>
            ))}
            <label>
              <input type="checkbox" checked={library} onChange={() => setLibrary(!library)} />{" "}
              {t("Enter the JDK")}
            </label>
            {state && <Tag name={state} />}
          </div>
        )}
        <div class="tools">
          <button title="←" disabled={index === 0} onClick={() => move(-1)}>
            {t("Back")}
          </button>
          <span data-name="count">
            {end - back} / {end}
          </span>
          <button title="→" disabled={back === 0} onClick={() => move(1)}>
            {t("Forward")}
          </button>
          {back > 0 && <button onClick={() => choose(null)}>{t("Latest")}</button>}
          {step && (
            <span class={state === "stopped" && back === 0 ? "moment" : "moment old"}>
              {state === "stopped" && back === 0
                ? t("At {0}", seconds(step.atMillis))
                : t("A past step, at {0}", seconds(step.atMillis))}
            </span>
          )}
        </div>
        {!recording && <Breakpoints breakpoints={breakpoints} />}
      </section>
      {isLive &&
        !isBusy &&
        status?.stepping.map((thread) => (
          <p class="notice" data-name="under-way">
            {t("The step of {0} has not ended. Breakpoints still stop threads.", thread)}{" "}
            {state === "stepping" && t("Continue gives the step up.")}
          </p>
        ))}
      {step ? (
        <StepView
          step={step}
          previous={follows(step, steps[index - 1]) ? steps[index - 1] : undefined}
          breakpoints={breakpoints}
        />
      ) : (
        <p class="empty">{t("Name a method or a line. The first thread that gets there stops.")}</p>
      )}
    </>
  );
}
