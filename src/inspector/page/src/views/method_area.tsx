import { useState } from "preact/hooks";
import { LIVE, useQuery, type Arguments } from "../api";
import { bytes, count, sum } from "../format";
import { useFilter, useIsLive } from "../state";
import { t, type Text } from "../text";
import type { Attribute, ClassDetail, Loader } from "../types";
import {
  Action,
  Card,
  ClassLink,
  Cut,
  Facts,
  Filter,
  Loaded,
  MethodLink,
  Reveal,
  Table,
  Tabs,
  Tag,
  ValueView,
} from "../widgets";
import { Bytecode } from "./listing";
import { PathCard } from "./objects";

const FEW_LINES = 3;

const MODIFIERS = {
  public: 1,
  private: 2,
  protected: 4,
  static: 8,
  final: 16,
  native: 256,
  abstract: 1024,
};
const modifiers = (flags: number) =>
  Object.entries(MODIFIERS)
    .map(([name, bit]) => (flags & bit ? `${name} ` : ""))
    .join("");

const Attributes = ({ of }: { of: Attribute[] }) => (
  <>
    {of.map(({ name, lines }) => (
      <details class="attribute" open={lines.length <= FEW_LINES}>
        <summary class="code">{name}</summary>
        {lines.map((line) => (
          <div class="code">{line}</div>
        ))}
      </details>
    ))}
  </>
);

const OnlyKeptAttributes = () => (
  <p class="empty">
    {t("Its file is not at hand, so only the attributes that the VM keeps are shown.")}
  </p>
);

