// The main paths, in Firefox. Playwright drives only a Firefox of its own, so this test uses Puppeteer.

import { test } from "node:test";

import { launch } from "puppeteer-core";

import { executable } from "../scripts/browser";
import { eventually, link, PACK, site, SOKOBAN } from "./harness";

test("Firefox solves, edits, paints, plays, keeps a draft and shows the manual", async () => {
  const executablePath = executable("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 1366, height: 650 } });
  try {
    const page = await browser.newPage();
    const shows = (selector: string, expected: string | RegExp) =>
      eventually(() => page.$$eval(selector, (all) => all.map((it) => it.textContent).join("\n")), expected);
    const click = (selector: string) => page.locator(selector).click();
    const tab = (name: string) => click(`#tabs ::-p-text(${name})`);

    await page.goto(site.url);
    await shows(".picture >>> h2", /stolen = 2/);
    await click("#puzzle .cm-line");
    await page.keyboard.press("Home");
    await page.keyboard.type("query count(document) + 40\n");
    await shows(".answers", /44/);

    await page.goto(link(SOKOBAN, PACK));
    await shows("#input .cm-content", /Three/);
    await tab("Paint");
    await shows(".verdict-line", /can be won/);
    await click("#cell-1-3");
    await shows("#input .cm-content", /#@\$##/);
    await page.reload();
    await shows("#input .cm-content", /#@\$##/);

    await tab("Play");
    await shows(".score", /0 moves/);
    await page.keyboard.press("n");
    await shows(".cases span", /Two/);
    await page.keyboard.press("ArrowLeft");
    await shows(".outcome", /The goal is reached/);

    await click("button::-p-text(Manual)");
    await shows("#manual-body h1", /^Tutorial/);
  } finally {
    await browser.close();
  }
});
