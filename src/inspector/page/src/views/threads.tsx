import { LIVE, useQuery, type Query } from "../api";
import { bytes, count, hex } from "../format";
import { useFilter } from "../state";
import { t, term } from "../text";
import type { Frame, Moment, Stack, Thread } from "../types";
import { Card, Facts, Filter, Loaded, MethodLink, Reveal, Table, Tag, ValueView } from "../widgets";
import { FrameSlots } from "./listing";
import { mainFirst } from "./map";
import { VirtualThreads } from "./virtual_threads";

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

function Obstacle({ thread }: { thread: Thread }) {
  return (
    <>
      {thread.carries !== undefined && (
        <div>
          {t("Carries {0}", thread.carries)} {thread.pinned && <Tag name="pinned" />}{" "}
          {thread.pinned && term(thread.pinned)}
        </div>
      )}
      {thread.lock && (
        <div>
          {t("Waits for")} <ValueView value={thread.lock} />{" "}
          {thread.owner !== undefined && (
            <a href={thread.ownerId ? `#threads/${thread.ownerId}` : undefined}>
              {t("held by {0}", thread.owner)}
            </a>
          )}
        </div>
      )}
    </>
  );
}

const ThreadLink = ({ to, isShown }: { to: Thread; isShown?: boolean }) => (
  <a href={`#threads/${to.threadId}`} aria-current={isShown}>
    {to.name}
  </a>
);

function Deadlock({ cycle, moment }: { cycle: Thread[]; moment: Query<Moment> }) {
  return (
    <Card
      name="deadlock"
      moment={moment}
      title={t("Deadlock")}
      note={t("Each waits for a lock that the next one holds.")}
    >
      <ol class="path">
        {cycle.map((thread) => (
          <li>
            <ThreadLink to={thread} />
            <Obstacle thread={thread} />
          </li>
        ))}
      </ol>
    </Card>
  );
}

function StackView({ id, reveals }: { id: string | number; reveals: boolean }) {
  const query = useQuery("stack", { thread: id }, LIVE);
  return (
    <Loaded query={query}>
      {(stack) => (
        <Card
          name="frames"
          title={stack.name}
          moment={query}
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
          {reveals && <Reveal key={id} />}
          <Obstacle thread={stack} />
          {stack.monitors.map((monitor) => (
            <div>
              {t("Holds")} <ValueView value={monitor} />{" "}
              {monitor.takenIn && (
                <>
                  {t("taken in")} <MethodLink to={monitor.takenIn} />
                </>
              )}
            </div>
          ))}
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
  const filter = useFilter();
  const query = useQuery("threads", {}, LIVE);
  const threads = mainFirst(query.data?.threads ?? []);
  const shown = id ?? threads[0]?.threadId;
  const withId = (threadId: number) => threads.filter((thread) => thread.threadId === threadId);
  return (
    <>
      {query.data?.deadlocks.map((cycle) => (
        <Deadlock cycle={cycle.flatMap(withId)} moment={query} />
      ))}
      {query.data?.hasVirtual && <VirtualThreads />}
      <div class="columns sidebar">
        <Card name="threads" title={t("Threads")} moment={query} tools={<Filter filter={filter} />}>
          <Loaded query={query}>
            {() => (
              <Table
                rows={threads.filter((thread) => filter.passes(thread.name))}
                columns={[
                  {
                    title: "Thread",
                    long: true,
                    cell: (thread) => (
                      <>
                        <ThreadLink
                          to={thread}
                          isShown={String(thread.threadId) === String(shown)}
                        />
                        <div class="note">
                          <Obstacle thread={thread} />
                        </div>
                      </>
                    ),
                  },
                  { title: "State", cell: (thread) => <Tag name={thread.state} /> },
                  { title: "Frames", amount: (thread) => thread.frameCount },
                ]}
              />
            )}
          </Loaded>
        </Card>
        {shown && <StackView id={shown} reveals={id !== undefined} />}
      </div>
    </>
  );
}
