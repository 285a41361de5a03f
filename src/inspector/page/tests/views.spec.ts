import { expect } from "@playwright/test";
import { existsSync } from "node:fs";
import { look, open, part, press, reopen, test } from "./inspector";

const hasJdkSources = existsSync(`${process.env.SIPHON_HOME}/lib/src.zip`);

test("a frame is stepped, and its recording opens by itself", async ({ page, inspect }, info) => {
  await inspect("--example", "frame");
  let steps = 1;
  const step = async (...commands: string[]) => {
    for (const command of commands) {
      await press(page, command);
      await expect(part(page, "count")).toHaveText(`${++steps} / ${steps}`);
    }
  };
  const over = (times: number) => step(...Array(times).fill("Over"));
  const story = page.locator(".story");
  const locals = part(page, "top").locator('[data-name="locals"]');
  await over(2);
  await expect(story).toContainText("A long takes two slots: 1 and 2.");
  await expect(locals.locator(".changed")).toContainText("5000000000");
  await over(11);
  await expect(story).toContainText("Slot 3 is reused: it held first, and now holds second.");
  await over(1);
  await expect(story).toContainText("was resolved: Frames$Point");
  await over(6);
  await step("Into");
  await expect(story).toContainText("became the first locals of Frames.add");
  await expect(locals).toContainText(/a int41.*b long5000000042/);
  await step("Out", "Over");
  await expect(part(page, "objects").locator(".changed")).toHaveText("y5000000083");
  await expect(part(page, "source").locator(".current")).toContainText("divide(n, 0)");
  await look(page, "stepping");
  await over(4);
  await expect(story).toContainText("found its handler at 48");
  await press(page, "Back");
  await expect(part(page, "bytecode").locator(".current")).toContainText("Frames.divide");

  await part(page, "top").getByRole("link").first().click();
  await expect(part(page, "listing")).toContainText("stack=4, locals=6");
  const constant = (name: string) =>
    part(page, "constants").getByRole("row").filter({ hasText: name });
  await expect(constant("Frames.add:(IJ)J")).toContainText("resolved");
  await expect(constant("Example.pause:(J)V")).toContainText("symbolic");
  await expect(part(page, "vtable")).toContainText("Object.hashCode");
  await look(page, "class");

  await reopen(page, info.outputPath("recording.html"), "stepping");
  await expect(page.getByText("It holds values from the program's heap.")).toBeVisible();
  await press(page, "Back");
  await expect(locals).toContainText("5000000042");
  await look(page, "recording");
  await open(page, "Threads");
  await expect(part(page, "frames")).toContainText("Frames.lesson");
});

test("a leak of loaders is found in two clicks", async ({ page, inspect }) => {
  await inspect();
  await expect(page.getByText("A heap leak")).toBeVisible();
  await look(page, "start");
  await page.getByText("A class loader leak").click();
  await part(page, "loaders")
    .getByRole("row", { name: "PluginLoader" })
    .getByText("Why is this")
    .click();
  await expect(part(page, "path")).toContainText(/static field listeners.*its class.*PluginLoader/);
  await look(page, "loaders");
});

test("an object is followed into the old generation", async ({ page, inspect }) => {
  await inspect("--example", "ageing");
  await expect(part(page, "tlabs")).toContainText("main");
  await expect(part(page, "eden")).toContainText(/limit 12.. MB/);
  await open(page, "Classes");
  await expect(part(page, "census")).toContainText("Reachable objects");
  await page.getByLabel("Filter").fill("Ageing");
  await open(page, "Ageing$Survivor");
  await part(page, "instances").getByRole("button", { name: "Follow" }).first().click();
  await open(page, "Spaces");
  await expect(part(page, "followed")).toContainText(/Survivor.*Age 5.*Old generation/, {
    timeout: 60_000,
  });
  await expect(part(page, "collections")).toContainText("Allocation Failure");
  await look(page, "heap");
  await open(page, "Map");
  await expect(part(page, "resident")).toContainText("Resident in memory");
  await look(page, "map");
});

