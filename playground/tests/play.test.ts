import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import {
  button,
  isInView,
  LANDSCAPE,
  LAPTOP,
  link,
  MAZE,
  PACK,
  pageTest,
  PHONE,
  read,
  retype,
  shows,
  SOKOBAN,
  tab,
  touch,
} from "./harness";

const LEVELS = "; first\n######\n#@$. #\n######\n\n; second\n#####\n#.$@#\n#####\n";

async function start(page: Page, puzzle: string, input: string) {
  await page.goto(link(puzzle, input, "play"));
  await shows(page.locator(".score span").first(), "0 moves");
}

pageTest(
  "a link opens into play, with hints and the next level, and one key too many does not lose a win",
  async (page) => {
    await start(page, SOKOBAN, LEVELS);
    await page.keyboard.press("h");
    await shows(page.locator(".message"), /^Hint: press →\. /);
    for (const key of ["ArrowRight", "d"]) await page.keyboard.press(key);
    await shows(page.locator(".outcome"), /The goal is reached/);
    await shows(page.locator(".played"), "Moves: R");
    await page.locator(".outcome").getByRole("button", { name: "Next level" }).click();
    await shows(page.locator(".cases span"), "of 2 (second)");
    await page.keyboard.press("ArrowLeft");
    await shows(page.locator(".played"), "Moves: L");
    await page.keyboard.press("r");
    await shows(page.locator(".score span").first(), "0 moves");
  },
);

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
    const [x, y] = [box.x + 100, box.y + 60];
    await touch(page, [{ x, y }], [{ x: x + 5, y: y + 80 }]);
    await shows(page.locator(".played"), "Moves: D");
    await button(page, "Move right").tap();
    await shows(page.locator(".played"), "Moves: DR");
    await button(page, "Undo").tap();
    await shows(page.locator(".played"), "Moves: D");
    assert.ok(!(await page.locator(".field .board").textContent())?.includes("100"));
  },
  PHONE,
);

for (const [name, screen] of Object.entries({ phone: PHONE, landscape: LANDSCAPE, laptop: LAPTOP })) {
  const body = async (page: Page) => {
    const game = read("puzzles/games/push-chains.puzzle");
    for (const puzzle of [SOKOBAN, `${SOKOBAN}\n${/^look \{[^]*?instructions.*/m.exec(game)?.[0]}\n}`]) {
      await start(page, puzzle, `########\n#@$ .  #\n${"#      #\n".repeat(8)}########\n\n${LEVELS}`);
      await button(page, "Hint").click();
      await shows(page.locator(".message"), /^Hint/);
      for (const part of [".message", ".field", ".pad", ".play .actions"]) await isInView(page, part);
      for (let move = 0; move < 2; move++) await button(page, "Move right").click();
      await shows(page.locator(".outcome"), /The goal is reached/);
      for (const part of [".outcome", ".field", ".pad", ".play .actions"]) await isInView(page, part);
    }
  };
  pageTest(`the board, the hint, the buttons and the outcome are in view together: ${name}`, body, screen);
}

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
  await shows(page.locator(".outcome"), /You have won all 2 levels/);
});

pageTest("the audit marks what a level could do without", async (page) => {
  await start(page, SOKOBAN, LEVELS);
  await tab(page, "Audit");
  await shows(page.locator(".audit h2"), "case 1 (first): can be won, at a least cost of 1");
  await shows(page.locator(".audit .note").first(), "The only best route: R");
});

pageTest("a dead end is noticed behind the moves, and stays so until it is undone", async (page) => {
  await start(page, SOKOBAN, "#######\n#.@$  #\n#     #\n#######");
  await page.keyboard.type("dd");
  await shows(page.locator(".outcome"), /can no longer be reached/);
  await page.keyboard.type("s");
  await shows(page.locator(".standing"), /^3 moves.*can no longer be reached/);
  await page.keyboard.type("r");
  await shows(page.locator(".standing"), "0 movescost 0");
});

pageTest(
  "a reload keeps the level and its moves, and a new visit goes on with the first level still to win",
  async (page) => {
    await start(page, SOKOBAN, PACK);
    await shows(page.locator(".cases"), "Level‹›of 3 (One)");
    await page.keyboard.type("d");
    await shows(page.locator(".cases span"), "of 3 (One) ✓ won");
    // The keys go on working after a click beside the board.
    for (let click = 0; click < 2; click++) await button(page, "Next level").first().click();
    await page.keyboard.type("d");
    await shows(page.locator(".played"), "Moves: r");
    await page.reload();
    await shows(page.locator(".played"), "Moves: r");
    const later = await page.context().newPage();
    await later.goto(link(SOKOBAN, PACK, "play"));
    await shows(later.locator(".cases span"), "of 3 (Two)");
  },
);

pageTest("a piece is picked by pointing, and keys are shown by their letters", async (page) => {
  const cars = `legend { '.' = floor; 'A'..'B' = car }
rules { move {east, west} -> { choose nose in car; let id = car[nose]; require car[nose - dir] == id
  choose n in 1..count(ray(nose, dir, car)); shift car at car(id) by n * dir } }
query shortest until car[bottom_right] == 1`;
  await start(page, cars, "AA..\nBB..");
  const board = page.getByRole("img", { name: "The board" });
  for (const [x, y] of [
    [40, 76],
    [148, 76],
  ]) {
    const point = await board.evaluate(
      (svg: SVGSVGElement, at) =>
        new DOMPoint(...at).matrixTransform(svg.getScreenCTM() ?? undefined).toJSON() as DOMPoint,
      [x, y],
    );
    await page.mouse.click(point.x, point.y);
    await shows(page.locator(".field .key"), /picked/);
  }
  await shows(page.locator(".outcome"), /The goal is reached/);
  await start(page, read("puzzles/keys-and-state/moonlight.puzzle"), "1 3\n0a1");
  await page.keyboard.type("id");
  await shows(page.locator(".score"), /keys = \{a\}/);
});
