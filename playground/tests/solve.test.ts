import assert from "node:assert/strict";

import {
  answers,
  button,
  choose,
  editor,
  eventually,
  holds,
  link,
  MAZE,
  pageTest,
  read,
  retype,
  shows,
  site,
  SLOW,
  tab,
  watchRequests,
} from "./harness";

pageTest("a route steps by button and by key, and explain names the plan", async (page) => {
  await page.goto(link(MAZE, "..#\n#.."));
  await answers(page, "3");
  await button(page, "Next move").click();
  await page.keyboard.press("ArrowRight");
  await shows(page.locator('[data-shows="cost"]'), "2");
  await tab(page, "Explain");
  await shows(page.locator(".explanation"), /plan: +open cells/);
});

pageTest("a simulation plays by itself", async (page) => {
  await page.goto(`${site.url}#example=falling-sand`);
  await shows(page.locator('[data-shows="cost"]').first(), /^([3-9]|\d\d+)$/);
  await button(page, "First move").first().click();
  await shows(page.locator('[data-shows="cost"]').first(), "0");
});

pageTest("an input is typed, pasted, opened or taken from a test", async (page) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(link(MAZE));
  await editor(page, "Input").pressSequentially("..\n..");
  await answers(page, "2");
  await page.evaluate(() => navigator.clipboard.writeText("\uFEFF...\r\n...\r\n...\r\n"));
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+v");
  await answers(page, "4");
  await choose(page, button(page, /^File/), "wide.in", Buffer.from("\uFEFF......\r\n", "utf16le"));
  await answers(page, "5");
  await page.getByLabel("Examples").selectOption("one bend");
  await answers(page, "3");
  await button(page, "Undo in the input").click();
  await answers(page, "5");
});

pageTest("a mistake in the input is underlined there, after the answers before it", async (page) => {
  await page.goto(link("input { cases { n: int } }\nquery n", "7\nseven"));
  await answers(page, "7");
  await shows(page.locator("#input .cm-lintRange-error"), "seven");
});

pageTest("a puzzle file opens with its first test, and settings override a let", async (page) => {
  const text = 'let k = 1\ninput { n: int }\nquery k * n\ntest "t" with k = 3 { input "2"; output "6" }';
  await page.goto(site.url);
  await button(page, "Open").click();
  await choose(page, button(page, "Open a file"), "times.puzzle", Buffer.from(text));
  await answers(page, "6");
  await page.getByRole("textbox", { name: "Settings" }).fill("k = 10");
  await answers(page, "20");
  assert.equal(await page.getByLabel("Name of the puzzle").inputValue(), "times");
});

pageTest("each case has its own picture", async (page) => {
  await page.goto(link(`input { cases { grid } }\n${MAZE}`, "..\n\n....\n"));
  await shows(page.locator(".picture h2"), "steps = 1");
  await button(page, "Next case").click();
  await shows(page.locator(".picture h2"), "steps = 3");
});

pageTest("the board is painted from the legend, by dragging and by key", async (page) => {
  await page.goto(link(MAZE, "....\n....\n...."));
  await tab(page, "Paint");
  await page.getByRole("radio", { name: "# wall" }).check();
  await page.locator("#cell-1-0").hover();
  await page.mouse.down();
  await page.locator("#cell-1-3").hover();
  await page.mouse.up();
  await holds(page, "Input", "....\n####\n....");
  await page.getByRole("radio", { name: ". floor" }).check();
  await page.getByRole("grid").focus();
  for (const key of ["ArrowLeft", "Space", "Shift+ArrowLeft"]) await page.keyboard.press(key);
  await holds(page, "Input", "....\n#..#\n....");
  await button(page, "Undo").click();
  await holds(page, "Input", "....\n##.#\n....");
  await tab(page, "Solve");
  await answers(page, "5");
});

pageTest("a wall is painted between two cells, and a faulty input says why it cannot be", async (page) => {
  await page.goto(link(read("puzzles/castle.puzzle"), "2 1\n11 14"));
  await tab(page, "Paint");
  await page.getByRole("radio", { name: "wall, east side" }).check();
  await page.locator("#cell-0-0").click();
  await holds(page, "Input", "2 1\n15 15");
  await retype(page, "Input", "2 1\n15");
  await shows(page.locator("#reports"), /input-ended/);
  assert.ok(await page.getByRole("grid").isHidden());
});

