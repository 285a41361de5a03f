import { useContext, useMemo } from "preact/hooks";
import { LIVE, useQuery } from "../api";
import { Calls, nameOf, shortNameOf, type MethodRow } from "../calls";
import { bytes, duration, percent, signed } from "../format";
import { StretchContext, useFilter, useIsLive, useKept } from "../state";
import { StretchForm, Strip } from "../strip";
import { t, term, type Text } from "../text";
import type { Moment, Profile } from "../types";
import { Action, Card, Facts, Filter, Loaded, MethodLink, Reveal, Table, Tabs } from "../widgets";
import { Flame, tiersText } from "./flame";
import { Bytecode } from "./listing";

const kinds: Record<string, [title: Text, note: Text, show: (weight: number) => string]> = {
  cpu: ["CPU time", "Where threads were while they had a processor.", duration],
  wall: ["Wall time", "Where each platform thread was, at work or waiting.", duration],
  allocation: ["Allocation", "Where bytes were allocated, and of which class.", bytes],
  locks: [
    "Lock waits",
    "Where threads slept for a lock, and its class. A wait counts once it has ended.",
    duration,
  ],
};
const TIERS = ["interpreter", "baseline", "optimized", "inlined", "native"];

function download(name: string, text: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

function MethodCard(props: {
  calls: Calls;
  index: number;
  reveals?: boolean;
  showCallers: () => void;
}) {
  const { calls, index } = props;
  const method = calls.profile.methods[index];
  const { all, shares, inlined } = useMemo(() => calls.inside(index), [calls, index]);
  const listing = useQuery("method", { class: method.classId, index: method.methodIndex });
  const names = inlined.map((other) => shortNameOf(calls.profile.methods[other]));
  return (
    <Card
      name="hot"
      title={<MethodLink to={method} />}
      tools={<button onClick={props.showCallers}>{t("Callers")}</button>}
    >
      {props.reveals && <Reveal key={Boolean(listing.data)} />}
      <Facts
        facts={[
          ["Tier", tiersText(all)],
          ["Inlined into it", names.join(", ") || t("none")],
        ]}
      />
      <Loaded query={listing}>
        {(data) =>
          data.code ? (
            <Bytecode method={data} shares={shares} />
          ) : (
            <p class="empty">{t("It has no bytecode, or its class is not linked yet.")}</p>
          )
        }
      </Loaded>
    </Card>
  );
}

function Graph({ profile, kind }: { profile: Profile; kind: string }) {
  const { chosen, baseline } = useContext(StretchContext);
  const search = useFilter();
  const [zoom, setZoom] = useKept<number[]>("zoom", []);
  const [picked, pick] = useKept<{ index: number; reveals?: boolean } | null>("picked", null);
  const [callee, setCallee] = useKept<number | null>("callee", null);
  const calls = useMemo(
    () => new Calls(profile, chosen, baseline),
    [profile, `${chosen} ${baseline}`],
  );
  const rows = useMemo(() => calls.methods(), [calls]);
  const root = useMemo(
    () => (callee === null ? calls.tree : calls.callersOf(callee)),
    [calls, callee],
  );
  const { methods } = profile;
  const { weight, before } = calls.tree;
  const show = kinds[kind][2];
  if (weight === 0) return <p class="empty">{t("There are no samples in this time.")}</p>;

  const passes = methods.map((method) => search.passes(nameOf(method)));
  const isFound = (method: number) => search.text !== "" && passes[method];
  const compares = before > 0;
  const change = (row: MethodRow) => row.self / weight - row.selfBefore / before;
  const order = (row: MethodRow) => (compares ? change(row) : row.self);
  const turn = (to: number | null) => {
    setCallee(to);
    setZoom([]);
  };
  const choose = (path: number[]) => {
    setZoom(path);
    const index = path.at(-1);
    if (index !== undefined && methods[index].label === undefined) pick({ index });
  };
  return (
    <>
      <Card
        title={
          callee === null ? t("Flame graph") : t("Callers of {0}", shortNameOf(methods[callee]))
        }
        tools={
          <>
            {callee !== null && <button onClick={() => turn(null)}>{t("All calls")}</button>}
            <Filter filter={search} />
            <button onClick={() => download(`siphon-${kind}.collapsed`, calls.collapsed())}>
              {t("Export")}
            </button>
          </>
        }
      >
        {callee !== null && <Reveal key={callee} />}
        <div class="legend">
          {(compares ? ["more", "less"] : TIERS).map((name) => (
            <span data-tint={name}>{term(name)}</span>
          ))}
          {search.text && (
            <b data-name="found">{t("{0} match", percent(calls.weightOf(isFound) / weight))}</b>
          )}
        </div>
        {root.weight > 0 && <Flame {...{ root, methods, zoom, choose, isFound, compares, show }} />}
        {profile.full && (
          <p class="note">{t("The profile is full: rare new paths count for their callers.")}</p>
        )}
      </Card>
      <div class="columns">
        <Card name="hottest" title={t("Methods")}>
          <Table
            page={12}
            rows={rows
              .filter((row) => passes[row.index])
              .sort((a, b) => order(b) - order(a) || b.total - a.total)}
            columns={[
              {
                title: "Method",
                long: true,
                cell: ({ index }) => (
                  <button
                    class="link code"
                    title={nameOf(methods[index])}
                    aria-current={index === picked?.index}
                    onClick={() => pick({ index, reveals: true })}
                  >
                    {shortNameOf(methods[index])}
                  </button>
                ),
              },
              { title: "Itself", amount: (row) => row.self / weight, show: percent },
              { title: "With callees", amount: (row) => row.total / weight, show: percent },
              compares
                ? { title: "Change", amount: change, show: signed(percent) }
                : { title: "Amount", amount: (row) => row.self, show },
            ]}
          />
        </Card>
        {picked && (
          <MethodCard
            reveals={picked.reveals}
            key={picked.index}
            calls={calls}
            index={picked.index}
            showCallers={() => turn(picked.index)}
          />
        )}
      </div>
    </>
  );
}

function overTime({ cells }: Profile) {
  const amounts: number[] = [];
  for (let i = 0; i < cells.length; i += 3)
    amounts[cells[i]] = (amounts[cells[i]] ?? 0) + cells[i + 2];
  return amounts;
}

function Comparison({ profile }: { profile: Profile & Moment }) {
  const { chosen, baseline, set } = useContext(StretchContext);
  return (
    <div class="tools">
      <StretchForm whole={[profile.startMillis, profile.atMillis]} />
      {baseline ? (
        <button onClick={() => set({ chosen })}>{t("Stop comparing")}</button>
      ) : (
        <button disabled={!chosen} onClick={() => set({ baseline: chosen })}>
          {t("Compare with another stretch")}
        </button>
      )}
      <span class="note">
        {baseline && !chosen ? t("Now choose the other stretch.") : t("Drag to choose a stretch.")}
      </span>
    </div>
  );
}

export function ProfileView({ kind = "cpu" }: { kind?: string }) {
  const query = useQuery("profile", { kind }, LIVE);
  const isLive = useIsLive();
  return (
    <>
      <Tabs
        tabs={Object.entries(kinds).map(([name, [title]]) => [`profile/${name}`, title])}
        current={`profile/${kind}`}
      />
      <Loaded query={query}>
        {(profile) => {
          const [title, note, show] = kinds[kind];
          const lane = { title: t(title), colour: "accent", amounts: overTime(profile), show };
          return (
            <>
              <Card title={t(title)} note={t(note)} moment={query}>
                <Strip of={profile} lanes={[lane]} />
                <Comparison profile={profile} />
                {isLive && !profile.sampling && (
                  <p>
                    <Action name="profiling">{t("Start sampling")}</Action>
                  </p>
                )}
              </Card>
              <Graph key={kind} profile={profile} kind={kind} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
