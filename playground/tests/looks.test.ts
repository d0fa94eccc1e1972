// Light and dark, a phone's width, and the keyboard alone. `SCREENSHOTS=folder npm test` keeps a picture of each screen.

import assert from "node:assert/strict";
import { join } from "node:path";

import axe from "axe-core";
import type { Page } from "playwright-core";

import { answers, button, LANDSCAPE, LAPTOP, link, MAZE, pageTest, PHONE, shows, site, tab } from "./harness";

async function isSound(page: Page, name: string) {
  await page.locator("#results-pane .runner[data-state=done]").waitFor({ state: "attached" });
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  const violations = await page.evaluate(
    async () => (await (window as unknown as { axe: typeof axe }).axe.run()).violations,
  );
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${name}: ${id} in ${nodes[0]?.html}`),
    [],
  );
  const tooWide = await page.evaluate(() =>
    [...document.querySelectorAll("html, #result, dialog")]
      .filter((it) => it.scrollWidth > it.clientWidth)
      .map((it) => it.id),
  );
  assert.deepEqual(tooWide, [], name);
}

for (const [screen, colorScheme, device] of [
  ["laptop", "light", LAPTOP],
  ["landscape", "light", LANDSCAPE],
  ["wide", "dark", {}],
  ["phone", "light", PHONE],
] as const) {
  const body = async (page: Page) => {
    await page.goto(`${site.url}#example=zelda`);
    await page.evaluate(axe.source);
    const check = (name: string) => isSound(page, `${screen}-${colorScheme}-${name}`);
    await page.locator(".picture").waitFor();
    for (const name of ["Solve", "Play", "Paint", "Audit", "Tests", "Explain"]) {
      await tab(page, name);
      await check(name);
    }
    for (const name of "isMobile" in device ? ["Rules", "Input"] : []) {
      await button(page, name).click();
      await check(name);
    }
    for (const name of ["Generate", "Share", "Help", "Open", "Manual"]) {
      await button(page, name).click();
      await page.getByRole("dialog").waitFor();
      await check(name);
      await page.keyboard.press("Escape");
    }
    await page.goto(link("query widht"));
    await page.locator("#reports .report").waitFor();
    await check("Report");
  };
  pageTest(`each screen fits and passes the accessibility rules: ${screen}, ${colorScheme}`, body, {
    colorScheme,
    ...device,
  });
}

pageTest("the theme follows the system until it is switched, and is remembered", async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await page.goto(site.url);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await button(page, "Light or dark").click();
  await page.reload();
  assert.equal(await background(), light);
});

pageTest("the keyboard alone gets through both editors, to an answer and a game", async (page) => {
  const tabTo = async (name: string) => {
    for (let press = 0; press < 30; press++) {
      await page.keyboard.press("Tab");
      if (
        await page.evaluate(
          (name) => [document.activeElement?.ariaLabel, document.activeElement?.id].includes(name),
          name,
        )
      )
        return;
    }
    assert.fail(`Tab does not reach ${name}`);
  };
  await page.goto(link(MAZE));
  await tabTo("Puzzle file");
  await tabTo("Input");
  await page.keyboard.type("..");
  await answers(page, "1");
  await tabTo("tab-Solve");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowRight");
  await shows(page.locator(".outcome"), /✓ The goal is reached/);
});