pageTest("a slow run lists the lines that took the time, and counts their runs on request", async (page) => {
  await page.goto(link("input { n: int }\nquery sum(\n  gcd(k, 1 + k / 3)\n  for k in 1..n) > 0", "9000000"));
  await answers(page, "true");
  await shows(page.locator(".slow-lines"), /3: gcd\(k, 1/);
  await button(page, "Count how often each runs").click();
  await shows(page.locator(".slow-lines"), /9,000,000/);
  await answers(page, "true");
});

pageTest("cases are solved once and drawn once, and the chosen answer is numbered and marked", async (page) => {
  const count = await watchRequests(page);
  await page.goto(link(`input { cases { grid } }\n${MAZE}`, "..\n\n....\n\n.....\n"));
  await shows(page.locator(".picture h2"), "steps = 1");
  await page.locator('.answers [data-case="3"]').click();
  await shows(page.locator(".picture h2"), "steps = 4");
  await shows(page.locator(".answers [aria-current]"), "4");
  await tab(page, "Tests");
  await tab(page, "Solve");
  await page.locator('.answers [data-case="1"]').click();
  await shows(page.locator(".picture h2"), "steps = 1");
  assert.deepEqual([await count("solve"), await count("show"), await count("pack")], [1, 2, 1]);
});

pageTest("the first input is in view whole, and the panes are resized for good", async (page) => {
  await page.goto(site.url);
  await answers(page, "2");
  const box = async (selector: string) =>
    (await page.locator(selector).boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  assert.ok(await page.locator("#input .cm-scroller").evaluate((it) => it.scrollHeight <= it.clientHeight));
  await page.getByText("Settings", { exact: true }).click();
  assert.ok((await box("#input")).height > 150);
  await page.getByRole("separator", { name: "Height of the rules" }).hover();
  await page.mouse.down();
  await page.mouse.move(200, 200);
  await page.mouse.up();
  await page.getByRole("separator", { name: "Width of the editors" }).press("ArrowLeft");
  await page.reload();
  assert.ok((await box("#input")).height > 450 && (await box("#input")).width < 580);
});

pageTest("a click on the picture brings the keys to it", async (page) => {
  await page.goto(link(MAZE, "..#\n#.."));
  await page.getByRole("img", { name: "The board" }).click();
  await page.keyboard.press("End");
  await shows(page.locator('[data-shows="cost"]'), "3");
});

pageTest("a simulation hides its route until the end, and a large one can be paused", async (page) => {
  await page.goto(`${site.url}#example=falling-sand`);
  await button(page, "First move").first().click();
  assert.ok(await page.locator(".simulation .walk").first().isHidden());
  await page.goto("about:blank");
  let seed = 1;
  const row = () => Array.from({ length: 100 }, () => ((seed = (seed * 48271) % 2147483647) % 3 ? "." : "#")).join("");
  await page.goto(
    link(read("puzzles/simulations/animated-lights.puzzle"), Array.from({ length: 100 }, row).join("\n")),
  );
  await answers(page, /^\d+\n\d+$/);
  await button(page, /^(Draw it|Pause)$/)
    .first()
    .click();
  await shows(page.locator(".picture .note").last(), /^The last picture is/);
  await button(page, "Pause").first().click();
  await button(page, "Play").first().waitFor();
});

pageTest("a double click on Stop stops, and all the work ends", async (page) => {
  await page.goto(
    link("input { n: int; grid count(i for i in 1..n if i % 7 == i % 5) by 1 blank }\nquery n", "1000000000000000"),
  );
  await button(page, "Stop").dblclick();
  await page.waitForTimeout(500);
  await shows(page.locator(".progress"), "Stopped");
  // Only the language server is left. The browser takes some seconds to end a worker that is busy.
  await eventually(() => Promise.resolve(String(page.workers().length)), "1");
});

pageTest("the offer to save all answers ends with its run", async (page) => {
  await page.goto(link(SLOW, "1 ".repeat(3000)));
  await button(page, "Save them all").waitFor();
  await retype(page, "Input", "1000000000000000");
  await button(page, "Stop").waitFor();
  assert.equal(await button(page, "Save them all").count(), 0);
});
