import { useContext } from "preact/hooks";
import { LIVE, useQuery } from "../api";
import { bytes, count, seconds } from "../format";
import { Plot } from "../plot";
import { overlaps, StretchContext } from "../state";
import { t, term, type Text } from "../text";
import type { Areas, Collection, OldPart, Pools, Sample } from "../types";
import { Action, Card, Cut, Facts, Loaded, Table, Tabs, Tag } from "../widgets";
import { Census } from "./census";
import { Spaces, upTo } from "./map";
import { Followed, Instances } from "./objects";

// Samples are a second apart, so the collections supply the peaks and the drops.
function timeline(samples: Sample[], collections: Collection[]) {
  const row = (time: number, pools: Pools) => [time, pools.eden, pools.survivor, pools.old];
  const rows = samples.map((sample) =>
    row(sample.uptimeMillis, { ...sample, survivor: sample.survivor0 + sample.survivor1 }),
  );
  const start = samples[0]?.uptimeMillis ?? 0;
  for (const { uptimeMillis, pauseMicros, before, after } of collections) {
    if (uptimeMillis >= start)
      rows.push(row(uptimeMillis, before), row(uptimeMillis + pauseMicros / 1000, after));
  }
  return rows.sort((a, b) => a[0] - b[0]);
}

function Tlabs({ areas: { tlabs, eden } }: { areas: Areas }) {
  const share = (amount: number) => `${(100 * amount) / eden.committed}%`;
  return (
    <Card
      name="tlabs"
      title={t("TLABs in Eden")}
      note={t("Each thread allocates in a buffer of its own, without a lock.")}
    >
      <div class="eden">
        <i style={{ width: share(eden.used) }} />
        {tlabs.map((tlab) => (
          <b title={tlab.thread} style={{ left: share(tlab.offset), width: share(tlab.size) }} />
        ))}
      </div>
      <Table
        page={6}
        rows={tlabs}
        columns={[
          { title: "Thread", cell: (tlab) => tlab.thread },
          { title: "Used", amount: (tlab) => tlab.used, show: bytes },
          { title: "Size", amount: (tlab) => tlab.size, show: bytes },
          { title: "Allocated so far", amount: (tlab) => tlab.allocated, show: bytes },
        ]}
      />
    </Card>
  );
}

function Ages({ areas: { ages, tenuringThreshold } }: { areas: Areas }) {
  const most = Math.max(...ages, 1);
  return (
    <Card
      name="ages"
      title={t("Ages")}
      note={t(
        "Bytes in the survivor space, by collections survived. Promotion follows age {0}.",
        tenuringThreshold,
      )}
    >
      <div class="ages">
        {ages.map(
          (amount, age) =>
            age > 0 &&
            (amount > 0 || age <= Math.min(tenuringThreshold, 5)) && (
              <>
                <span>{age}</span>
                <div class="meter">
                  <i style={{ width: `${(100 * amount) / most}%` }} />
                </div>
                <span>{bytes(amount)}</span>
              </>
            ),
        )}
      </div>
    </Card>
  );
}

const layers: [title: Text, colour: string, height: (part: OldPart) => number][] = [
  ["free after the sweep", "codeCache", (part) => part.used + part.unswept],
  ["objects", "old", (part) => part.used],
  ["marked as alive", "eden", (part) => part.marked],
];

