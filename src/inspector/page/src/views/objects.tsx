import { LIVE, useQuery, type Arguments } from "../api";
import { bytes, count, hex, simple } from "../format";
import { t, term } from "../text";
import type { HeapObject, Path } from "../types";
import {
  Action,
  Card,
  ClassLink,
  Cut,
  Facts,
  Loaded,
  Reveal,
  Table,
  Tag,
  ValueView,
} from "../widgets";

function rootText({ kind, thread = "", name, slot, ...at }: NonNullable<Path["root"]>) {
  if (kind === "class") return t("A class that is never unloaded");
  if (kind === "global") return t("A global handle of JNI or of the VM");
  if (kind === "thread") return t("Thread {0}", thread);
  const method = `${simple(at.class)}.${at.method}`;
  if (slot === undefined) return t("The frame of {0} in thread {1}", method, thread);
  return t("Local {0} of {1} in thread {2}", name || slot, method, thread);
}

function edgeText({ via, name = "" }: { via?: string; name?: string }) {
  if (via === "static") return t("static field {0}", name);
  if (via === "field") return t("field {0}", name);
  if (via === "element") return t("element {0}", name);
  if (via === "class") return t("its class");
  return via === "loader" ? t("its loader") : t("a class or constant that it holds");
}

function Hops({ verdict, root, path }: Path) {
  if (verdict === "permanent")
    return <p>{t("A built-in loader defined it, and those live as long as the VM.")}</p>;
  if (!root || !path)
    return <p>{t("Nothing keeps it alive. The next full collection will free it.")}</p>;
  return (
    <ol class="path">
      <li>
        <Tag name="root" /> {rootText(root)}
      </li>
      {path.map((hop) => (
        <li>
          {hop.via && (
            <span class={`edge ${hop.via}`}>
              {hop.skipped && `${t("{0} more, then", count(hop.skipped))} `}
              {edgeText(hop)} →{" "}
            </span>
          )}
          <ValueView value={hop} />
        </li>
      ))}
    </ol>
  );
}

/** `among` is the number of objects of which the path leads to one. */
export function PathCard(props: {
  title: string;
  note?: string;
  to: Arguments;
  among?: number;
  reveals?: true;
  /** It is not what the user came for, so it is worth no long pause. */
  isAside?: true;
}) {
  const query = useQuery("path", props.to, 0, !props.isAside);
  const reachable = query.data?.reachable ?? 0;
  return (
    <Card name="path" title={props.title} note={props.note} moment={query}>
      {props.reveals && <Reveal key={query.data?.atMillis} />}
      {reachable > 0 && props.among && (
        <p>
          {t(
            "{0} of {1} are kept alive. This is one of them.",
            count(reachable),
            count(Math.max(props.among, reachable)),
          )}
        </p>
      )}
      <Loaded query={query}>{(path) => <Hops {...path} />}</Loaded>
    </Card>
  );
}

const Follow = ({ id }: { id: number }) => (
  <Action name="follow" args={{ object: id }}>
    {t("Follow")}
  </Action>
);

export function Followed() {
  const followed = useQuery("followed", {}, LIVE).data?.followed ?? [];
  if (followed.length === 0) return null;
  return (
    <Card name="followed" title={t("Followed objects")}>
      {followed.map((entry) => (
        <div class="journey">
          <a class="code" href={`#object/${entry.object}`}>
            {simple(entry.class)} #{entry.object}
          </a>
          {entry.moves.map((move) => (
            <div class="area" style={{ "--tint": `var(--${move.space}, var(--other))` }}>
              <b>{term(move.space)}</b>
              {move.address > 0 && (
                <small>
                  {t("Age")} {move.age} · {hex(move.address)}
                </small>
              )}
              {move.collection !== undefined && (
                <small>
                  {t("Collection")} {move.collection}
                </small>
              )}
            </div>
          ))}
        </div>
      ))}
    </Card>
  );
}

export function Instances({ id }: { id: string }) {
  const query = useQuery("instances", { class: id });
  return (
    <Loaded query={query}>
      {(data) => (
        <>
          <Followed />
          <div class="columns">
            <PathCard
              title={t("Why is this alive?")}
              note={t(
                "The path from a root to a typical instance, or through it to what it holds.",
              )}
              to={{ instanceOf: id, through: 1 }}
            />
            <Card
              name="instances"
              title={<ClassLink to={{ classId: Number(id), class: data.class }} />}
              note={t("Some of the newest and oldest of {0} objects.", count(data.count))}
              moment={query}
            >
              <Table
                rows={[...data.instances].reverse()}
                columns={[
                  { title: "Object", long: true, cell: (object) => <ValueView value={object} /> },
                  { title: "Space", cell: (object) => t(object.space) },
                  { title: "Age", amount: (object) => object.age },
                  { title: "Size", amount: (object) => object.bytes, show: bytes },
                  { title: "Follow", cell: (object) => <Follow id={object.object} /> },
                ]}
              />
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}

function layoutOf(object: HeapObject) {
  const part = (offset: number, size: number, name: string, value = <></>) => ({
    offset,
    size,
    name,
    value,
  });
  const status = t(
    "age {0}, hash {1}, {2}",
    object.age,
    object.hash ? hex(object.hash) : t("not asked for"),
    object.locked ? t("locked") : t("unlocked"),
  );
  const parts = [
    part(0, 4, t("header: class"), <ClassLink to={object} />),
    part(4, 4, t("header: status"), <>{status}</>),
  ];
  if (object.length !== undefined)
    parts.push(part(8, 4, t("header: length"), <code>{object.length}</code>));
  const padTo = (offset: number, name: string) => {
    const end = parts.at(-1)!.offset + parts.at(-1)!.size;
    if (end < offset) parts.push(part(end, offset - end, name));
  };
  for (const field of object.fields) {
    padTo(field.offset, t("padding"));
    parts.push(
      part(
        field.offset,
        field.size,
        `${field.static ? "static " : ""}${field.type} ${field.name}`,
        <ValueView value={field} />,
      ),
    );
  }
  padTo(object.bytes, object.fieldCount > object.fields.length ? "…" : t("padding"));
  return parts;
}

export function ObjectView({ id }: { id: string }) {
  const query = useQuery("object", { object: id }, LIVE);
  return (
    <Loaded query={query}>
      {(object) => (
        <>
          <Followed />
          <div class="columns">
            <Card
              name="layout"
              moment={query}
              title={<ValueView value={object} />}
              tools={<Follow id={object.object} />}
            >
              <Facts
                facts={[
                  ["Space", t(object.space)],
                  ["Address", <code>{hex(object.address)}</code>],
                  ["Size", bytes(object.bytes)],
                ]}
              />
              <Table
                rows={layoutOf(object)}
                columns={[
                  { title: "Offset", amount: (part) => part.offset },
                  { title: "Bytes", amount: (part) => part.size },
                  { title: "Name", cell: (part) => <code class="words">{part.name}</code> },
                  { title: "Value", cell: (part) => part.value },
                ]}
              />
              <Cut shown={object.fields.length} of={object.fieldCount} />
            </Card>
            <PathCard title={t("Why is this alive?")} to={{ object: id }} isAside />
          </div>
        </>
      )}
    </Loaded>
  );
}