function ClassList({ loader, changed }: { loader?: string; changed?: 1 }) {
  const filter = useFilter();
  const isLive = useIsLive();
  const args = { loader: isLive ? loader : "", changed, filter: filter.argument };
  const query = useQuery("classes", args, 3 * LIVE);
  return (
    <Card
      name="classes"
      title={changed ? t("Changed by agents") : t("Classes")}
      moment={query}
      tools={<Filter filter={filter} />}
    >
      <Loaded query={query}>
        {({ classes, matches }) => (
          <>
            <Table
              rows={classes.filter(
                (row) => filter.passes(row.class) && (!loader || row.loaderId === +loader),
              )}
              columns={[
                { title: "Class", long: true, cell: (row) => <ClassLink to={row} /> },
                {
                  title: "State",
                  cell: (row) => (
                    <>
                      <Tag name={row.state} /> {row.changed && <Tag name={row.changed} />}
                    </>
                  ),
                },
                { title: "Size", amount: (row) => row.bytes, show: bytes },
              ]}
            />
            <Cut shown={classes.length} of={matches} filters />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function byType(loaders: Loader[]) {
  const groups = new Map<string, Loader[]>();
  for (const loader of loaders)
    groups.get(loader.type)?.push(loader) ?? groups.set(loader.type, [loader]);
  return [...groups.values()].sort((a, b) => b.length - a.length || b[0].used - a[0].used);
}

function Loaders() {
  const [asked, setAsked] = useState<{ to: Arguments; among?: number }>();
  const [opened, setOpened] = useState<string>();
  const query = useQuery("loaders", {}, 2 * LIVE);
  const loaders = query.data?.loaders ?? [];
  const areas = useQuery("areas", {}, 2 * LIVE).data;
  const ordered = [...loaders].sort((a, b) => a.loaderId - b.loaderId);
  const rows = byType(ordered).flatMap((group) =>
    group[0].type === opened ? group.map((loader) => [loader]) : [group],
  );
  const name = ([first, ...others]: Loader[]) =>
    others.length > 0 ? (
      <button class="link code" onClick={() => setOpened(first.type)}>
        {first.type}
      </button>
    ) : (
      <a class="code" href={`#methods/loader/${first.loaderId}`}>
        {first.type || t("Boot loader")}
      </a>
    );
  const why = (group: Loader[]) => {
    const [{ builtIn, typeId, firstClassId }] = group;
    if (builtIn) return t("never unloaded");
    const question =
      group.length > 1 || !firstClassId
        ? { to: { instanceOf: typeId }, among: group.length }
        : { to: { loaded: firstClassId } };
    return <button onClick={() => setAsked(question)}>{t("Why is this not unloaded?")}</button>;
  };
  return (
    <>
      <Card
        name="loaders"
        moment={query}
        title={t("Class loaders")}
        tools={<Action name="collect">{t("Collect now")}</Action>}
      >
        {areas && (
          <Facts
            facts={[
              ["Used", bytes(areas.methodArea.used)],
              ["Classes", count(areas.classes)],
              ["Classes unloaded", count(areas.unloadedClasses)],
            ]}
          />
        )}
        <Loaded query={query}>
          {() => (
            <Table
              rows={rows}
              columns={[
                { title: "Loader", long: true, cell: name },
                { title: "Loaders", amount: (group) => group.length },
                { title: "Classes", amount: (group) => sum(group.map((loader) => loader.classes)) },
                {
                  title: "Size",
                  amount: (group) => sum(group.map((loader) => loader.used)),
                  show: bytes,
                },
                { title: "Unloading", long: true, cell: why },
              ]}
            />
          )}
        </Loaded>
      </Card>
      {asked && <PathCard title={t("Why is this not unloaded?")} {...asked} reveals />}
      <ClassList />
    </>
  );
}

function Listing({ id, index }: { id: string; index: string }) {
  return (
    <Loaded query={useQuery("method", { class: id, index }, 2 * LIVE)}>
      {(method) => (
        <Card
          name="listing"
          title={
            <code>
              {method.method}
              {method.descriptor}
            </code>
          }
          tools={
            method.code && (
              <Action
                name="break"
                args={{ at: `${method.class}.${method.method}` }}
                then={() => (location.hash = "stepping")}
              >
                {t("Stop here")}
              </Action>
            )
          }
        >
          <Reveal key={index} />
          {method.code ? (
            <>
              <p class="note">
                <code>
                  stack={method.maxStack}, locals={method.maxLocals}
                </code>
              </p>
              <Bytecode method={method} />
              {method.variables!.length > 0 && (
                <Table
                  rows={[...method.variables!].sort((a, b) => a.slot - b.slot)}
                  columns={[
                    { title: "Slot", cell: (row) => row.slot },
                    {
                      title: "Name",
                      cell: (row) => (
                        <code>
                          {row.declared} {row.name}
                        </code>
                      ),
                    },
                    { title: "Range", cell: (row) => `${row.from}–${row.to}` },
                  ]}
                />
              )}
            </>
          ) : (
            <p class="empty">{t("It has no bytecode, or its class is not linked yet.")}</p>
          )}
          <Attributes of={method.attributes} />
          {!method.hasAllAttributes && <OnlyKeptAttributes />}
        </Card>
      )}
    </Loaded>
  );
}

function Members({ data, index }: { data: ClassDetail; index?: string }) {
  return (
    <div class={index ? "columns listed" : "columns"}>
      <div class="stack">
        <Card name="methods" title={t("Methods")}>
          <Table
            rows={data.methods}
            columns={[
              {
                title: "Method",
                cell: (row) => (
                  <a class="code" href={`#methods/class/${row.classId}/${row.methodIndex}`}>
                    {modifiers(row.flags)}
                    {row.method}
                    {row.descriptor}
                  </a>
                ),
              },
              { title: "Bytecode", amount: (row) => row.bytes, show: bytes },
            ]}
          />
        </Card>
        <Card name="fields" title={t("Fields and statics")}>
          <Table
            rows={data.fields}
            columns={[
              {
                title: "Name",
                cell: (row) => (
                  <>
                    <code>
                      {modifiers(row.flags & 0xff)}
                      {row.declared} {row.name}
                    </code>
                    <Attributes of={row.attributes} />
                  </>
                ),
              },
              { title: "Offset", amount: (row) => row.offset },
              { title: "Value", cell: (row) => row.static && <ValueView value={row} /> },
            ]}
          />
        </Card>
        <Card name="attributes" title={t("Attributes")}>
          <Attributes of={data.attributes} />
          {!data.hasAllAttributes && <OnlyKeptAttributes />}
        </Card>
        <Card name="vtable" title={t("Virtual method table")}>
          <Table
            rows={[...data.vtable.entries()]}
            columns={[
              { title: "Slot", cell: (row) => row[0] },
              { title: "Method", cell: (row) => <MethodLink to={row[1]} /> },
            ]}
          />
        </Card>
      </div>
      <div class="stack">
        {index && <Listing id={String(data.classId)} index={index} />}
        <Card name="constants" title={t("Run-time constant pool")}>
          <Table
            page={60}
            rows={data.constants}
            columns={[
              {
                title: "Entry",
                cell: (row) => (
                  <code class="whole">
                    #{row.index} {row.tag}
                  </code>
                ),
              },
              {
                title: "Value",
                long: true,
                cell: (row) => (
                  <>
                    <code>{row.symbol}</code>
                    {row.resolved && (
                      <div class="note">
                        →{" "}
                        {row.constant ? (
                          <ValueView value={row.constant} />
                        ) : (
                          <code>{row.target}</code>
                        )}
                      </div>
                    )}
                  </>
                ),
              },
              {
                title: "State",
                cell: (row) =>
                  row.resolved !== undefined && (
                    <Tag name={row.resolved ? "resolved" : "symbolic"} />
                  ),
              },
            ]}
          />
        </Card>
      </div>
    </div>
  );
}

function ClassView({ id, index }: { id: string; index?: string }) {
  const [asked, setAsked] = useState(false);
  const query = useQuery("class", { class: id }, 2 * LIVE);
  return (
    <Loaded query={query}>
      {(data) => (
        <>
          <Card
            name="class"
            moment={query}
            title={<code>{data.class}</code>}
            tools={
              <>
                <a class="button" href={`#heap/classes/${id}`}>
                  {t("Objects")}
                </a>
                <a class="button" href={`#methods/loader/${data.loaderId}`}>
                  {t("Loader")}
                </a>
                <button onClick={() => setAsked(true)}>{t("Why is this not unloaded?")}</button>
              </>
            }
          >
            <Facts
              facts={[
                [
                  "State",
                  <>
                    <Tag name={data.state} /> {data.changed && <Tag name={data.changed} />}
                  </>,
                ],
                ["Version", data.version],
                ["Size", bytes(data.bytes)],
                ["Size of an instance", bytes(data.instanceBytes)],
                [
                  "Supertypes",
                  data.supertypes.map((type) => (
                    <div>
                      <ClassLink to={type} />
                    </div>
                  )),
                ],
              ]}
            />
          </Card>
          {asked && <PathCard title={t("Why is this not unloaded?")} to={{ loaded: id }} reveals />}
          <Members data={data} index={index} />
        </>
      )}
    </Loaded>
  );
}

function Strings() {
  const filter = useFilter();
  const query = useQuery("strings", { filter: filter.argument });
  return (
    <Card
      name="strings"
      title={t("String table")}
      moment={query}
      tools={<Filter filter={filter} />}
    >
      <Loaded query={query}>
        {(table) => (
          <>
            <Facts
              facts={[
                ["Strings", count(table.count)],
                ["Capacity", count(table.capacity)],
              ]}
            />
            <Table
              rows={table.strings
                .filter((row) => filter.passes(row.text) || filter.argument)
                .sort((a, b) => (a.text?.length ?? 0) - (b.text?.length ?? 0))}
              columns={[
                { title: "Object", cell: (row) => <ValueView value={row} /> },
                { title: "Space", cell: (row) => <Tag name={row.space} /> },
              ]}
            />
            <Cut shown={table.strings.length} of={table.matches} filters />
          </>
        )}
      </Loaded>
    </Card>
  );
}

const tabs: [string, Text][] = [
  ["methods", "Loaders and classes"],
  ["methods/strings", "String table"],
  ["methods/changed", "Changed by agents"],
];

export function MethodAreaView({ route: [part, id, index] }: { route: string[] }) {
  return (
    <>
      <Tabs
        tabs={tabs}
        current={part === "strings" || part === "changed" ? `methods/${part}` : "methods"}
      />
      {!part && <Loaders />}
      {part === "strings" && <Strings />}
      {part === "changed" && <ClassList changed={1} />}
      {part === "loader" && <ClassList loader={id} />}
      {part === "class" && <ClassView key={id} id={id} index={index} />}
    </>
  );
}
