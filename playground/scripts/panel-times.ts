// Times each panel on a small and a large input, and a move in Play.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import type { Page } from "playwright-core";

import { ROOT, type Site } from "./browser";

const PANELS = ["Solve", "Play", "Paint", "Audit", "Tests", "Explain"];
/** A level of our own, with the size and the number of boxes of the classic first one. `LEVEL` may name a file with another. */
const WAREHOUSE = `
###################
#     #      #    #
# $ $ #  ##  #  ..#
#     #  ##     ..#
## ####  $      ..#
#    $    @  ######
# ##   ###   #    #
# ## $ ###     $  #
#            #    #
#      #     #    #
###################`;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

async function open(site: Site, file: string, input: string, mode: string): Promise<Page> {
  const work = { name: "timed", puzzle: readFileSync(join(ROOT, file), "utf8"), input, settings: "", case: 1 };
  const page = await site.browser.newPage();
  await page.goto(`${site.url}#${mode}=1.${gzipSync(JSON.stringify(work)).toString("base64url")}`);
  await page.locator(".runner[data-state=done]").first().waitFor({ state: "attached" });
  return page;
}

/** The milliseconds from an event until the frame after that in which a condition holds. Both are scripts for the page. */
function timed(page: Page, event: string, condition: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const began = performance.now();
    ${event};
    const check = () => (${condition} ? setTimeout(() => resolve(performance.now() - began)) : requestAnimationFrame(check));
    requestAnimationFrame(check);
  })`);
}

function maze(side: number): string {
  const cell = (row: number, col: number): string =>
    row % 2 === 1 && (col + 3 * row) % 7 > 1 && row < side - 1 ? "#" : ".";
  return Array.from({ length: side }, (_, row) =>
    Array.from({ length: side }, (_, col) => cell(row, col)).join(""),
  ).join("\n");
}

export async function timePanels(site: Site, runs: number): Promise<void> {
  const level = process.env.LEVEL ? readFileSync(process.env.LEVEL, "utf8") : WAREHOUSE;
  const game = await open(site, "puzzles/sliding-and-pushing/sokoban.puzzle", level, "play");
  const moves: number[] = [];
  for (const key of "wswswswswswswswswsws") {
    const press = `document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "${key}", bubbles: true }))`;
    moves.push(await timed(game, press, `parseInt(document.querySelector(".score").textContent) > ${moves.length}`));
    await sleep(150);
  }
  console.log(`A move in Play: ${median(moves).toFixed(0)} ms, and ${Math.max(...moves).toFixed(0)} ms at most`);
  await game.close();

  console.log(`\n| Maze, ms | ${PANELS.join(" | ")} |\n| --- |${" ---: |".repeat(PANELS.length)}`);
  for (const side of [10, 120]) {
    const times = PANELS.map((): number[] => []);
    for (let run = 0; run < runs; run++) {
      const page = await open(site, "docs/examples/maze.puzzle", maze(side), "edit");
      for (const [index, name] of PANELS.entries()) {
        // Solve has run already, so it is asked to run again.
        const button =
          index === 0
            ? `document.querySelector("#tabs + .runner button")`
            : `[...document.querySelectorAll("#tabs *")].find((it) => it.textContent === "${name}")`;
        times[index]?.push(
          await timed(page, `${button}.click()`, `document.querySelector("#tabs + .runner").dataset.state === "done"`),
        );
      }
      await page.close();
    }
    console.log(`| ${side} by ${side} | ${times.map((all) => median(all).toFixed(0)).join(" | ")} |`);
  }
}
