// For the benchmarks: opens each view of the page at the given URL in Chromium. It prints a line as
// each is drawn, with the milliseconds that this took, and waits for a line before it goes on.
import { chromium } from "@playwright/test";
import { createInterface } from "node:readline";
import config from "./playwright.config.js";

const ROUTES = `map profile/cpu profile/wall profile/allocation profile/locks timeline startup heap
  heap/sites methods methods/strings threads stepping code native heap/classes`.split(/\s+/);
// On the last view. Each asks a question that may stop the program for as long as it takes.
const CLICKS = [
  ["reachable objects", "Count reachable objects"],
  ["retained sizes", "Work out retained sizes"],
  ["why it is alive", null],
];

// These three run in the page.
function noteLongestPause() {
  const { json } = Response.prototype;
  Response.prototype.json = async function () {
    const answer = await json.call(this);
    window.longest = Math.max(window.longest ?? 0, answer.longestMicros ?? 0);
    return answer;
  };
}
function act({ route, button }) {
  const buttons = [...document.querySelectorAll("button")];
  const target = button
    ? buttons.find((next) => next.textContent === button)
    : document.querySelector('[data-name="census"] td a');
  window.longest = 0;
  if (route) location.hash = route;
  else target?.click();
  return route || target ? performance.now() : null;
}
async function awaitDrawing(start) {
  const main = () => document.querySelector("main");
  for (let calm = 0; calm < 3; await new Promise(requestAnimationFrame)) {
    const isBusy = main().querySelector("progress") || main().textContent.includes("Working…");
    calm = isBusy ? 0 : calm + 1;
  }
  return {
    millis: performance.now() - start,
    work: window.longest / 1000,
    isHeld: main().textContent.includes("Look anyway"),
  };
}

const browser = await chromium.launch(config.use.launchOptions);
const page = await browser.newPage({ viewport: config.use.viewport, locale: "en" });
const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
await page.addInitScript(noteLongestPause);
await page.goto(`${process.argv[2]}#start`);
await page.getByText("A heap leak").waitFor();
for (const step of [
  ...ROUTES.map((route) => ({ name: route, route })),
  ...CLICKS.map(([name, button]) => ({ name, button })),
]) {
  const start = await page.evaluate(act, step);
  if (start === null) continue;
  const drawn = await page.evaluate(awaitDrawing, start);
  console.log(JSON.stringify({ name: step.name, ...drawn, isAsked: !step.route }));
  await input.next();
}
await browser.close();
process.exit();
