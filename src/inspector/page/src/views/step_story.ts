// What happened between two recorded steps, in words.
import { simple, valueText } from "../format";
import { t } from "../text";
import type { Frame, Method, Step } from "../types";

/** Whether nothing unseen lies between them but the calls that were stepped over. */
export const follows = (step: Step, previous?: Step): previous is Step =>
  previous !== undefined &&
  step.after !== "breakpoint" &&
  (previous.virtualId ?? -previous.threadId) === (step.virtualId ?? -step.threadId);

const isSameFrame = (a: Step, b: Step) =>
  a.stackBytes === b.stackBytes &&
  a.classId === b.classId &&
  a.methodIndex === b.methodIndex &&
  !/return$/.test(a.instruction!);

/** The state that the step's frame had one step earlier. A new frame had nothing. */
export function frameBefore(
  step: Step,
  previous?: Step,
): Pick<Frame, "locals" | "stack"> | undefined {
  if (!previous || isSameFrame(previous, step)) return previous;
  if (step.stackBytes >= previous.stackBytes || step.pc === 0) return { locals: [], stack: [] };
  return previous.callers.find(
    (caller) => caller.classId === step.classId && caller.methodIndex === step.methodIndex,
  );
}

function* slotStory(step: Step, previous: Step, method: Method) {
  const store = /^[ilfda]store(?:_w)?[_ ](\d+)$/.exec(previous.instruction!);
  const slot = store && step.locals[Number(store[1])];
  if (slot && step.locals[slot.slot + 1]?.type === "second half") {
    yield t("A {0} takes two slots: {1} and {2}.", slot.type!, slot.slot, slot.slot + 1);
  }
  const owners = method.variables?.filter((variable) => variable.slot === slot?.slot) ?? [];
  const former = owners.filter((variable) => variable.to <= previous.pc).pop();
  const present = owners.find((variable) => variable.from === step.pc);
  if (former && present)
    yield t(
      "Slot {0} is reused: it held {1}, and now holds {2}.",
      present.slot,
      former.name,
      present.name,
    );
}

export function* story(step: Step, previous: Step | undefined, method: Method) {
  if (step.after === "breakpoint") yield t("Stopped at a breakpoint.");
  if (!previous) return;
  const name = (at: Step) => `${simple(at.class)}.${at.method}`;
  const handler = method.handlers?.find((row) => row.handler === step.pc);
  if (handler && step.stack.length === 1) {
    yield t(
      "{0} found its handler at {1}. The operand stack was cleared and holds only the exception.",
      valueText(step.stack[0]),
      step.pc,
    );
  } else if (isSameFrame(previous, step)) {
    yield* slotStory(step, previous, method);
    const { operand } = previous;
    if (operand?.resolved === false && step.resolved.includes(operand.index)) {
      yield t(
        "Constant #{0} was resolved: {1} is no longer just a name.",
        operand.index,
        operand.symbol,
      );
    }
  } else if (
    step.stackBytes > previous.stackBytes &&
    previous.operand?.symbol.includes(`.${step.method}:`)
  ) {
    yield t(
      "A new frame: the arguments on the operand stack of {0} became the first locals of {1}.",
      name(previous),
      name(step),
    );
  } else if (step.stackBytes < previous.stackBytes && step.pc !== 0) {
    yield t("The frame of {0} is gone. Any result is on top of the operand stack.", name(previous));
  }
}
