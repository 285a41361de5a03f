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

/** Checks that the view fits each window in each language. With SCREENSHOTS, saves all four. */
export async function look(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  const sizes = { narrow: { width: 400, height: 800 }, wide: page.viewportSize()! };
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
