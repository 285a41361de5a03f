import type { ComponentChildren } from "preact";
import { LIVE, useQuery, type Query } from "../api";
import { bytes, count } from "../format";
import { Plot } from "../plot";
import { t, term, type Text } from "../text";
import type { Areas, Moment, Sample, Space, Thread, Usage } from "../types";
import { Action, Card, Cut, Facts, Loaded, Meter, Table, Tag, ValueView } from "../widgets";

const THREADS_SHOWN = 8;

const parts: [area: string, title: Text, route: string][] = [
  ["heap", "Heap", "heap"],
  ["methodArea", "Method area", "methods"],
  ["codeCache", "Code cache", "code"],
  ["direct", "Direct memory", "native"],
  ["stacks", "Thread stacks", "threads"],
  ["cardTable", "Card table", "native"],
  ["files", "Libraries and mapped files", "native"],
  ["other", "Other native memory", "native"],
];

const spaceFlags: [Space, string][] = [
  ["eden", "-Xmn"],
  ["survivor0", "-XX:SurvivorRatio"],
  ["survivor1", "-XX:SurvivorRatio"],
  ["old", "-XX:NewRatio"],
];

const tint = (area: string) => ({ "--tint": `var(--${area})` });

function Area(props: {
  area: string;
  title: string;
  flag: string;
  usage: Usage;
  route: string;
  children?: ComponentChildren;
}) {
  return (
    <a class="area" href={`#${props.route}`} style={tint(props.area)} data-name={props.area}>
      <header>
        <h3>{props.title}</h3>
        <code>{props.flag}</code>
      </header>
      <Meter usage={props.usage} />
      {props.children}
    </a>
  );
}

export function Spaces({ areas }: { areas: Areas }) {
  return (
    <div class="spaces">
      {spaceFlags.map(([space, flag]) => (
        <div class="area" style={tint(space)} data-name={space}>
          <header>
            <h3>{t(space)}</h3>
            <code>{flag}</code>
          </header>
          <Meter usage={areas[space]} />
        </div>
      ))}
    </div>
  );
}

function Resident({ areas, moment }: { areas: Areas; moment: Query<Moment> }) {
  return (
    <Card
      name="resident"
      moment={moment}
      title={t("Resident in memory: {0}", bytes(areas.residentTotal))}
    >
      <div class="shares">
        {parts
          .filter(([area]) => areas.resident[area] > 0)
          .map(([area, title, route]) => (
            <a
              href={`#${route}`}
              title={t(title)}
              style={{ ...tint(area), flexGrow: areas.resident[area] }}
            />
          ))}
      </div>
      <div class="legend">
        {parts.map(([area, title, route]) => (
          <a href={`#${route}`} style={tint(area)}>
            {t(title)} <b>{bytes(areas.resident[area])}</b>
          </a>
        ))}
      </div>
    </Card>
  );
}

function ThreadArea({ thread }: { thread: Thread }) {
  const used = thread.javaBytes + thread.nativeBytes;
  return (
    <a class="area" href={`#threads/${thread.threadId}`} style={tint("stacks")}>
      <header>
        <h3 title={thread.name}>{thread.name}</h3>
        <small>{term(thread.state)}</small>
      </header>
      <dl class="rows">
        <dt>{t("PC register")}</dt>
        <dd>
          <code>{thread.top ? `${thread.top.method} · ${thread.top.pc ?? t("native")}` : "–"}</code>
        </dd>
        <dt>{t("JVM stack")}</dt>
        <dd>{bytes(thread.javaBytes)}</dd>
        <dt>{t("Native stack")}</dt>
        <dd>{bytes(thread.nativeBytes)}</dd>
      </dl>
      <div class="meter">
        <i style={{ width: `${(100 * used) / thread.limit}%` }} />
      </div>
      <div class="figures">
        <code>-Xss</code>
        <span>{t("limit {0}", bytes(thread.limit))}</span>
      </div>
    </a>
  );
}

// The VM lists the newest first.
export const mainFirst = (threads: Thread[]) => [...threads].reverse();

