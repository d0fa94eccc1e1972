import assert from "node:assert/strict";

import {
  answers,
  button,
  choose,
  editor,
  holds,
  link,
  MAZE,
  pageTest,
  read,
  retype,
  shows,
  site,
  tab,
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
