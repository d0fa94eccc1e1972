import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { button, link, MAZE, pageTest, PHONE, read, retype, shows, tab } from "./harness";

const SOKOBAN = read("puzzles/sliding-and-pushing/sokoban.puzzle");
const LEVELS = "; first\n######\n#@$. #\n######\n\n; second\n#####\n#.$@#\n#####\n";

async function start(page: Page, puzzle: string, input: string) {
  await page.goto(link(puzzle, input, "play"));
  await shows(page.locator(".score span").first(), "0 moves");
}

pageTest("a link opens into play, with undo, hints, the dead-end warning and the next level", async (page) => {
  await start(page, SOKOBAN, LEVELS);
  await page.keyboard.press("h");
  await shows(page.locator(".message"), /^Hint: press →/);
  for (const key of ["ArrowRight", "d"]) await page.keyboard.press(key);
  await shows(page.locator(".outcome"), /can no longer be reached/);
  await page.keyboard.press("u");
  await shows(page.locator(".outcome"), /The goal is reached/);
  await button(page, "Next level").click();
  await shows(page.locator(".cases span"), "of 2 (second)");
  await page.keyboard.press("ArrowLeft");
  await shows(page.locator(".played"), "Moves: L");
  await page.keyboard.press("r");
  await shows(page.locator(".score span").first(), "0 moves");
});

pageTest("the rule that blocks a move is quoted, and marked in the editor until the next", async (page) => {
  await start(page, MAZE, "..#\n#..");
  await page.keyboard.press("ArrowDown");
  await shows(page.locator(".message"), /is blocked:.*line 10: wall -> block/);
  await shows(page.locator(".blocking-line"), "wall -> block");
  await page.keyboard.press("ArrowRight");
  await shows(page.locator(".blocking-line"), "");
});

pageTest("a game outlasts a look at another panel, and starts again with new rules", async (page) => {
  await start(page, MAZE, ".....");
  for (let move = 0; move < 3; move++) await page.keyboard.press("ArrowRight");
  await shows(page.locator(".played"), "Moves: RRR");
  await tab(page, "Solve");
  await tab(page, "Play");
  await page.keyboard.press("ArrowLeft");
  await shows(page.locator(".played"), "Moves: RRRL");
  await retype(page, "Puzzle file", MAZE.replace("wall -> block", "step -> cost = 5"));
  await shows(page.locator(".played"), "");
  await button(page, "Move right").click();
  await shows(page.locator(".score"), "1 movecost 5");
});

pageTest("moves that no arrow makes are listed, and walkers take turns", async (page) => {
  await start(page, MAZE.replace("orthogonal", "knight"), "...\n...");
  await page.keyboard.press("1");
  await shows(page.locator(".outcome"), /The goal is reached/);
  await start(page, read("puzzles/jailbreak.puzzle"), "1\n2 2\n$$\n..");
  await button(page, "Other walker").click();
  await shows(page.locator(".score"), /walker 2 of 2/);
});

pageTest(
  "a phone plays by swipes and by buttons, on a window of a large board",
  async (page) => {
    await start(page, MAZE, `${".".repeat(200)}\n`.repeat(200));
    const box = await page.locator(".field").boundingBox();
    assert.ok(box);
    const touch = await page.context().newCDPSession(page);
    const [x, y] = [box.x + 100, box.y + 60];
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: x + 5, y: y + 80 }] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await shows(page.locator(".played"), "Moves: D");
    await button(page, "Move right").tap();
    await shows(page.locator(".played"), "Moves: DR");
    await button(page, "Undo").tap();
    await shows(page.locator(".played"), "Moves: D");
    assert.ok(!(await page.locator(".field .board").textContent())?.includes("100"));
  },
  PHONE,
);

pageTest(
  "a phone shows the board, the arrows and the outcome together",
  async (page) => {
    await start(page, SOKOBAN, `########\n#@$.   #\n${"#      #\n".repeat(5)}########\n\n${LEVELS}`);
    await button(page, "Move right").tap();
    await shows(page.locator(".outcome"), /The goal is reached/);
    const panel = await page.locator("#result").boundingBox();
    for (const part of [".outcome", ".field", ".pad"]) {
      const box = await page.locator(part).boundingBox();
      assert.ok(panel && box && box.y >= panel.y && box.y + box.height <= panel.y + panel.height, part);
    }
  },
  PHONE,
);

pageTest("a player sees the title and no source until asking, and a pack has an ending", async (page) => {
  await start(page, read("puzzles/games/chasers.puzzle"), "@.E#Z\n\n@E#Z\n");
  await shows(page.locator(".heading h2"), "Chasers");
  await shows(page.locator(".cases span"), "of 2");
  for (const key of ["Space", "d"]) await page.keyboard.press(key);
  await shows(page.locator(".score span").first(), "2 moves");
  await shows(page.locator(".message"), "");
  for (const key of ["i", "d"]) await page.keyboard.press(key);
  await shows(page.locator(".message"), /^Rule: step/);
  await shows(page.locator(".outcome"), /Next level/);
  await page.keyboard.press("Space");
  await shows(page.locator(".score span").first(), "0 moves");
  await page.keyboard.press("d");
  await shows(page.locator(".outcome"), /That was the last level/);
});

pageTest("the audit marks what a level could do without", async (page) => {
  await start(page, SOKOBAN, LEVELS);
  await tab(page, "Audit");
  await shows(page.locator(".audit h2"), "case 1 (first): can be won, at a least cost of 1");
  await shows(page.locator(".audit .note").first(), "The only best route: R");
});
