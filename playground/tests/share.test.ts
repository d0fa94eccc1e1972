import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import type { Page } from "playwright-core";

import { answers, button, holds, link, MAZE, PACK, pageTest, retype, shows, site, SOKOBAN, tab } from "./harness";

/** A link of version 1, as it was written. It must open in every later release. */
const VERSION_1 =
  "#edit=1.H4sIAAAAAAACAx2MOwqAMBBEr7JsKTZqJ3iTNCKLBJMhmk2hIXd3tZvfm8pYo_DM6qNk7jmV5wlfEETpoIUGB49UlCphJg-l5nAWuW6rO4KDUf_CoNF0FlWPPZv9-Mmibc12ObQXJc-gDG4AAAA";

async function download(page: Page, name: RegExp) {
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return saved;
}

async function playsOffline(page: Page, check: (offline: Page) => Promise<void>) {
  await button(page, "Share").click();
  const folder = mkdtempSync(join(tmpdir(), "gridwright-"));
  try {
    await (await download(page, /plays offline/)).saveAs(join(folder, "game.html"));
    await page.context().setOffline(true);
    await page.goto(pathToFileURL(join(folder, "game.html")).href);
    await shows(page.locator(".score span").first(), "0 moves");
    await check(page);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

pageTest("links bring the puzzle and its input to another browser", async (page) => {
  await page.goto(link(`// 미로 😀\n${MAZE}`));
  await retype(page, "Input", "....");
  await button(page, "Share").click();
  const field = (name: string) => page.getByRole("textbox", { name }).inputValue();
  const [edit, play] = [await field("Link to the editor"), await field("Link to play")];
  const other = await site.browser.newPage();
  await other.goto(edit);
  await answers(other, "3");
  await holds(other, "Puzzle file", /^\/\/ 미로 😀/);
  await other.goto(play);
  await shows(other.locator(".score"), "0 movescost 0");
  await other.close();
});

pageTest("a link of version 1 opens, even as mail passes it on", async (page) => {
  await page.goto(site.url + VERSION_1);
  await answers(page, "6");
  await page.goto(`${site.url}#example=keys`);
  await answers(page, "2");
  await page.goto(`${site.url}${VERSION_1.slice(0, 40)}%0A${VERSION_1.slice(40)}).`);
  await answers(page, "6");
});

pageTest("a damaged link gets a message, and the page still works", async (page) => {
  const whole = link(MAZE, "..");
  const flipped = whole.slice(0, -30) + (whole.at(-30) === "A" ? "B" : "A") + whole.slice(-29);
  const damaged: [string, RegExp][] = [
    [whole.slice(0, -6), /damaged/],
    [flipped, /damaged/],
    [`${site.url}#edit=1.%%%`, /damaged/],
    [link(MAZE, "", "edit", { puzzle: 7 }), /damaged/],
    [whole.replace("=1.", "=2."), /newer/],
    [link(MAZE, " ".repeat(65 << 20)), /over 64 MiB/],
    [`${site.url}#example=nothing`, /no puzzle/],
  ];
  for (const [address, message] of damaged) {
    await page.goto(address);
    await shows(page.locator("#notice p"), message);
    await button(page, "Dismiss").click();
    await answers(page, "2");
  }
});

pageTest("the puzzle file is saved, and so is a page that plays offline", async (page) => {
  await page.goto(link(MAZE, "..#\n#.."));
  await button(page, "Share").click();
  const file = await download(page, /\.puzzle file/);
  assert.deepEqual([file.suggestedFilename(), readFileSync(await file.path(), "utf8")], ["mine.puzzle", MAZE]);
  await page.keyboard.press("Escape");
  await playsOffline(page, async (offline) => {
    for (const key of "dsd") await offline.keyboard.press(key);
    await shows(offline.locator(".outcome"), /The goal is reached/);
  });
});

pageTest("text from a file, an input or a link stays text", async (page) => {
  const markup = "</script></text></svg><!--<b id=injected>bold</b>";
  const puzzle = `// ${markup}
legend { '<' = floor; '&' = wall }
input { comments ";"; cases { grid } }
rules { move orthogonal -> label = "${markup}"; wall -> require "${markup}" == "" }
query way = shortest from top_left to bottom_right
query "${markup}"
test "${markup}" { input "<"; output "${markup}" }`;
  const isClean = async (where: Page) => assert.equal(await where.locator("#injected").count(), 0);
  await page.goto(link(puzzle, `; ${markup}\n<<\n&<\n\n<`, "edit", { name: markup }));
  await answers(page, /^2\n<\/script>/);
  await shows(page.locator(".picture .note").first(), /<b id=injected>/);
  await shows(page.locator(".cases span"), /<b id=injected>/);
  await isClean(page);
  for (const name of ["Tests", "Explain", "Paint", "Play"]) {
    await tab(page, name);
    await page.locator(".runner[data-state=done]").waitFor();
    await isClean(page);
  }
  await page.getByLabel("Name of the puzzle").press("x");
  await button(page, "Open").click();
  await shows(page.locator("#entries li").first(), /<b id=injected>/);
  await page.keyboard.press("Escape");
  await isClean(page);
  await playsOffline(page, async (offline) => {
    await offline.keyboard.press("ArrowDown");
    await shows(offline.locator(".message"), /<b id=injected>/);
    await isClean(offline);
  });
});

pageTest("a pack's link and its saved page start on the first level, and keep the player's progress", async (page) => {
  await page.goto(link(SOKOBAN, PACK, "edit", { case: 3 }));
  await shows(page.locator(".cases span"), "of 3 (Three)");
  await button(page, "Share").click();
  const other = await site.browser.newPage();
  await other.goto(await page.getByRole("textbox", { name: "Link to play" }).inputValue());
  await shows(other.locator(".cases span"), "of 3 (One)");
  await other.close();
  await page.keyboard.press("Escape");
  // The page can be saved without a network.
  await page.context().setOffline(true);
  await playsOffline(page, async (offline) => {
    await shows(offline.locator(".cases span"), "of 3 (One)");
    await offline.mouse.click(2, 300);
    await offline.keyboard.type("d ");
    await shows(offline.locator(".cases span"), "of 3 (Two)");
    await offline.reload();
    await shows(offline.locator(".cases span"), "of 3 (Two)");
    await offline.keyboard.press("p");
    await shows(offline.locator(".cases span"), "of 3 (One) ✓ won");
  });
});

pageTest("a link of version 1 to play keeps its settings and its case", async (page) => {
  const puzzle = `let price = 1\ninput { cases { grid } }\n${MAZE.replace("wall -> block", "step -> cost = price")}`;
  await page.goto(link(puzzle, "..\n\n....", "play", { settings: "price = 7", case: 2 }));
  await shows(page.locator(".score"), "0 movescost 0");
  await page.keyboard.type("dd");
  await shows(page.locator(".score"), "2 movescost 14");
});