test("stacks, strings, code and direct memory", async ({ page, inspect }) => {
  await inspect("--example", "native");
  const start = async (title: string) => {
    await open(page, "Programs");
    await page.getByText(title, { exact: true }).click();
  };
  await expect(part(page, "frames")).toContainText(
    /libc.so.*libjvm.so.*Thread.sleep.*Callback.calledBack.*value int42.*Java_Callback_callBack.*Callback.callBack.*int21.*Callback.main/,
  );
  await look(page, "threads");
  await start("Stack overflow");
  await expect(page.locator(".lesson")).toContainText("StackOverflowError at depth");
  await expect(part(page, "frames")).toContainText("more frames");
  await look(page, "overflow");
  await start("String.intern");
  await press(page, "Over");
  await expect(part(page, "top")).toContainText('"siphon"');
  await page.getByLabel("Place").fill("String.<init>");
  await page.getByLabel("Place").press("Enter");
  await expect(page.locator(".controls")).toContainText("Intern.lesson ×String.<init> ×");
  await press(page, "Continue");
  await expect(part(page, "top")).toContainText("String.<init>");
  await expect(part(page, "source")).toContainText(
    hasJdkSources ? "public final class String" : "--source",
  );
  await look(page, "library");
  await open(page, "Method area");
  await open(page, "String table");
  await page.getByLabel("Filter").fill("siphon");
  await expect(part(page, "strings")).toContainText('"siphon"');
  await look(page, "strings");
  await start("Escape analysis on");
  await expect(part(page, "compiled")).toContainText("Escape.distance");
  await expect(part(page, "escapes")).toContainText(/Escape.distance:8[^:]*Pointremoved/);
  await expect(part(page, "escapes")).toContainText(
    /Escape.remember:13[^:]*kept stored in the heap/,
  );
  await look(page, "code");
  await start("Direct memory");
  await expect(part(page, "direct")).toContainText(/Buffers[1-9].*Limit64.0 MB/);
  await look(page, "native");
});

test("the flame graph has the shares of a known split", async ({ page, inspect }) => {
  await inspect("--", "InspectedSplit");
  await expect(page.getByText("Exit code: 3")).toBeVisible();
  await open(page, "Profile");
  const bar = (name: string) => part(page, "flame").getByText(`InspectedSplit.${name}`);
  const width = async (name: string) => (await bar(name).boundingBox())!.width;
  const whole = await width("main");
  expect(Math.abs((100 * (await width("most"))) / whole - 70)).toBeLessThanOrEqual(3);
  expect(Math.abs((100 * (await width("least"))) / whole - 30)).toBeLessThanOrEqual(3);
  await page.getByLabel("Filter").fill("split.MOST");
  const share = /[\d.]+%/.exec((await bar("most").getAttribute("title"))!)![0];
  await expect(part(page, "found")).toHaveText(`${share} match`);
});

test("only a click stops the program for longer than the goal", async ({ page, inspect }) => {
  const subject = await inspect("--", "-XX:MaxGCPauseMillis=1", "InspectedLeaks");
  subject.tell("swell");
  await subject.printed("did swell");
  await open(page, "Heap");
  await open(page, "Classes");
  const census = part(page, "census");
  await expect(census).toContainText(/All objects.*Garbage may lead.*InspectedLeaks\$Listed/);
  await look(page, "large-heap");
  await press(page, "Count reachable objects");
  await expect(census).toContainText(/stops the program for.*Reachable objects.*Listed 1,100,100/);
  await open(page, "InspectedLeaks$Listed");
  await expect(part(page, "path")).toContainText("static field list");
});

test("a VM that exits leaves its state, and its names stay text", async ({ page, inspect }) => {
  const name = "<img src=x onerror=alert(1)>";
  const subject = await inspect("--", "InspectedNames", name);
  await subject.printed("ready");
  await open(page, "Method area");
  await open(page, name);
  await expect(part(page, "attributes")).toContainText(`SourceFile${name}.java`);
  await expect(page.locator("img")).toHaveCount(0);
  await open(page, "Map");
  subject.tell("");
  await expect(page.getByText("Exit code: 7")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("heading", { name })).toBeVisible();
  await expect(page.locator("img")).toHaveCount(0);
  await look(page, "exited");
  await open(page, "Threads");
  await expect(part(page, "frames")).toContainText("InspectedNames.main");
  await open(page, "Heap");
  await open(page, "Classes");
  await expect(part(page, "census")).toContainText("java.lang.String");
});
