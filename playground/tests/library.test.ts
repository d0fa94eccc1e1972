// The engine gives in the browser what it gives on the command line.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import type { Page } from "playwright-core";

import { DIST, filesIn, ROOT } from "../scripts/browser";
import { answers, button, holds, link, pageTest, read, shows, site, tab } from "./harness";

function puzzlesIn(folder: string) {
  const files = filesIn(join(ROOT, folder)).filter((file) => file.endsWith(".puzzle"));
  assert.ok(files.length > 10);
  return files.map((file) => ({ name: basename(file, ".puzzle"), text: readFileSync(file, "utf8") }));
}

/** Gives the reports of the first run. */
async function open(page: Page, address: string, name: string) {
  await page.goto(address);
  await page.waitForFunction((name) => document.title.startsWith(`${name} –`), name);
  await page.locator("#tab-Solve[aria-selected=true]").waitFor();
  await page.locator(".runner[data-state=done]").waitFor();
  return page.locator("#result .report").allTextContents();
}

async function passesItsTests(page: Page, name: string, text: string) {
  await tab(page, "Tests");
  await page.locator(".runner[data-state=done]").waitFor();
  const summary = await page.locator(".tests h2").textContent();
  const reports = await page.locator("#result .report").allTextContents();
  assert.equal(summary, `${text.match(/^test /gm)?.length} passed, 0 failed`, `${name}: ${reports.join("\n")}`);
}

pageTest("each library puzzle opens solved and drawn, and passes its tests", async (page) => {
  for (const { name, text } of puzzlesIn("puzzles")) {
    const reports = await open(page, `${site.url}#example=${name}`, name);
    assert.deepEqual(
      reports.filter((report) => !/broken-promise|outside-limits/.test(report)),
      [],
      name,
    );
    assert.ok(await page.locator(".picture section").count(), name);
    await passesItsTests(page, name, text);
  }
});

pageTest("the tests of the language pass", async (page) => {
  for (const { name, text } of puzzlesIn("tests/language")) {
    await open(page, link(text, "", "edit", { name }), name);
    await passesItsTests(page, name, text);
  }
});

pageTest("deep formulas fit the stack, and one that does not gets a report", async (page) => {
  const chain = Array.from({ length: 200 }, (_, index) => `let v${index + 1} = v${index} + n`).join("\n");
  const deep = {
    [`query ${"(".repeat(99)}n${")".repeat(99)}`]: "1",
    [`query n${" + n".repeat(999)}`]: "1000",
    [`query sum(k${" + n".repeat(299)} for k in 1..2)`]: "601",
    [`query ${"if n == 0 then 1 else ".repeat(95)}2`]: "2",
    [`query int(n == 0${" or n == 2".repeat(500)})`]: "0",
    [`let v0 = 0\n${chain}\nquery v200`]: "200",
    "let f(k) = if k == 0 then 0 else f(k - 1) + n\nquery f(200000)": "200000",
  };
  for (const [text, answer] of Object.entries(deep)) {
    await page.goto(link(`input { n: int }\n${text}`, "1"));
    await answers(page, answer);
  }
  await page.goto(link(`query ${"if true then ".repeat(20_000)}1${" else 0".repeat(20_000)}`));
  await shows(page.locator("#reports"), /error\[too-deep\]/);
});

pageTest("a seed generates the same input as on the command line", async (page) => {
  await page.goto(site.url);
  await answers(page, "2");
  await button(page, "Generate").click();
  await page.getByLabel("Seed").fill("3");
  await page.getByLabel("Sides of at most").fill("5");
  await page.keyboard.press("Enter");
  const expected = /--seed 3 --size 5\n([^`]*)```/.exec(read("docs/playground.md"))?.[1];
  await holds(page, "Input", expected?.trim() ?? "the example in the docs");
});

test("a first visit downloads less than 2.5 MB, gzipped", () => {
  const atOnce = filesIn(DIST).filter((file) => !/(manual|offline)-[^/]*$/.test(file));
  const bytes = atOnce.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
  assert.ok(bytes < 2.5e6, `${bytes} bytes`);
});
