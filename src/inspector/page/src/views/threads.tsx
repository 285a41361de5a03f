import { useState } from "preact/hooks";
import { LIVE, useQuery } from "../api";
import { bytes, count, hex } from "../format";
import { t, term } from "../text";
import type { Frame, Stack } from "../types";
import { Card, Facts, Filter, Loaded, MethodLink, Table, Tag } from "../widgets";
import { FrameSlots } from "./listing";
import { mainFirst } from "./map";

const FRAMES_OPEN = 5;

function callNames(calls: Stack["nativeCalls"]) {
  const names = calls.map((call) =>
    call.function
      ? `${call.function} (${call.library})`
      : call.library === "libjvm.so"
        ? call.library
        : call.library && `${call.library}+${hex(call.offset!)}`,
  );
  return names.filter((name, i) => name && name !== names[i - 1]);
}

function FrameView({ frame, stack, open }: { frame: Frame; stack: Stack; open: boolean }) {
  if (frame.skipped) return <p class="empty">{t("{0} more frames", count(frame.skipped))}</p>;
  if (frame.calls) {
    return (
      <div class="frame c">
        <header>
          <b>{t("C and C++ frames")}</b>
          <span>{bytes(frame.bytes!)}</span>
        </header>
        {callNames(frame.calls.map((i) => stack.nativeCalls[i])).map((name) => (
          <div>
            <code>{name}</code>
          </div>
        ))}
      </div>
    );
  }
  return (
    <details class={frame.inlined ? "frame inlined" : "frame"} open={open}>
      <summary>
        <span class="size">{!frame.inlined && bytes(frame.bytes!)}</span>
        <MethodLink to={frame} /> <Tag name={frame.tier!} />{" "}
        {frame.inlined && <Tag name="inlined" />}
        <code class="note">{frame.instruction && `${frame.pc}: ${frame.instruction}`}</code>
      </summary>
      <FrameSlots frame={frame} />
    </details>
  );
}

function StackView({ id }: { id: string | number }) {
  return (
    <Loaded query={useQuery("stack", { thread: id }, LIVE)}>
      {(stack) => (
        <Card
          name="frames"
          title={stack.name}
          note={t(
            "The newest frame is at the top. The limit is -Xss, less a reserve for native code.",
          )}
        >
          <Facts
            facts={[
              ["State", term(stack.state)],
              ["PC register", stack.top?.pc ?? t("none in a native method")],
              ["Frames", count(stack.frameCount)],
              ["JVM stack", bytes(stack.javaBytes)],
              ["Native stack", bytes(stack.nativeBytes)],
              ["Limit", bytes(stack.limit)],
            ]}
          />
          <div class="meter">
            <i
              style={{ width: `${(100 * (stack.javaBytes + stack.nativeBytes)) / stack.limit}%` }}
            />
          </div>
          {stack.frames.map((frame, i) => (
            <FrameView frame={frame} stack={stack} open={i < FRAMES_OPEN} />
          ))}
        </Card>
      )}
    </Loaded>
  );
}

export function ThreadsView({ id }: { id?: string }) {
  const [filter, setFilter] = useState("");
  const threads = mainFirst(useQuery("threads", {}, LIVE).data?.threads ?? []);
  const shown = id ?? threads[0]?.threadId;
  return (
    <div class="columns sidebar">
      <Card name="threads" title={t("Threads")} tools={<Filter value={filter} set={setFilter} />}>
        <Table
          rows={threads.filter((thread) => thread.name.includes(filter))}
          columns={[
            {
              title: "Thread",
              cell: (thread) => (
                <a
                  href={`#threads/${thread.threadId}`}
                  aria-current={String(thread.threadId) === String(shown)}
                >
                  {thread.name}
                </a>
              ),
            },
            { title: "State", cell: (thread) => <Tag name={thread.state} /> },
            { title: "Frames", amount: (thread) => thread.frameCount },
          ]}
        />
      </Card>
      {shown && <StackView id={shown} />}
    </div>
  );
}
