import { LIVE, useQuery } from "../api";
import { count } from "../format";
import { useFilter } from "../state";
import { t, term } from "../text";
import type { VirtualGroup } from "../types";
import { Card, Cut, Filter, Loaded, MethodLink, Table, Tag, ValueView } from "../widgets";

function Group({ group }: { group: VirtualGroup }) {
  const telling = group.frames.find((frame) => frame.own) ?? group.frames[0];
  return (
    <details>
      <summary>
        {telling && <MethodLink to={telling} />} <span class="note">{group.name}</span>
        {group.carrier !== undefined && (
          <div>
            {group.pinned && <Tag name="pinned" />}{" "}
            <a href={`#threads/${group.carrierId}`}>{t("on {0}", group.carrier)}</a>
            {group.pinned && `: ${term(group.pinned)}`}
          </div>
        )}
      </summary>
      {group.lock && (
        <div>
          {t("Waits for")} <ValueView value={group.lock} />
        </div>
      )}
      {group.frames.map((frame) => (
        <div>
          <MethodLink to={frame} />
        </div>
      ))}
      <Cut shown={group.frames.length} of={group.frameCount} />
    </details>
  );
}

export function VirtualThreads() {
  const query = useQuery("virtualThreads", {}, 2 * LIVE);
  const filter = useFilter("virtual");
  const passes = ({ name, frames }: VirtualGroup) =>
    filter.passes(name) || frames.some((frame) => filter.passes(`${frame.class}.${frame.method}`));
  return (
    <Card
      name="virtual"
      title={t("Virtual threads: {0}", query.data ? count(query.data.count) : "…")}
      note={t("Those with the same stack are shown as one, under the name of one of them.")}
      moment={query}
      tools={<Filter filter={filter} />}
    >
      <Loaded query={query}>
        {({ groups, groupCount }) => (
          <>
            <Table
              page={10}
              rows={groups.filter(passes)}
              columns={[
                { title: "Stack", long: true, cell: (group) => <Group group={group} /> },
                { title: "State", cell: (group) => <Tag name={group.state} /> },
                { title: "Threads", amount: (group) => group.count },
              ]}
            />
            <Cut shown={groups.length} of={groupCount} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
