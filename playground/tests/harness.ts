// One browser for a file of tests, and a fresh profile for each. A script error or a request to another site fails any test.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import type { BrowserContextOptions, Locator, Page } from "playwright-core";

import { openSite, ROOT } from "../scripts/browser";

export const site = await openSite();
after(() => site.close());

export const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

export const LANDSCAPE = { viewport: { width: 844, height: 390 }, hasTouch: true, isMobile: true };
export const LAPTOP = { viewport: { width: 1366, height: 650 } };

export const SOKOBAN = read("puzzles/sliding-and-pushing/sokoban.puzzle");
export const PACK = "; One\n#####\n#@$.#\n#####\n\n; Two\n#####\n#.$@#\n#####\n\n; Three\n######\n#@ $.#\n######\n";
export const MAZE = read("docs/examples/maze.puzzle");
/** Quick for a small number, and endless for a large one. */
export const SLOW = "input { cases { n: int } }\nquery count(i for i in 1..n if i % 7 == i % 5)";

export function read(path: string) {
  return readFileSync(join(ROOT, path), "utf8");
}

export function pageTest(name: string, body: (page: Page) => Promise<void>, options: BrowserContextOptions = {}) {
  test(name, async () => {
    const context = await site.browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    const faults: string[] = [];
    context.setDefaultTimeout(20_000);
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => {
      if (!request.url().startsWith(site.url) && !/^(blob|data|file):/.test(request.url())) faults.push(request.url());
    });
    try {
      await body(await context.newPage());
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** Written without the playground's own code, as the format is documented. */
export function link(puzzle: string, input = "", mode = "edit", more: object = {}) {
  const json = JSON.stringify({ name: "mine", puzzle, input, settings: "", case: 1, ...more });
  return `${site.url}#${mode}=1.${gzipSync(json).toString("base64url")}`;
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name, exact: true });
}

export function tab(page: Page, name: string) {
  return page.getByRole("tab", { name }).click();
}

export function editor(page: Page, name: "Puzzle file" | "Input") {
  return page.getByRole("textbox", { name, exact: true });
}

export async function retype(page: Page, name: "Puzzle file" | "Input", text: string) {
  await editor(page, name).focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

/** Waits until something gives the expected value. */
export async function eventually(get: () => Promise<string>, expected: string | RegExp) {
  const fits = (found: string) => (typeof expected === "string" ? found === expected : expected.test(found));
  let found = await get();
  for (const end = Date.now() + 20_000; !fits(found) && Date.now() < end; found = await get()) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  assert.ok(fits(found), `expected ${String(expected)}, found ${found}`);
}

export function shows(locator: Locator, expected: string | RegExp) {
  return eventually(async () => (await locator.allTextContents()).join("\n").trim(), expected);
}

export function answers(page: Page, expected: string | RegExp) {
  return shows(page.locator(".answers:not(.stale)"), expected);
}

/** Only for a text that is short enough to be drawn whole. */
export function holds(page: Page, name: "Puzzle file" | "Input", expected: string | RegExp) {
  return shows(editor(page, name).locator(".cm-line"), expected);
}

export async function choose(page: Page, control: Locator, name: string, buffer: Buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer });
}

/** The whole input of the newest draft, which an editor may not have drawn. */
export function kept(page: Page, expected: string | RegExp) {
  const newest = () => {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith("gridwright:draft:"));
    const drafts = keys.map(
      (key) => JSON.parse(localStorage.getItem(key) ?? "") as { changed: number; work: { input: string } },
    );
    return drafts.sort((a, b) => b.changed - a.changed)[0]?.work.input ?? "";
  };
  return eventually(() => page.evaluate(newest), expected);
}

/** Notes the name of each request that the page makes of an engine. */
export async function watchRequests(page: Page) {
  await page.addInitScript(`{
    const post = Worker.prototype.postMessage;
    window.asked = [];
    Worker.prototype.postMessage = function (message) {
      if (message.request) asked.push(message.request.name);
      post.call(this, message);
    };
  }`);
  return async (name: string) => (await page.evaluate<string[]>("asked")).filter((it) => it === name).length;
}

export async function isInView(page: Page, selector: string) {
  const [box, panel] = [
    await page.locator(selector).first().boundingBox(),
    await page.locator("#result").boundingBox(),
  ];
  const isInside = box && panel && box.y >= panel.y && box.y + box.height <= panel.y + panel.height + 1;
  assert.ok(
    isInside && box.x >= panel.x && box.x + box.width <= panel.x + panel.width + 1,
    `${selector}: ${JSON.stringify([box, panel])}`,
  );
}

export async function touch(page: Page, ...steps: { x: number; y: number }[][]) {
  const session = await page.context().newCDPSession(page);
  for (const [index, points] of steps.entries()) {
    const type = points.length > (steps[index - 1]?.length ?? 0) ? "touchStart" : "touchMove";
    await session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map((point, id) => ({ ...point, id })),
    });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}
