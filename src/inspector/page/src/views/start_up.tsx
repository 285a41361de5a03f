import { LIVE, useQuery } from "../api";
import { count, duration, seconds, sum } from "../format";
import { t, term } from "../text";
import type { StartUp } from "../types";
import { Card, ClassLink, Cut, Facts, Loaded, Table, Tag } from "../widgets";

const isReused = (origin: string) => origin === "image" || origin === "cache";

function Origins({ origins }: StartUp) {
  const title = (origin: string) =>
    origin === "image"
      ? t("From the image")
      : origin === "cache"
        ? t("From the cache")
        : t("Parsed in this run: {0}", term(origin));
  return (
    <Card name="origins" title={t("Where the classes came from")}>
      <Table
        rows={[...origins].sort((a, b) => +isReused(b.origin) - +isReused(a.origin))}
        columns={[
          {
            title: "Origin",
            long: true,
            cell: (row) => (
              <details>
                <summary>{title(row.origin)}</summary>
                {row.examples.map((name) => (
                  <div class="code">{name}</div>
                ))}
                <Cut shown={row.examples.length} of={row.count} />
              </details>
            ),
          },
          { title: "Classes", amount: (row) => row.count },
          { title: "The program's own", amount: (row) => row.own },
        ]}
      />
    </Card>
  );
}

export function StartUpView() {
  const query = useQuery("startup", {}, 2 * LIVE);
  return (
    <Loaded query={query}>
      {(start) => (
        <>
          <Card title={t("Why the start took so long")} moment={query}>
            <Facts
              facts={[
                ["The VM's own start", duration(sum(start.steps.map((step) => step.micros)))],
                ["Static initialisers", duration(start.initializingMicros)],
                ["Verifying", duration(start.verifyingMicros)],
                ["Optimized methods from the cache", count(start.reusedMethods)],
              ]}
            />
          </Card>
          <div class="columns">
            <div class="stack">
              <Card
                name="initializers"
                title={t("Slowest static initialisers")}
                note={t("Itself leaves out the initialisers that it set off.")}
              >
                <Table
                  page={10}
                  rows={start.initializers}
                  none="None took half a millisecond."
                  columns={[
                    { title: "Class", long: true, cell: (row) => <ClassLink to={row} /> },
                    { title: "Itself", amount: (row) => row.ownMicros, show: duration },
                    { title: "In all", amount: (row) => row.micros, show: duration },
                    { title: "Time", amount: (row) => row.startMillis, show: seconds },
                  ]}
                />
              </Card>
              <Card name="start-steps" title={t("The VM's own start")}>
                <Table
                  rows={start.steps}
                  columns={[
                    { title: "Step", cell: (row) => term(row.step) },
                    { title: "Amount", amount: (row) => row.micros, show: duration },
                  ]}
                />
              </Card>
            </div>
            <div class="stack">
              <Origins {...start} />
              <Card name="images" title={t("Images")}>
                {start.files.map(({ file, outcome, reason }) => (
                  <div>
                    <Tag name={outcome} /> {term(reason)}
                    <div class="code note">{file}</div>
                  </div>
                ))}
              </Card>
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
