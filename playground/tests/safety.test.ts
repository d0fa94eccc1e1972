// Never stuck, and nothing lost.

import assert from "node:assert/strict";

import type { Route } from "playwright-core";

import { answers, button, choose, editor, holds, link, MAZE, pageTest, retype, shows, site, SLOW } from "./harness";

const ENDLESS = "1000000000000000";

pageTest("long work shows progress, leaves the editor alive, and stops with its answers kept", async (page) => {
  await page.goto(link(SLOW, `35\n${ENDLESS}`));
  await shows(page.locator(".progress"), /^Solving… .*s, \d+ MiB$/);
  await page.locator(".token-builtin", { hasText: "count" }).hover();
  await shows(page.locator(".cm-tooltip-hover"), /^count\(/);
  await page.context().setOffline(true);
  await button(page, "Stop").click();
  await shows(page.locator(".progress"), "Stopped");
  await answers(page, "5");
  await retype(page, "Input", "70");
  await answers(page, "10");
});

pageTest("a change ends the work on what was there before", async (page) => {
  await page.goto(link(SLOW, ENDLESS));
  await button(page, "Stop").waitFor();
  await retype(page, "Input", "70");
  await answers(page, "10");
});

pageTest("the memory limit ends a run with a report, each time", async (page) => {
  await page.goto(link("input { cases { n: int } }\nquery count({7 * i for i in 1..n})", "3"));
  await page.getByLabel("Memory limit").selectOption("64 MiB");
  for (const first of ["4", "5"]) {
    await retype(page, "Input", `${first} ${ENDLESS}`);
    await answers(page, first);
    await shows(page.locator("#reports"), /memory limit of 64 MiB is reached/);
  }
});

pageTest("an engine that cannot be loaded says so, and Run tries again with the example's input", async (page) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ body: "not a module" }));
  await page.goto(site.url);
  await shows(page.locator("#reports"), /could not be loaded/);
  await page.unroute("**/*.wasm");
  await button(page, "Run").click();
  await answers(page, "2");
});

pageTest("an example that is changed before the engine has come still gets its input", async (page) => {
  const held = new Promise<Route>((resolve) => void page.route("**/*.wasm", resolve));
  await page.goto(site.url, { waitUntil: "commit" });
  await shows(page.locator(".progress"), /^Loading/);
  await editor(page, "Puzzle file").pressSequentially("// mine\n");
  await (await held).continue();
  await answers(page, "2");
  await page.unroute("**/*.wasm");
  await page.reload();
  await answers(page, "2");
  await holds(page, "Puzzle file", /mine/);
});

pageTest("Stop leaves no old answer in sight", async (page) => {
  await page.goto(link(SLOW, "35"));
  await answers(page, "5");
  await retype(page, "Input", ENDLESS);
  await button(page, "Stop").click();
  await page.getByRole("log").waitFor({ state: "hidden" });
});

pageTest("Back returns to the draft that was open", async (page) => {
  await page.goto(link("query 0"));
  await retype(page, "Puzzle file", "query 1");
  await button(page, "Open").click();
  await page.keyboard.type("corn-maze\n");
  await holds(page, "Puzzle file", /^\/\/ Corn Maze/);
  await page.goto(link("query 7"));
  await answers(page, "7");
  await page.goBack();
  await holds(page, "Puzzle file", /^\/\/ Corn Maze/);
  await page.goBack();
  await answers(page, "1");
});

pageTest("a draft survives a reload, an example and a link", async (page) => {
  await page.goto(site.url);
  await answers(page, "2");
  await retype(page, "Puzzle file", "query 40 + 2");
  await shows(page.locator("#kept"), "Draft kept");
  await page.reload();
  await answers(page, "42");
  await page.goto(`${site.url}#example=maze`);
  await holds(page, "Puzzle file", /^\/\/ Maze/);
  await page.goto(link("query 7"));
  await answers(page, "7");
  await retype(page, "Puzzle file", "query 8");
  await page.waitForURL(site.url);
  await page.reload();
  await answers(page, "8");
  await button(page, "Open").click();
  const drafts = page.locator("#entries ul").first().locator("strong");
  await shows(drafts, "mine\nkeys");
  page.once("dialog", (dialog) => void dialog.accept());
  await button(page, "Delete the draft mine").click();
  await shows(drafts, "keys");
  await shows(page.locator("#kept"), "Draft deleted");
  await drafts.click();
  await answers(page, "42");
});

pageTest("a draft of version 1 opens", async (page) => {
  await page.goto(site.url);
  const stored =
    '{"version":1,"changed":1,"hasLongInput":false,"work":{"name":"old","puzzle":"let k = 1\\ninput { n: int }\\nquery k * n","input":"4","settings":"k = 3"}}';
  await page.evaluate((stored) => localStorage.setItem("gridwright:draft:1-2", stored), stored);
  await page.evaluate(() => localStorage.setItem("gridwright:draft:3-4", "{ damaged"));
  const later = await page.context().newPage();
  await later.goto(site.url);
  await answers(later, "12");
});

pageTest("a draft of version 1 with a long input opens", async (page) => {
  await page.goto(site.url);
  const work = { name: "old", puzzle: MAZE, input: "", settings: "" };
  await page.evaluate(async (work) => {
    const key = "gridwright:draft:5-6";
    localStorage.setItem(key, JSON.stringify({ version: 1, changed: 1, hasLongInput: true, work }));
    const opening = indexedDB.open("keyval-store");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keyval");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const writing = opening.result.transaction("keyval", "readwrite");
    writing.objectStore("keyval").put(`${".".repeat(400)}\n`.repeat(400), key);
    await new Promise((resolve) => (writing.oncomplete = resolve));
  }, work);
  const later = await page.context().newPage();
  await later.goto(site.url);
  await answers(later, "798");
});

pageTest("two tabs that change one draft keep both versions", async (page) => {
  await page.goto(link("query 0"));
  await retype(page, "Puzzle file", "query 1");
  const other = await page.context().newPage();
  await other.goto(site.url);
  await answers(other, "1");
  await retype(other, "Puzzle file", "query 2");
  await answers(other, "2");
  await retype(page, "Puzzle file", "query 3");
  await answers(page, "3");
  await Promise.all([page.reload(), other.reload()]);
  await Promise.all([answers(page, "3"), answers(other, "2")]);
});

pageTest("an input of megabytes is solved and kept, and too large to draw", async (page) => {
  await page.goto(link(MAZE));
  await choose(page, button(page, /^File/), "large.in", Buffer.from(`${".".repeat(2500)}\n`.repeat(2500)));
  await shows(page.locator("#kept"), "Draft kept");
  await page.reload();
  await answers(page, "4998");
  await shows(page.locator(".solve .report"), /picture-too-large/);
});

pageTest("where storage fails, the page says so and asks before the changes are left", async (page) => {
  await page.goto(link("query 1"));
  await page.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }; 0");
  await retype(page, "Puzzle file", "query 2");
  await shows(page.locator("#notice p"), /not kept/);
  const asked = page.waitForEvent("dialog").then(async (dialog) => (await dialog.dismiss(), dialog.message()));
  await page.evaluate(() => setTimeout(() => (location.hash = "#example=maze")));
  assert.match(await asked, /not kept/);
  await answers(page, "2");
});
