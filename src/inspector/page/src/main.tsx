import { render } from "preact";
import { useState } from "preact/hooks";
import { LIVE, recording, useEvent, useQuery } from "./api";
import { lessons } from "./examples";
import { isChinese, switchLanguage, t, term, type Text } from "./text";
import type { Vm } from "./types";
import { CodeView } from "./views/code";
import { HeapView } from "./views/heap";
import { MapView, NativeView } from "./views/map";
import { MethodAreaView } from "./views/method_area";
import { ObjectView } from "./views/objects";
import { StartView } from "./views/start";
import { SteppingView } from "./views/stepping";
import { ThreadsView } from "./views/threads";
import { Tabs, VmContext } from "./widgets";

const tabs: [string, Text][] = [
  ["map", "Map"],
  ["heap", "Heap"],
  ["methods", "Method area"],
  ["threads", "Threads"],
  ["stepping", "Stepping"],
  ["code", "Code cache"],
  ["native", "Native memory"],
];

function View({ route: [name, ...rest] }: { route: string[] }) {
  switch (name) {
    case "start":
      return <StartView />;
    case "heap":
      return <HeapView route={rest} />;
    case "object":
      return <ObjectView key={rest[0]} id={rest[0]} />;
    case "methods":
      return <MethodAreaView route={rest} />;
    case "threads":
      return <ThreadsView id={rest[0]} />;
    case "stepping":
      return <SteppingView />;
    case "code":
      return <CodeView />;
    case "native":
      return <NativeView />;
    default:
      return <MapView />;
  }
}

function Notices({ vm }: { vm: Vm }) {
  const lesson = lessons[vm.example ?? ""];
  const lastLine = vm.output?.trimEnd().split("\n").pop();
  return (
    <>
      {recording && (
        <p class="notice">
          {recording.heapValues
            ? t("This is a recording. It holds values from the program's heap.")
            : t(
                "This is a recording. It holds no values from the program's heap, but the names of its classes and threads, its code and its command line.",
              )}
        </p>
      )}
      {vm.ended && !recording && (
        <p class="notice">
          {t("The VM has exited. This is its last state.")}{" "}
          {vm.exitCode !== undefined && t("Exit code: {0}", vm.exitCode)}
        </p>
      )}
      {lesson && (
        <p class="notice lesson">
          <b>{t(lesson[0])}</b> {t(lesson[2])}{" "}
          {lastLine && (
            <samp>
              {t("Output")}: {lastLine}
            </samp>
          )}
        </p>
      )}
    </>
  );
}

function SaveMenu() {
  return (
    <details
      class="menu"
      onClick={(event) => {
        if (event.target instanceof HTMLAnchorElement) event.currentTarget.open = false;
      }}
    >
      <summary>{t("Save")}</summary>
      <div>
        <a download href="api/v1/recording">
          {t("Without heap values")}
        </a>
        <a download href="api/v1/recording?heapValues=1">
          {t("With heap values")}
        </a>
      </div>
    </details>
  );
}

function App() {
  const [hash, setHash] = useState(location.hash);
  const [failure, setFailure] = useState("");
  const [, setLanguage] = useState(isChinese);
  useEvent("hashchange", () => {
    setHash(location.hash);
    setFailure("");
  });
  useEvent<CustomEvent<string>>("acted", (event) => setFailure(event.detail));
  const session = useQuery("session", {}, LIVE / 2);
  const vm = session.data?.vm ?? null;
  const route = vm
    ? (hash.slice(1) || lessons[vm.example ?? ""]?.[1] || "map").split("/")
    : ["start"];
  const problem = failure || session.error;
  document.documentElement.lang = isChinese ? "zh-Hans" : "en";
  document.title = t("Siphon inspector");
  const toggleLanguage = () => {
    switchLanguage();
    setLanguage(isChinese);
  };
  return (
    <VmContext.Provider value={vm}>
      <header class="top">
        <h1>{t("Siphon inspector")}</h1>
        <code class="program" title={vm?.command}>
          {vm && `${vm.pid} · ${vm.command}`}
        </code>
        <div class="tools">
          {vm && !recording && (
            <a class="button" href="#start">
              {t("Programs")}
            </a>
          )}
          {vm && !recording && <SaveMenu />}
          <button onClick={toggleLanguage}>{isChinese ? "English" : "中文"}</button>
        </div>
        {vm && <Tabs tabs={tabs} current={route[0] === "object" ? "heap" : route[0]} />}
      </header>
      <main key={vm?.pid}>
        {problem && (
          <p class="notice problem" role="alert">
            {term(problem)}
          </p>
        )}
        {vm && route[0] !== "start" && <Notices vm={vm} />}
        {session.data && <View route={route} />}
      </main>
    </VmContext.Provider>
  );
}

// When the last page lets go of this stream, the server lets the program run on.
if (!recording) new EventSource("api/v1/presence");
render(<App />, document.getElementById("app")!);
