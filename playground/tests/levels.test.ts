// The level editor.

import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { button, holds, kept, link, MAZE, PACK, pageTest, PHONE, read, shows, SOKOBAN, tab, touch } from "./harness";

async function paint(page: Page, puzzle: string, input: string) {
  await page.goto(link(puzzle, input));
  await tab(page, "Paint");
  await page.getByRole("grid").waitFor();
}

async function enter(page: Page, label: string, text: string) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

pageTest("levels are copied, moved, named, deleted and added, as fast as the buttons can be pressed", async (page) => {
  await paint(page, SOKOBAN, PACK);
  await shows(page.locator(".cases"), "Level‹›of 3 (One)");
  for (const name of ["Copy level", "Move later", "Move later"]) await button(page, name).click();
  await shows(page.locator(".cases span"), "of 4 (One, copy)");
  await enter(page, "Title", "Last");
  await kept(page, `${PACK}\n; Last\n#####\n#@$.#\n#####\n`);
  for (const name of ["Delete level", "New level"]) await button(page, name).click();
  await kept(page, `${PACK}\n######\n#    #\n######\n`);
  await page.reload();
  await shows(page.locator("#from-test optgroup option"), /^Before deleting a level/);
  assert.equal(await page.getByRole("spinbutton", { name: "Level" }).inputValue(), "4");
});

pageTest("a board is resized inside its walls, and with its size fields", async (page) => {
  await paint(page, SOKOBAN, "#####\n#@$.#\n#####");
  await enter(page, "Rows", "4");
  await enter(page, "Columns", "6");
  await holds(page, "Input", "######\n#@$. #\n#    #\n######");
  await paint(page, read("puzzles/keys.puzzle"), "1\n2 2\n..\n.$\n0");
  await enter(page, "Columns", "3");
  await holds(page, "Input", "1\n2 3\n...\n.$.\n0");
  await enter(page, "Title", "x");
  await shows(page.locator(".paint [role=alert]"), /no place for a title/);
});

pageTest("each stroke is followed by whether the level can be won", async (page) => {
  await paint(page, SOKOBAN, "#######\n#@ $ .#\n#######");
  await shows(page.locator(".verdict-line"), "✓ This level can be won. A best route has 3 moves.");
  await page.getByRole("radio", { name: "@ player", exact: true }).check();
  await page.locator("#cell-1-4").click();
  await holds(page, "Input", "#######\n#  $@.#\n#######");
  await shows(page.locator(".verdict-line"), "✕ This level cannot be won.");
});

pageTest("Fill works with a brush that is a space", async (page) => {
  await paint(page, SOKOBAN, "####\n#@*#\n####");
  await page.getByRole("radio").first().check();
  await button(page, "Fill").click();
  await holds(page, "Input", "----\n----\n----");
});

pageTest("Generate adds one level of the size that is asked for", async (page) => {
  await paint(page, SOKOBAN, PACK);
  await shows(page.locator(".cases span"), "of 3 (One)");
  await button(page, "Generate").click();
  await page.getByLabel("Rows and columns").fill("8");
  await page.keyboard.press("Enter");
  await shows(page.locator(".cases span"), "of 4");
  await page.locator("#cell-7-7").waitFor();
  await kept(page, /^; One[^]*; Three\n######\n#@ \$\.#\n######\n\n(.+\n){8}$/);
});

pageTest(
  "two fingers scroll a wide board, and a brush can be tapped just after a stroke",
  async (page) => {
    const input = `${".".repeat(60)}\n`.repeat(6);
    await paint(page, MAZE, input);
    const { x, y } = (await page.locator("#cell-1-15").boundingBox()) ?? { x: 0, y: 0 };
    const fingers = (left: number) => [
      { x: x + 5 - left, y: y + 5 },
      { x: x + 5 - left, y: y + 45 },
    ];
    await touch(page, fingers(0).slice(0, 1), fingers(0), fingers(60), fingers(120));
    assert.ok((await page.locator(".easel").evaluate((it) => it.scrollLeft)) > 100);
    await touch(page, [{ x: 100, y: y + 5 }], [{ x: 150, y: y + 5 }], [{ x: 250, y: y + 5 }]);
    await page.getByRole("radio", { name: ". floor" }).tap();
    assert.ok(await page.getByRole("radio", { name: ". floor" }).isChecked());
    await kept(page, /^\.{60}\n\.+#{9,13}\.+\n(\.{60}\n){4}$/);
  },
  PHONE,
);
