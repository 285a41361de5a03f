import { act, LIVE, useQuery, type Arguments } from "../api";
import { lessons } from "../examples";
import { t } from "../text";
import { Card, Loaded, Table } from "../widgets";

async function open(action: string, args: Arguments, route: string) {
  if (await act(action, args)) location.hash = route;
}

export function StartView() {
  return (
    <Loaded query={useQuery("choices", {}, 3 * LIVE)}>
      {({ vms, examples }) => (
        <>
          <Card title={t("Running VMs")}>
            <Table
              rows={vms}
              none="No Siphon of yours is running. Start one, or try an example."
              columns={[
                {
                  title: "Process",
                  cell: ({ pid }) => (
                    <button onClick={() => open("attach", { pid }, "map")}>
                      {t("Attach to {0}", pid)}
                    </button>
                  ),
                },
                {
                  title: "Command",
                  long: true,
                  cell: (vm) => <code>{vm.command.slice(0, 300)}</code>,
                },
              ]}
            />
          </Card>
          <Card title={t("Examples")}>
            <div class="examples">
              {examples.map((example) => {
                const [title, route, watch] = lessons[example.name];
                return (
                  <button onClick={() => open("start", { example: example.name }, route)}>
                    <b>{t(title)}</b>
                    <span>{t(watch)}</span>
                    <code>
                      {example.arguments.split(" ").map((word) => (
                        <span>{word}</span>
                      ))}
                    </code>
                  </button>
                );
              })}
            </div>
          </Card>
        </>
      )}
    </Loaded>
  );
}
