import assert from "node:assert/strict";

import { answers, button, editor, holds, link, MAZE, pageTest, retype, shows, site, tab } from "./harness";

pageTest("the first screen has Keys highlighted, solved and drawn", async (page) => {
  await page.goto(site.url);
  await answers(page, "2");
  await shows(page.locator(".picture h2"), "stolen = 2");
  await shows(page.locator(".token-declaration"), /^input\nboard\nlegend/);
  await shows(page.locator(".token-comment"), /^\/\/ Keys/);
  assert.ok(await page.getByRole("img", { name: "The board" }).isVisible());
});

pageTest("a mistake is underlined and reported, and its fix applies by pointer and by key", async (page) => {
  const mistaken = '// 😀\nlet width = 3\nquery ("😀", widht)';
  await page.goto(link(mistaken));
  await shows(page.locator("#puzzle .cm-lintRange-error"), "widht");
  await shows(page.locator("#reports"), /error\[unknown-name\].*mine\.puzzle:3:13.*did you mean width/);
  await button(page, "mine.puzzle:3:13").click();
  assert.equal(await page.evaluate(() => getSelection()?.toString()), "widht");
  await page.keyboard.press("Control+.");
  await answers(page, "😀 3");

  await retype(page, "Puzzle file", "let width = 4\nquery widht");
  await shows(page.locator("#puzzle .cm-lintRange-error"), "widht");
  await page.locator("#puzzle .cm-lint-marker-error").hover();
  await button(page, /Change to width/).click();
  await answers(page, "4");
});

pageTest("hover gives a name's type and comment, and F12 goes to it", async (page) => {
  await page.goto(link("// How wide it is.\nlet width = 3\nquery count([width])"));
  await answers(page, "1");
  await page.locator(".token-builtin", { hasText: "count" }).hover();
  await shows(page.locator(".cm-tooltip-hover"), /^count\(/);
  await page.mouse.move(0, 0);
  await editor(page, "Puzzle file").focus();
  for (const key of ["Control+End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Control+i"]) await page.keyboard.press(key);
  await shows(page.locator(".cm-tooltip-hover"), /width: int.*How wide it is/);
  await page.keyboard.press("F12");
  await shows(page.locator(".cm-activeLine"), "let width = 3");
});

pageTest("completion offers what fits at the cursor", async (page) => {
  await page.goto(link("legend { '#' = wall }\nrules { move orthogonal; wall ->"));
  await editor(page, "Puzzle file").focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(" re");
  await shows(page.locator(".cm-completionLabel"), "remove\nrequire");
  await page.locator(".cm-completionLabel", { hasText: "remove" }).click();
  await page.keyboard.type(" ");
  await page.keyboard.press("Control+Space");
  await shows(page.locator(".cm-completionLabel"), "wall");
});

pageTest("formatting can be undone, and says when it cannot be done", async (page) => {
  await page.goto(link("query 1+2"));
  await button(page, "Format").click();
  await holds(page, "Puzzle file", "query 1 + 2");
  await editor(page, "Puzzle file").press("Control+z");
  await holds(page, "Puzzle file", "query 1+2");
  await retype(page, "Puzzle file", "query (");
  await button(page, "Format").click();
  await shows(page.locator("#notice p"), /syntax error/);
});

pageTest("the library is listed by mechanism, and can be searched", async (page) => {
  await page.goto(site.url);
  await button(page, "Open").click();
  await shows(page.locator("#entries h3"), /^Start here\nWalking\nKeys and other state/);
  await page.keyboard.type("portals must");
  await shows(page.locator("#entries strong"), "corn-maze");
  await button(page, /^corn-maze/).click();
  await shows(page.locator(".token-comment"), /^\/\/ Corn Maze/);
});

pageTest("a failing test says what it expected", async (page) => {
  await page.goto(link(MAZE.replace('output "3"', 'output "4"')));
  await tab(page, "Tests");
  await shows(page.locator(".tests"), /^0 passed, 1 failed✕ failedone bend.*expected 4, found 3/);
});
