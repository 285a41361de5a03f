import { test as base, expect, type Page } from "@playwright/test";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

/** The program that the inspector started. */
export interface Subject {
  pid: number;
  printed: (line: string) => Promise<void>;
  tell: (line: string) => void;
}
type Inspect = (...args: string[]) => Promise<Subject>;

export const home = process.env.SIPHON_HOME!;
export const feature = Number(
  /JAVA_VERSION="(\d+)/.exec(readFileSync(`${home}/release`, "utf8"))![1],
);

/** `inspect` starts siphon-inspect and opens its page. An error in the page fails the test. */
export const test = base.extend<{ inspect: Inspect }>({
  inspect: async ({ page }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(String(error.stack)));
    let inspector: ChildProcess | undefined;
    await use(async (...args) => {
      // In a group of its own, so that its program can be ended with it.
      const { stdin, stdout } = (inspector = spawn(`${home}/bin/siphon-inspect`, args, {
        stdio: ["pipe", "pipe", "inherit"],
        detached: true,
      }));
      let output = "";
      stdout!.on("data", (text) => (output += text));
      const printed = async (line: string) => {
        while (!new RegExp(`${line}\n`).test(output)) await once(stdout!, "data");
      };
      await printed("Open http.*");
      const url = /Open (http.*)/.exec(output)![1];
      await page.goto(url);
      const { vm } = await (await page.request.get(`${url}api/v1/session`)).json();
      return { pid: vm?.pid, printed, tell: (line) => stdin!.write(`${line}\n`) };
    });
    if (inspector) process.kill(-inspector.pid!, "SIGKILL");
    expect(errors).toEqual([]);
  },
});

export const part = (page: Page, name: string) => page.locator(`[data-name="${name}"]`);
export const press = (page: Page, name: string) =>
  page.getByRole("button", { name, exact: true }).first().click();
export const open = (page: Page, name: string) =>
  page.getByRole("link", { name, exact: true }).first().click();

export const ask = async (page: Page, request: string) =>
  (await page.request.get(`${page.url().split(/[?#]/)[0]}api/v1/${request}`)).json();

/** Saves a recording and opens it. */
export async function reopen(page: Page, file: string, route: string) {
  await page.getByText("Save", { exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    open(page, "With heap values"),
  ]);
  await download.saveAs(file);
  await page.goto(`file://${file}#${route}`);
}

/** Checks that the view fits each window in each language. With SCREENSHOTS, saves all four. */
export async function look(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  const sizes = { narrow: { width: 390, height: 800 }, wide: page.viewportSize()! };
  for (const [language, button, title] of [
    ["zh", "中文", "Siphon 检查器"],
    ["en", "English", "Siphon inspector"],
  ]) {
    await press(page, button);
    await expect(page.locator("h1")).toHaveText(title);
    for (const [width, size] of Object.entries(sizes)) {
      const shot = `${name}-${language}-${width}`;
      await page.setViewportSize(size);
      if (folder) await page.screenshot({ path: `${folder}/${shot}.png`, fullPage: true });
      const taken = await page.evaluate(() => document.documentElement.scrollWidth);
      expect.soft(taken, shot).toBe(size.width);
      const cutOff = await page
        .locator(".scroll")
        .evaluateAll((tables) => tables.filter((it) => it.scrollWidth > it.clientWidth).length);
      expect.soft(cutOff, `tables cut off in ${shot}`).toBe(0);
    }
  }
}
