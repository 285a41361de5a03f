import { test as base, expect, type Page } from "@playwright/test";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";

type Inspect = (...args: string[]) => Promise<void>;

/** `inspect` starts siphon-inspect and opens its page. An error in the page fails the test. */
export const test = base.extend<{ inspect: Inspect }>({
  inspect: async ({ page }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(String(error.stack)));
    let inspector: ChildProcess | undefined;
    await use(async (...args) => {
      inspector = spawn(`${process.env.SIPHON_HOME}/bin/siphon-inspect`, args, {
        stdio: ["pipe", "pipe", "inherit"],
      });
      let output = "";
      inspector.stdout!.on("data", (text) => (output += text));
      while (!/Open http.*\n/.test(output)) await once(inspector.stdout!, "data");
      await page.goto(/Open (http.*)/.exec(output)![1]);
    });
    inspector?.kill();
    expect(errors).toEqual([]);
  },
});

export const part = (page: Page, name: string) => page.locator(`[data-name="${name}"]`);
export const press = (page: Page, name: string) =>
  page.getByRole("button", { name, exact: true }).first().click();
export const open = (page: Page, name: string) =>
  page.getByRole("link", { name, exact: true }).first().click();

/** Checks that the view fits a narrow window. With SCREENSHOTS, saves it in each language. */
export async function look(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  const wide = page.viewportSize()!;
  if (folder) await page.screenshot({ path: `${folder}/${name}-en-wide.png` });
  await page.setViewportSize({ width: 400, height: 1100 });
  await press(page, "中文");
  await expect(page.locator("h1")).toHaveText("Siphon 检查器");
  if (folder) await page.screenshot({ path: `${folder}/${name}-zh-narrow.png` });
  expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(400);
  await page.setViewportSize(wide);
  await press(page, "English");
}