export function MapView() {
  const ofThreads = useQuery("threads", {}, 2 * LIVE);
  const threads = mainFirst(ofThreads.data?.threads ?? []);
  const query = useQuery("areas", {}, LIVE);
  return (
    <Loaded query={query}>
      {(areas) => (
        <>
          {ofThreads.data?.deadlocks[0] && (
            <p class="notice problem">
              <a href="#threads">{t("Some threads are deadlocked.")}</a>
            </p>
          )}
          <Resident areas={areas} moment={query} />
          <Card
            title={t("Shared by all threads")}
            note={t("Each bar shows what is used of what is committed.")}
          >
            <Area area="heap" title={t("Heap")} flag="-Xmx" usage={areas.heap} route="heap">
              <Spaces areas={areas} />
            </Area>
            <div class="areas">
              <Area
                area="methodArea"
                title={t("Method area")}
                flag="-XX:MaxMetaspaceSize"
                usage={areas.methodArea}
                route="methods"
              />
              <Area
                area="codeCache"
                title={t("Code cache")}
                flag="-XX:ReservedCodeCacheSize"
                usage={areas.codeCache}
                route="code"
              />
              <Area
                area="direct"
                title={t("Direct memory")}
                flag="-XX:MaxDirectMemorySize"
                usage={areas.direct}
                route="native"
              />
            </div>
          </Card>
          <Card
            title={t("Each thread's own")}
            moment={ofThreads}
            tools={
              ofThreads.data && <a href="#threads">{t("All {0} threads", count(threads.length))}</a>
            }
          >
            <Loaded query={ofThreads}>
              {() => (
                <div class="areas threads">
                  {threads.slice(0, THREADS_SHOWN).map((thread) => (
                    <ThreadArea thread={thread} />
                  ))}
                </div>
              )}
            </Loaded>
          </Card>
        </>
      )}
    </Loaded>
  );
}

/** The history is asked for apart from the areas, so it may lack their moment. */
export const upTo = (areas: Areas, samples: Sample[]): Sample[] => [
  ...samples.filter((sample) => sample.uptimeMillis < areas.uptimeMillis),
  {
    uptimeMillis: areas.uptimeMillis,
    eden: areas.eden.used,
    survivor0: areas.survivor0.used,
    survivor1: areas.survivor1.used,
    old: areas.old.used,
    methodArea: areas.methodArea.used,
    direct: areas.direct.used,
  },
];

const nativeParts: [string, Text, Text][] = [
  [
    "cardTable",
    "Card table",
    "One byte for each 512 bytes of heap, which tells the collector where references were written.",
  ],
  [
    "files",
    "Libraries and mapped files",
    "The VM, native libraries, the JDK's modules and mapped buffers. Other processes may share these pages.",
  ],
  [
    "other",
    "Other native memory",
    "What the VM and native code take from malloc, the collector's work space and the threads' handles.",
  ],
];

function Arenas() {
  const query = useQuery("arenas", {}, 2 * LIVE);
  return (
    <Card
      name="arenas"
      title={t("Open arenas")}
      note={t("Of java.lang.foreign, on Java 21 and later. The global arena keeps no account.")}
      moment={query}
    >
      <Loaded query={query}>
        {({ arenas, count: all, bytes: total }) => (
          <>
            {all > 0 && (
              <Facts
                facts={[
                  ["Count", count(all)],
                  ["Used", bytes(total)],
                ]}
              />
            )}
            <Table
              page={10}
              rows={arenas}
              columns={[
                {
                  title: "Object",
                  long: true,
                  cell: ({ thread, ...arena }) => (
                    <>
                      <ValueView value={arena} /> <Tag name={arena.kind} /> {thread}
                    </>
                  ),
                },
                { title: "Segments", amount: (arena) => arena.segments },
                { title: "Size", amount: (arena) => arena.bytes, show: bytes },
              ]}
            />
            <Cut shown={arenas.length} of={all} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function NativeView() {
  const query = useQuery("areas", {}, LIVE);
  const samples = useQuery("history", {}, LIVE).data?.samples ?? [];
  return (
    <Loaded query={query}>
      {(areas) => (
        <>
          <Card
            name="direct"
            moment={query}
            title={t("Direct memory")}
            tools={<Action name="collect">{t("Collect now")}</Action>}
          >
            <Facts
              facts={[
                ["Buffers", count(areas.directBuffers)],
                ["Used", bytes(areas.direct.used)],
                ["Limit", bytes(areas.direct.limit)],
                ["Flag", <code>-XX:MaxDirectMemorySize</code>],
              ]}
            />
            <Plot
              series={[[t("Direct memory"), "direct"]]}
              rows={upTo(areas, samples).map((sample) => [sample.uptimeMillis, sample.direct])}
            />
          </Card>
          <Arenas />
          <Card title={t("The rest of the process")}>
            <Table
              rows={nativeParts}
              columns={[
                { title: "Area", cell: (part) => t(part[1]) },
                { title: "Resident", amount: (part) => areas.resident[part[0]], show: bytes },
                { title: "What it holds", long: true, cell: (part) => t(part[2]) },
              ]}
            />
          </Card>
        </>
      )}
    </Loaded>
  );
}
