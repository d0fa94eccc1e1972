// An input comes and goes with its settings, and one that is replaced stays within reach.

import assert from "node:assert/strict";

import {
  answers,
  button,
  choose,
  editor,
  eventually,
  holds,
  kept,
  link,
  MAZE,
  PACK,
  pageTest,
  read,
  retype,
  shows,
  site,
  SOKOBAN,
  tab,
} from "./harness";

const TIMES = 'let k = 100\ninput { n: int }\nquery k * n\ntest "small" with k = 3 { input "2"; output "6" }';

for (const way of ["an example", "Generate", "opening a file", "typing or pasting"]) {
  pageTest(`a pack that is replaced by ${way} can be had back after a reload`, async (page) => {
    await page.goto(link(SOKOBAN, PACK));
    await answers(page, "1\n1\n2");
    if (way === "an example") await page.getByLabel("Examples").selectOption({ index: 1 });
    if (way === "opening a file") await choose(page, button(page, /^File/), "other.in", Buffer.from("#@$ .#"));
    if (way === "typing or pasting") await retype(page, "Input", "#@$ .#");
    if (way === "Generate") {
      await button(page, "Generate").click();
      await page.getByLabel("Replace the whole input").check();
      await page.keyboard.press("Enter");
    }
    await kept(page, /^(?![^]*; Three\n######\n#@ )[^]+/);
    await page.reload();
    const earlier = page.locator("#from-test optgroup option");
    await shows(earlier, new RegExp(`^Before ${way}, `));
    await page.getByLabel("Examples").selectOption(await earlier.textContent());
    await kept(page, PACK);
  });
}

pageTest("a long input that is replaced is kept too", async (page) => {
  await page.goto(link(MAZE, `${".".repeat(400)}\n`.repeat(400)));
  await answers(page, "798");
  await page.getByLabel("Examples").selectOption("one bend");
  await answers(page, "3");
  await page.reload();
  await answers(page, "3");
  await page.getByLabel("Examples").selectOption(await page.locator("#from-test optgroup option").textContent());
  await answers(page, "798");
});

pageTest("the settings of a test are shown, and leave with its input", async (page) => {
  await page.goto(site.url);
  await button(page, "Open").click();
  await choose(page, button(page, "Open a file"), "times.puzzle", Buffer.from(TIMES));
  await answers(page, "6");
  await shows(page.locator("#in-force"), "With the example's settings: k = 3");
  await page.reload();
  await answers(page, "6");
  await retype(page, "Input", "7");
  await answers(page, "700");
  await shows(page.locator("#in-force"), "");
  await page.keyboard.press("Control+z");
  await answers(page, "6");
  await button(page, "Generate").click();
  await page.keyboard.press("Enter");
  await answers(page, /00$|^0$/);
});

pageTest("a board that is pasted into an example gets the file's own settings", async (page) => {
  await page.goto(`${site.url}#example=animated-lights`);
  await shows(page.locator("#in-force"), /steps = /);
  await retype(page, "Input", "......\n.##...\n.##...\n......\n......\n......");
  await shows(page.locator("#in-force"), "");
  await eventually(() => page.getByRole("textbox", { name: "Settings", includeHidden: true }).inputValue(), "");
});

pageTest("Undo brings back the user's own settings with the input", async (page) => {
  await page.goto(link(TIMES, "4", "edit", { settings: "k = 5" }));
  await answers(page, "20");
  await page.getByLabel("Examples").selectOption("small");
  await answers(page, "6");
  await button(page, "Undo in the input").click();
  await answers(page, "20");
  await retype(page, "Input", "8");
  await answers(page, "40");
});

pageTest("a mistake in one level is reported in each panel and before sharing", async (page) => {
  await page.goto(link(SOKOBAN, PACK.replace("#.$@#", "#.x@#")));
  for (const name of ["Solve", "Play", "Paint", "Audit", "Explain"]) {
    await tab(page, name);
    await shows(page.locator("#reports"), /unknown-symbol.*in case 2/);
  }
  await button(page, "Share").click();
  await shows(page.locator("#links"), /unknown-symbol.*in case 2.*will not get past/);
});

pageTest("a broken promise is reported in Play and Paint too", async (page) => {
  await page.goto(link(SOKOBAN, "#######\n#@$$. #\n#######"));
  for (const name of ["Play", "Paint"]) {
    await tab(page, name);
    await shows(page.locator("#reports"), /broken-promise/);
  }
});

pageTest("generating is stopped without touching the input or its answers", async (page) => {
  await page.goto(link(SOKOBAN, PACK));
  await answers(page, "1\n1\n2");
  await button(page, "Generate").click();
  await page.getByLabel("As large as").check();
  assert.ok(await page.locator("#size").isDisabled());
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").getByRole("button", { name: "Stop" }).click();
  await page.keyboard.press("Escape");
  await retype(page, "Input", "######\n#@$ .#\n######");
  await answers(page, "2");
  await page.waitForTimeout(1000);
  await holds(page, "Input", "######\n#@$ .#\n######");
});

pageTest("the browser is asked to keep the drafts for good", async (page) => {
  await page.addInitScript("StorageManager.prototype.persist = async () => (window.isAsked = true)");
  await page.goto(link("query 1"));
  await editor(page, "Puzzle file").press("End");
  await page.keyboard.type("0");
  await page.waitForFunction("window.isAsked");
});

pageTest("drafts are told apart and named, and a deleted one is missed", async (page) => {
  await page.goto(link(MAZE));
  await retype(page, "Input", "..#\n#..");
  await page.goto(link(MAZE, "", "edit", { case: 2 }));
  await retype(page, "Input", ".....");
  await answers(page, "4");
  await button(page, "Open").click();
  const drafts = page.locator("#entries ul").first().locator("li");
  await shows(drafts, /1 line of input: \.{5}.*\n.*2 lines of input: \.\.# ⏎ #\.\./);
  page.once("dialog", (dialog) => void dialog.accept("bend"));
  await drafts
    .last()
    .getByRole("button", { name: /^Rename/ })
    .click();
  await shows(drafts.locator("strong"), "mine\nbend");
  page.once("dialog", (dialog) => void dialog.accept());
  await button(page, "Delete the draft bend").click();
  await page.goBack();
  await shows(page.locator("#notice p"), /has been deleted/);
});

pageTest("a LeetCode line is told what the file reads, and the library has a file that takes it", async (page) => {
  const line = "grid = [[0,0,0],[1,1,0],[0,0,0],[0,1,1],[0,0,0]], k = 1";
  await page.goto(link(read("puzzles/keys-and-state/wall-breaker.puzzle"), line));
  await shows(page.locator("#reports"), /this file reads h, w, k and the grid/);
  await page.goto(link(read("puzzles/keys-and-state/obstacle-elimination.puzzle"), line));
  await answers(page, "6");
});