function OldLayout() {
  const query = useQuery("oldLayout", {}, LIVE / 2);
  return (
    <Card
      name="old-layout"
      title={t("The old generation's layout")}
      note={t("How full each part is, by address and from samples. The rest is holes.")}
      moment={query}
    >
      <Loaded query={query}>
        {({ phase, cycles, extent, parts }) => (
          <>
            <Facts
              facts={[
                ["Concurrent collection", term(phase)],
                ["Cycles so far", count(cycles)],
                ["Size", bytes(extent)],
              ]}
            />
            <svg class="layout" viewBox={`0 0 ${parts.length} 100`} preserveAspectRatio="none">
              {layers.map(([, colour, height]) => (
                <path
                  fill={`var(--${colour})`}
                  d={parts.map((part, i) => `M${i} 100h1v-${height(part)}h-1z`).join("")}
                />
              ))}
            </svg>
            <div class="legend">
              {layers.map(([title, colour]) => (
                <span style={{ "--tint": `var(--${colour})` }}>{t(title)}</span>
              ))}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Generations() {
  const samples = useQuery("history", {}, LIVE).data?.samples ?? [];
  const collections = useQuery("collections", {}, LIVE).data?.collections ?? [];
  const query = useQuery("areas", {}, LIVE);
  const { chosen } = useContext(StretchContext);
  return (
    <Loaded query={query}>
      {(areas) => (
        <>
          <Card
            title={t("Spaces")}
            moment={query}
            tools={<Action name="collect">{t("Collect now")}</Action>}
          >
            <Spaces areas={areas} />
            <Plot
              series={[
                [t("eden"), "eden"],
                [t("Survivors"), "survivor0"],
                [t("old"), "old"],
              ]}
              rows={timeline(upTo(areas, samples), collections).filter(([time]) =>
                overlaps(chosen, time),
              )}
            />
          </Card>
          <Followed />
          <OldLayout />
          <div class="columns">
            <Tlabs areas={areas} />
            <Ages areas={areas} />
          </div>
          <Card
            name="collections"
            title={t(
              "Collections: {0} minor, {1} full",
              count(areas.minorCollections),
              count(areas.fullCollections),
            )}
          >
            <Table
              page={10}
              rows={collections.filter((gc) => overlaps(chosen, gc.uptimeMillis)).reverse()}
              none={chosen ? "None." : "None since the inspector was attached."}
              columns={[
                {
                  title: "Collection and cause",
                  long: true,
                  cell: (gc) => (
                    <>
                      {gc.id} <Tag name={gc.kind} /> {term(gc.cause)}
                    </>
                  ),
                },
                { title: "Time", amount: (gc) => gc.uptimeMillis, show: seconds },
                {
                  title: "Pause",
                  amount: (gc) => gc.pauseMicros,
                  show: (micros) => `${(micros / 1000).toFixed(2)} ms`,
                },
                { title: "Eden before", amount: (gc) => gc.before.eden, show: bytes },
                { title: "Survivors", amount: (gc) => gc.after.survivor, show: bytes },
                {
                  title: "Promoted",
                  amount: (gc) => gc.promoted ?? -1,
                  show: (amount) => (amount < 0 ? "–" : bytes(amount)),
                },
                { title: "Old after", amount: (gc) => gc.after.old, show: bytes },
              ]}
            />
            {collections.length > 0 && (
              <Cut shown={collections.length} of={collections.at(-1)!.id + 1} />
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Sites() {
  const query = useQuery("allocations", {}, LIVE);
  return (
    <Loaded query={query}>
      {({ sampling, sites, matches }) => (
        <Card
          name="sites"
          moment={query}
          title={t("Allocation sites")}
          note={t("A thread is sampled when it needs a new TLAB, so the bytes are estimates.")}
          tools={
            <Action name="sample" args={{ on: sampling ? 0 : 1 }}>
              {sampling ? t("Stop sampling") : t("Start sampling")}
            </Action>
          }
        >
          <Table
            rows={sites}
            none={sampling ? "None." : "Start sampling to see where the program allocates."}
            columns={[
              {
                title: "Place",
                long: true,
                cell: (site) => (
                  <code>
                    {site.place}
                    {site.caller && ` ← ${site.caller}`}
                  </code>
                ),
              },
              { title: "Class", cell: (site) => <code>{site.class}</code> },
              { title: "Bytes", amount: (site) => site.bytes, show: bytes },
              { title: "Samples", amount: (site) => site.samples },
            ]}
          />
          <Cut shown={sites.length} of={matches} />
        </Card>
      )}
    </Loaded>
  );
}

const tabs: [string, Text][] = [
  ["heap", "Spaces"],
  ["heap/classes", "Classes"],
  ["heap/sites", "Allocation sites"],
];

export function HeapView({ route: [part, id] }: { route: string[] }) {
  return (
    <>
      <Tabs tabs={tabs} current={part ? `heap/${part}` : "heap"} />
      {part === "sites" ? (
        <Sites />
      ) : id ? (
        <Instances key={id} id={id} />
      ) : part ? (
        <Census />
      ) : (
        <Generations />
      )}
    </>
  );
}
