import assert from "node:assert/strict";

import { answers, button, editor, holds, link, MAZE, pageTest, read, retype, shows, site, tab } from "./harness";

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

for (const delay of [0, 120]) {
  pageTest(`Enter after a whole word makes a new line, at ${delay} ms a key`, async (page) => {
    const head = "legend { '.' = floor; 'x' = exit }\nrules {\n  move orthogonal\n  ";
    await page.goto(link(head));
    await page.locator("#reports .report").first().waitFor();
    await editor(page, "Puzzle file").press("Control+End");
    await page.keyboard.type("floor -> block\nexit -> cost = 2", { delay });
    await holds(page, "Puzzle file", `${head}floor -> block\n  exit -> cost = 2`);
  });
}

pageTest("Tab and Enter complete a part of a word, and Escape closes a hover", async (page) => {
  await page.goto(link("let width = 3\nquery "));
  await editor(page, "Puzzle file").press("Control+End");
  for (const key of ["Tab", "Enter"]) {
    await page.keyboard.type(key === "Tab" ? "wid" : " + wid");
    await shows(page.locator(".cm-completionLabel").first(), "width");
    await page.keyboard.press(key);
  }
  await answers(page, "6");
  for (const key of ["ArrowLeft", "Control+i"]) await page.keyboard.press(key);
  await shows(page.locator(".cm-tooltip-hover"), /width: int/);
  await page.keyboard.press("Escape");
  await shows(page.locator(".cm-tooltip-hover"), "");
});

pageTest("a fix is made once, at the cursor, and is offered on the report", async (page) => {
  await page.goto(link("let hero = 1\nlet width = 2\nquery (heero, widht)"));
  await shows(page.locator("#puzzle .cm-lintRange-error"), "heero\nwidht");
  await editor(page, "Puzzle file").press("Control+End");
  await page.keyboard.press("Control+.");
  await holds(page, "Puzzle file", /\(heero, width\)$/);
  await shows(page.locator("#reports .report p:first-child"), /^[^\n]*heero[^\n]*$/);
  await button(page, "Apply the fix").click();
  await answers(page, "1 2");
  await retype(page, "Puzzle file", "let hero = 1\nquery (heero , 2)");
  for (let press = 0; press < 2; press++) await page.keyboard.press("Control+.");
  await answers(page, "1 2");
  await holds(page, "Puzzle file", /\(hero , 2\)$/);
});

pageTest("small words and signs say what they mean", async (page) => {
  const text = `input { h: int; grid h by h }
legend { '.' = floor }
rules { move orthogonal -> require next in floor and true }
query shortest from top_left to bottom_right
test "t" { input "1 ."; output "0" }`;
  await page.goto(link(text, "1 ."));
  await answers(page, "0");
  const meanings = {
    int: /name: int/,
    by: /grid h by w/,
    "->": /trigger/,
    in: /member/,
    and: /both/,
    from: /start/,
    to: /end/,
    output: /print/,
  };
  for (const [word, meaning] of Object.entries(meanings)) {
    await page.mouse.move(0, 0);
    // The arrow has no colour, and so no element, of its own. It stands just before `require`.
    const next = page.locator("#puzzle").getByText(word === "->" ? "require" : word, { exact: true });
    const { x, y } = (await next.boundingBox()) ?? { x: 0, y: 0 };
    await page.mouse.move(word === "->" ? x - 15 : x + 4, y + 6);
    await shows(page.locator(".cm-tooltip-hover"), meaning);
  }
});

pageTest("a move among actions is pointed to jump, and a test's input to its place in the file", async (page) => {
  await page.goto(link("legend { 'T' = teleport }\nrules { move orthogonal; teleport -> move to teleport }\nquery 1"));
  await shows(page.locator("#reports"), /jump to/);
  await page.goto(link(`${read("docs/examples/maze.puzzle")}\ntest "bad" {\n  input """\n    ..\n    .x\n    """\n}`));
  await tab(page, "Tests");
  await page
    .locator(".report", { hasText: "unknown-symbol" })
    .getByRole("button", { name: /^mine.puzzle/ })
    .first()
    .click();
  assert.equal(await page.evaluate(() => getSelection()?.toString()), "x");
});

pageTest("messages do not outlast their cause", async (page) => {
  await page.goto(link("query ("));
  await button(page, "Format").click();
  await shows(page.locator("#notice p"), /cannot be formatted/);
  await retype(page, "Puzzle file", "query 1");
  await shows(page.locator("#notice"), "");
  await page.goto(`${site.url}#example=starter`);
  await answers(page, /\d/);
  await retype(page, "Input", " ");
  await tab(page, "Explain");
  await shows(page.locator(".explanation"), /plan:/);
});
