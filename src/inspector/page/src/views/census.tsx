// The reachable objects by class, and how that has changed.
import { useContext, useState } from "preact/hooks";
import { LIVE, useQuery, VmContext } from "../api";
import { bytes, count, seconds, signed } from "../format";
import { useFilter, useIsLive, useKept } from "../state";
import { t } from "../text";
import type { Tally } from "../types";
import { Action, Card, Filter, Link, Loaded, MomentOf, Table, Tag, ValueView } from "../widgets";
import type { Column } from "../widgets";

const firstLooks = new Map<number | undefined, Tally[]>();

const byClass = (tallies: Tally[] = []) => new Map(tallies.map((tally) => [tally.classId, tally]));

function changeSince(earlier: Tally[], part: "count" | "bytes") {
  const known = byClass(earlier);
  return (tally: Tally) => tally[part] - (known.get(tally.classId)?.[part] ?? 0);
}

function withThoseGone(now: Tally[], earlier: Tally[]) {
  const present = byClass(now);
  const gone = earlier.filter((tally) => !present.has(tally.classId));
  return [...now, ...gone.map((tally) => ({ ...tally, count: 0, bytes: 0 }))];
}

export function Census() {
  const vm = useContext(VmContext);
  const isLive = useIsLive();
  const filter = useFilter();
  // An example is nobody's work, so it may be stopped.
  const [wantsRetained, setWantsRetained] = useState(Boolean(vm?.example));
  const [wantsReachable, setWantsReachable] = useKept("reachable", Boolean(vm?.example));
  const mark = useQuery("mark", {}, 5 * LIVE).data;
  const isExact = wantsReachable || Boolean(mark?.classes);
  const reachable = useQuery("histogram", mark ? { reachable: 1 } : null, LIVE, isExact);
  // All objects can be counted in short pauses, but the reachable ones only in one.
  const isTooLarge = reachable.isHeld && !reachable.data && !isExact;
  // Of a program that has died of its objects, those of the frames that are gone matter too.
  const isLast = vm?.hasLastState && !mark?.classes;
  const all = useQuery("histogram", isTooLarge || isLast ? {} : null, LIVE);
  const query = isTooLarge || all.data ? all : reachable;
  const now = query.data?.classes ?? [];
  const mayAskRetained = now.length > 0 && (wantsRetained || !reachable.isHeld || !isLive);
  const retained = useQuery("retained", mayAskRetained ? {} : null, 2 * LIVE, wantsRetained);
  const asksRetained = mayAskRetained && (retained.data || !retained.isHeld || wantsRetained);
  if (reachable.data && !firstLooks.has(vm?.pid)) firstLooks.set(vm?.pid, reachable.data.classes);

  // Sizes from before the end would pass for those of the last state.
  const sizes = vm?.ended ? undefined : retained.data;
  const retainedTallies = byClass(sizes?.classes);
  const retainedBy = (tally: Tally) => retainedTallies.get(tally.classId)?.retained ?? 0;
  const mostRetained = sizes?.classes[0]?.retained ?? Infinity;
  const earlier = query.data?.reachable ? (mark?.classes ?? firstLooks.get(vm?.pid) ?? now) : now;
  const growth = changeSince(earlier, "count");
  const mostGrowth = now.reduce((most, tally) => Math.max(most, growth(tally)), 0);
  const grows = (tally: Tally) => growth(tally) > 1 && growth(tally) >= mostGrowth / 10;
  // The arrays and maps that grow with a class of the program's own say less than it does.
  const leads = (tally: Tally) =>
    tally.own === true &&
    (grows(tally) || (!mark?.classes && retainedBy(tally) > mostRetained / 2));
  const size = mark?.classes ? changeSince(mark.classes, "bytes") : (tally: Tally) => tally.bytes;
  const rows = withThoseGone(now, mark?.classes ?? [])
    .filter((tally) => filter.passes(tally.class))
    .sort((a, b) => +leads(b) - +leads(a) || size(b) - size(a));

  const columns: Column<Tally>[] = [
    {
      title: "Class",
      long: true,
      cell: (tally) => (
        <>
          <Link
            to={`heap/classes/${tally.classId}`}
            needs={["instances", { class: tally.classId }]}
          >
            {tally.class}
          </Link>{" "}
          {grows(tally) && <Tag name="grows" />}
        </>
      ),
    },
    { title: "Objects", amount: (tally) => tally.count },
    { title: "Bytes", amount: (tally) => tally.bytes, show: bytes },
  ];
  if (sizes) columns.push({ title: "Retained", amount: retainedBy, show: bytes });
  if (mark?.classes) {
    columns.push(
      { title: "Change in objects", amount: growth, show: signed(count) },
      { title: "Change in bytes", amount: size, show: signed(bytes) },
    );
  }
  const notes = [
    query.data?.reachable === false
      ? t("All objects, including dead ones that no collection has found yet.")
      : t("Reachable objects. The program's own classes come first if they grow or hold the most."),
    mark?.classes && t("Compared with the moment {0}.", seconds(mark.atMillis!)),
  ];
  return (
    <>
      <Card
        name="census"
        title={t("Classes")}
        note={notes.filter(Boolean).join(" ")}
        moment={query}
        tools={
          <>
            <Filter filter={filter} />
            {query.data && isLive && !asksRetained && (
              <button onClick={() => setWantsRetained(true)}>{t("Work out retained sizes")}</button>
            )}
            <Action name="mark" args={{ on: mark?.classes ? 0 : 1 }} then={query.reload}>
              {mark?.classes ? t("Stop comparing") : t("Mark this moment")}
            </Action>
          </>
        }
      >
        {isTooLarge && isLive && (
          <p class="notice">
            {t("Garbage may lead this table. To leave it out takes a pause beyond the goal.")}{" "}
            <button onClick={() => setWantsReachable(true)}>{t("Count reachable objects")}</button>
          </p>
        )}
        {asksRetained && !vm?.ended && (
          <Loaded query={retained}>
            {() => (
              <p class="note">
                {t("Retained is what would be freed with them.")} <MomentOf query={retained} />
              </p>
            )}
          </Loaded>
        )}
        <Loaded query={query}>{() => <Table page={15} rows={rows} columns={columns} />}</Loaded>
      </Card>
      {retained.data?.largest && (
        <Card title={t("Objects that retain the most")} moment={retained}>
          <Table
            rows={retained.data.largest}
            columns={[
              { title: "Object", cell: (row) => <ValueView value={row} /> },
              { title: "Retained", amount: (row) => row.retained, show: bytes },
            ]}
          />
        </Card>
      )}
    </>
  );
}
