import { render } from "preact";
import { useContext, useState } from "preact/hooks";
import { LIVE, recording, useEvent, useQuery, VmContext } from "./api";
import { lessons } from "./examples";
import { place, seconds } from "./format";
import { StretchContext, useStretches, type Stretch } from "./state";
import { isChinese, switchLanguage, t, term, type Text } from "./text";
import type { Vm } from "./types";
import { CodeView } from "./views/code";
import { HeapView } from "./views/heap";
import { MapView, NativeView } from "./views/map";
import { MethodAreaView } from "./views/method_area";
import { ObjectView } from "./views/objects";
import { ProfileView } from "./views/profile";
import { StartView } from "./views/start";
import { StartUpView } from "./views/start_up";
import { SteppingView } from "./views/stepping";
import { ThreadsView } from "./views/threads";
import { TimelineView } from "./views/timeline";
import { Tabs } from "./widgets";

const tabs: [string, Text][] = [
  ["map", "Map"],
  ["profile", "Profile"],
  ["timeline", "Timeline"],
  ["startup", "Start-up"],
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
    case "profile":
      return <ProfileView kind={rest[0]} />;
    case "timeline":
      return <TimelineView />;
    case "startup":
      return <StartUpView />;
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

function StretchNotice() {
  const { chosen, baseline, set } = useContext(StretchContext);
  const text = (stretch: Stretch) => stretch.map(seconds).join(" – ");
  if (!chosen && !baseline) return null;
  return (
    <p class="notice floating" data-name="stretch">
      {chosen && t("Profiles, events and collections are those of {0}.", text(chosen))}{" "}
      {baseline && t("Profiles are compared with {0}.", text(baseline))}{" "}
      <button onClick={() => set({})}>{t("Show all the time")}</button>
    </p>
  );
}

function Notices({ vm, view }: { vm: Vm; view: string }) {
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
          {vm.hasLastState
            ? t("The VM has exited. This is its last state.")
            : t("The VM has gone without a last state. Each view is as it was last seen.")}{" "}
          {vm.exitCode !== undefined && t("Exit code: {0}", vm.exitCode)}
        </p>
      )}
      {vm.suspended && !recording && (
        <p class="notice">{t("The program is suspended. The views go on once it is resumed.")}</p>
      )}
      {vm.stopped && !recording && view !== "stepping" && (
        <p class="notice" data-name="stopped">
          <a href="#stepping">
            {t("Thread {0} is stopped in {1}.", vm.stopped.thread, place(vm.stopped))}
          </a>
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
    if (!history.state) scrollTo(0, 0);
  });
  useEvent<CustomEvent<string>>("acted", (event) => setFailure(event.detail));
  const session = useQuery("session", {}, LIVE / 2);
  const vm = session.data?.vm ?? null;
  const route = vm
    ? (hash.slice(1) || lessons[vm.example ?? ""]?.[1] || (vm.hasStops ? "stepping" : "map")).split(
        "/",
      )
    : ["start"];
  const stretches = useStretches(vm?.pid);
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
        {vm && route[0] !== "start" && <Notices vm={vm} view={route[0]} />}
        <StretchContext.Provider value={stretches}>
          {session.data && <View route={route} />}
          {route[0] !== "start" && <StretchNotice />}
        </StretchContext.Provider>
      </main>
    </VmContext.Provider>
  );
}

// When the last page lets go of this stream, the server lets the program run on.
if (!recording) new EventSource("api/v1/presence");
render(<App />, document.getElementById("app")!);
