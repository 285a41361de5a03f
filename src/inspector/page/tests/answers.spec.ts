// A user's questions, asked at a user's pace: the page refreshes between the clicks.
import { expect, type Locator, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Tally } from "../src/types";
import { ask, feature, look, part, reopen, test } from "./inspector";

const GLANCE_MILLIS = 120;
const programs = resolve("../../../tests/scripts/programs");

async function click(target: Locator) {
  await target.first().click();
  await target.page().waitForTimeout(GLANCE_MILLIS);
}
const press = (page: Page, name: string) => click(page.getByRole("button", { name, exact: true }));
const open = (page: Page, name: string) => click(page.getByRole("link", { name, exact: true }));
const firstRow = (page: Page, name: string) => part(page, name).locator("tbody tr").first();

test("each planted slowness is found within three clicks", async ({ page, inspect }, info) => {
  const flags = ["-Xbatch", "-XX:+UseAppCache", "-Djdk.virtualThreadScheduler.parallelism=2"];
  const subject = await inspect("--", ...flags, "InspectedSlowness", "500", "2000");
  await subject.printed("ready");

  await click(page.getByText("Some threads are deadlocked."));
  const deadlock = part(page, "deadlock");
  await expect(deadlock).toContainText(/Teller.*ReentrantLock\$NonfairSync #\d+ held by Auditor/);
  await expect(deadlock).toContainText(/Auditor.*Slowness\$Ledger #\d+ held by Teller/);
  if (feature >= 22) {
    await expect(firstRow(page, "virtual")).toContainText(/pinned.*initialiser.*Pinning.<clinit>/);
    await expect(firstRow(page, "virtual")).toContainText(/on ForkJoinPool-1-worker-\d/);
    await expect(part(page, "virtual")).toContainText(/Slowness.idle.*2,000/);
  }
  await open(page, "Teller");
  await expect(part(page, "frames")).toContainText(/Holds InspectedSlowness\$Ledger/);
  await look(page, "locks");

  await open(page, "Start-up");
  await expect(firstRow(page, "initializers")).toContainText(
    /Slowness\$Sluggish(\d{3} m|[\d.]+ )s/,
  );
  await expect(part(page, "origins")).toContainText(/From the image.*the cache is off/);
  await look(page, "start-up");

  await open(page, "Profile");
  const flame = part(page, "flame");
  await expect(firstRow(page, "hottest")).toContainText(/InspectedSlowness.(stir|churn)/);
  await click(flame.getByText("InspectedSlowness.most"));
  await expect(flame).not.toContainText("least");
  await click(flame.getByText("InspectedSlowness.churn"));
  await expect(part(page, "hot")).toContainText(/Inlined into itInspectedSlowness.stir/);
  await expect(part(page, "hot").locator(".current")).toContainText(/%.*invokestatic/);
  await look(page, "profile");
  await press(page, "Callers");
  await expect(flame).toContainText(/sInspectedSlowness.churn.*leastInspectedSlowness.main/);
  await press(page, "All calls");
  await page.getByLabel("Filter").fill("slowness.MOST");
  await expect(flame.locator(".found")).toHaveText("InspectedSlowness.most");
  await expect(part(page, "found")).toHaveText(/^[2-5]\d.\d% match/);
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  expect(readFileSync(await file.path(), "utf8")).toMatch(
    /^\S+main;\S+most;\S+churn;\S+stir \d+$/m,
  );
  await open(page, "Lock waits");
  await expect(flame).toContainText(/InspectedSlowness.post.*InspectedSlowness\$Ledger/);
  await open(page, "Allocation");
  await expect(firstRow(page, "hottest")).toContainText("InspectedSlowness.litter");
  await open(page, "Wall time");
  await expect(flame).toContainText("<b>one</b>");

  await open(page, "Timeline");
  await expect(firstRow(page, "deoptimizations")).toContainText(/fickle.*again and again/);
  await expect(part(page, "pause")).toContainText("System.gc()");
  if (feature >= 22)
    await expect(part(page, "pinned")).toContainText(/Slowness.sleep.*initialiser/);
  await look(page, "timeline");

  // The rest works without the VM.
  const { collections } = await ask(page, "collections");
  const turn = collections.find((gc: { cause: string }) => gc.cause === "System.gc()").uptimeMillis;
  if (feature >= 22) await stepInVirtualThread(page);
  // On a slow machine the slices have grown, and may do so once more before they are saved.
  const margin = 2 * (await ask(page, "timeline")).sliceMillis;
  await reopen(page, info.outputPath("recording.html"), "timeline");
  const choose = async (label: string, millis: number) => {
    await page.getByLabel(label).fill(String(millis / 1000));
    await page.getByLabel(label).press("Enter");
  };
  await choose("to second", turn - margin);
  await expect(part(page, "pause")).not.toContainText("System.gc()");
  await open(page, "Profile");
  await expect(flame).toContainText("most");
  await expect(flame).not.toContainText("later");
  await press(page, "Compare with another stretch");
  await choose("From second", turn);
  await expect(flame.getByText("InspectedSlowness.later")).toHaveAttribute("data-tint", "more");
  await click(flame.getByText("InspectedSlowness.later"));
  await expect(part(page, "hot")).toContainText("invokestatic");
  await look(page, "comparison");
  await press(page, "Show all the time");
  await part(page, "strip").dragTo(part(page, "strip"), { sourcePosition: { x: 1, y: 30 } });
  await expect(part(page, "stretch")).toContainText(/are those of 0\.\d s –/);
  await open(page, "Native memory");
  if (feature >= 22) await expect(part(page, "arenas")).toContainText("confined main13.0 MB");
});

async function stop(page: Page, place: string) {
  await page.getByLabel("Place").fill(place);
  await page.getByLabel("Place").press("Enter");
  await expect(page.locator(".controls")).toContainText(place);
}

async function step(page: Page, ...commands: string[]) {
  for (const command of commands) {
    const next = parseInt((await part(page, "count").textContent())!) + 1;
    await press(page, command);
    await expect(part(page, "count")).toHaveText(`${next} / ${next}`);
  }
}

async function stepInVirtualThread(page: Page) {
  await open(page, "Stepping");
  const lines = readFileSync(`${programs}/InspectedSlowness.java`, "utf8").split("\n");
  await stop(
    page,
    `InspectedSlowness.java:${lines.findIndex((line) => /sleep\(20/.test(line)) + 1}`,
  );
  await expect(part(page, "frames")).toContainText(/Thread #\d+InspectedSlowness.nap/);
  await step(page, "Over", "Over");
  await expect(page.locator(".story")).toContainText("iinc");
}

test("leaks are laid to what holds them, and no answer passes for newer than it is", async ({
  page,
  inspect,
}) => {
  // With that goal every view refreshes, however slow the machine.
  const flags = ["-Xbatch", "-Xmx160m", "-Xmn64m", "-XX:MaxGCPauseMillis=10000"];
  const subject = await inspect("--", ...flags, "InspectedLeaks");
  const command = (name: string) => (subject.tell(name), subject.printed(`did ${name}`));
  const census = part(page, "census");
  const path = part(page, "path");
  await subject.printed("ready");

  await page.setViewportSize({ width: 390, height: 500 });
  await open(page, "Method area");
  await click(page.getByRole("row", { name: "Leaks$Loader" }).getByText("Why is this"));
  await expect(path).toContainText(/2 of 7 are kept alive.*static field plugins/);
  await expect(path.getByText("static field plugins")).toBeInViewport();
  await page.setViewportSize({ width: 1440, height: 800 });

  await open(page, "Code cache");
  await page.getByLabel("Filter").fill("inspectedleaks.ADD");
  await expect(part(page, "escapes")).toContainText("removed");
  await command("keep");
  await expect(part(page, "escapes")).not.toContainText("removed");

  await open(page, "Heap");
  await open(page, "Classes");
  await page.getByLabel("Filter").fill("inspectedleaks");
  await open(page, "InspectedLeaks$Listed");
  await expect(path).toContainText(/never unloaded.*static field list/);
  await page.goBack();
  await expect(page.getByLabel("Filter")).toHaveValue("inspectedleaks");
  await open(page, "InspectedLeaks$Local");
  await expect(path).toContainText(/root Thread main.*field threadLocals/);
  await page.goBack();

  await command("grow");
  await expect(census.getByRole("row", { name: "Leaks$Late" })).toContainText(/grows500/);

  // The mark is of the moment of the click, and garbage is no change, however large the heap.
  await page.getByLabel("Filter").fill("");
  await command("swell");
  await press(page, "Mark this moment");
  await expect(census).toContainText("Compared with");
  await command("grow");
  await command("litter");
  await page.reload();
  await expect(firstRow(page, "census")).toContainText(/Leaks\$Late.*\+500\+/);
  await expect(census.locator(".moment").first()).toHaveText(/^(Live, at|At) \d/);
  await press(page, "Stop comparing");

  subject.tell("die");
  await expect(page.getByText("This is its last state. Exit code: 1")).toBeVisible();
  await expect(census.getByRole("row", { name: "long[]" })).toContainText(/\d\d(\.\d)? MB/);
  await expect(census).toContainText("At the end");
});

test("the example's leak is found in two clicks", async ({ page, inspect }) => {
  await inspect("--example", "heap-leak");
  const census = part(page, "census");
  await expect(census).toContainText(/Retained is what.*HashMap\$Node\[\]/);
  // The click comes when the map has replaced its table.
  const sessions = async () =>
    (await ask(page, "histogram")).classes.find((row: Tally) => /Session$/.test(row.class))?.count;
  await expect.poll(async () => (await sessions()) ?? 0, { intervals: [200] }).toBeGreaterThan(768);
  await open(page, "java.util.HashMap$Node[]");
  await expect(part(page, "path")).toContainText("static field sessions");
  await page.goBack();
  const topRow = census.locator("td a").first();
  await expect(topRow).toHaveText("HeapLeak$Session");
  await click(topRow);
  await expect(part(page, "path")).toContainText(/HeapLeak.class.*static field sessions.*HashMap/);
  await look(page, "instances");
  await click(part(page, "instances").locator("td a"));
  await expect(part(page, "layout")).toContainText(/84reference bufferbyte\[8192\]/);
  await look(page, "object");
  await open(page, "Heap");
  await open(page, "Allocation sites");
  await press(page, "Start sampling");
  await expect(part(page, "sites")).toContainText("HeapLeak$Session.<init>:7");
  await press(page, "Stop sampling");
  await expect(part(page, "sites")).toContainText(/Start sampling.*HeapLeak\$Session.<init>:7/);
  await look(page, "sites");
});

test("a concurrent cycle shows in the layout and on the timeline", async ({ page, inspect }) => {
  const subject = await inspect("--", "-XX:+StressGCCycles", "InspectedLeaks");
  await subject.printed("ready");
  subject.tell("swell");
  await open(page, "Heap");
  const layout = part(page, "old-layout");
  await expect(layout).toContainText(
    /(marking|sweeping|evacuating)Cycles so far[1-9].*Size\d\d.\d MB/,
  );
  await look(page, "cycle");
  await open(page, "Timeline");
  await expect(part(page, "concurrent")).toContainText("marking by the collector's threads");
  await expect(part(page, "concurrent")).toContainText("sweeping");
});

test("breakpoints and steps have no dead ends", async ({ page, inspect }, info) => {
  const lines = readFileSync(`${programs}/InspectedShop.java`, "utf8").split("\n");
  const lineOf = (comment: string) => lines.findIndex((line) => line.endsWith(comment)) + 1;
  const calc = `InspectedShop.calc:${lineOf("// calc")}`;
  const subject = await inspect("--source", programs, "--stop", calc, "--", "InspectedShop");
  const top = part(page, "top");
  const story = page.locator(".story");

  await expect(top).toContainText(/char'A'.*double-0.0.*booleantrue/);
  await expect(part(page, "frames")).toContainText("4 more frames");
  await stop(page, "InspectedShop.clac");
  await stop(page, "InspectedShop:999");
  await expect(page.locator(".controls")).toContainText(/clac no such method.*999 no loaded code/);
  await click(
    part(page, "source").getByRole("button", { name: `${lineOf("// ring")}`, exact: true }),
  );
  await step(page, "Continue");
  await expect(top).toContainText("'B'");
  await expect(story).toHaveText(/iload_0 Stopped at a breakpoint.$/);
  await step(page, "Into");
  await page.setViewportSize({ width: 390, height: 700 });
  await expect(top.locator('[data-name="stack"]')).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("button", { name: "Over" })).toBeInViewport({ ratio: 1 });
  await page.setViewportSize({ width: 1440, height: 800 });
  await look(page, "breakpoints");

  await press(page, "Back");
  await open(page, "Map");
  await expect(part(page, "stopped")).toContainText("Thread main is stopped in InspectedShop.calc");
  await page.goBack();
  await expect(part(page, "count")).toHaveText("2 / 3");
  await press(page, "Latest");
  await step(page, "Continue");
  await expect(top).toContainText("InspectedTill.ring");

  await stop(page, `InspectedShop.java:${lineOf("// each")}`);
  await step(page, "Continue", "Over", "Over");
  await expect(top).toContainText("InspectedShop.main");

  await stop(page, "InspectedShop#consume");
  await stop(page, "InspectedShop.produce()");
  await step(page, "Continue", "Over");
  await press(page, "Over");
  await expect(part(page, "under-way")).toContainText("The step of main has not ended");
  subject.tell("go");
  await expect(part(page, "frames")).toContainText("Thread producer");
  await step(page, "Continue");
  await expect(part(page, "frames")).toContainText("Thread main");
  await expect(story).toContainText("pop");

  await open(page, "Programs");
  await press(page, `Attach to ${subject.pid}`);
  await expect(part(page, "resident")).toContainText("Live, at");
  const live = page.url();
  await reopen(page, info.outputPath("recording.html"), "methods");
  await page.getByLabel("Filter").fill("concurrent.linkedblockingQUEUE$node");
  await expect(firstRow(page, "classes")).toContainText("LinkedBlockingQueue$Node");
  await open(page, "Stepping");
  await click(top.getByRole("link", { name: '"goods"' }));
  await expect(part(page, "layout")).toContainText("byte[5]");

  await page.goto(live);
  process.kill(subject.pid, "SIGSTOP");
  await expect(page.getByText("The program is suspended. The views")).toBeVisible();
  await open(page, "Heap");
  await open(page, "Allocation sites");
  await expect(page.locator(".moment.old")).toContainText("ago");
  await page.goto(live.replace(/#.*/, "#methods/loader/8"));
  await expect(part(page, "classes")).toContainText("The program is suspended.");
  process.kill(subject.pid, "SIGKILL");
  await expect(page.getByText("The VM has gone without a last state.")).toBeVisible();
  await open(page, "Method area");
  await expect(part(page, "loaders")).toContainText(/before the end.*AppClassLoader/);
});
