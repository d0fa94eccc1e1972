// `npm run bench [-- RUNS [PART]]` prints the playground's figures for `docs/performance.md`, and fails on a wrong answer.
// `PART` is `page` for the times of the page alone, which need no native build.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import type { FromWorker, Subject } from "../src/engine/protocol";
import { DIST, filesIn, openSite, ROOT } from "./browser";
import { median, timePanels } from "./panel-times";

const RUNS = Number(process.argv[2] ?? 5);
const INPUTS = join(ROOT, "target/playground-bench");
const BINARY = join(ROOT, "target/release/gridwright");

interface Timed {
  milliseconds: number;
  output: string;
}

/** The shell times it, since Node takes longer to start a process than a small workload takes. */
function native(puzzle: string, input: string): Timed {
  const script = 'TIMEFORMAT=%3R; time "$0" solve "$1" "$2" --jobs 1 2>/dev/null';
  const { stdout, stderr } = spawnSync("bash", ["-c", script, BINARY, puzzle, input], { encoding: "utf8" });
  return { milliseconds: 1000 * Number(stderr.replace(",", ".")), output: stdout };
}

/** Runs in a page. As in the playground, a new engine runs the file's first test before it gets the input. */
async function solveTwice([engine, script, subject]: readonly [string, string, Subject]): Promise<Timed[]> {
  const worker = new Worker(script);
  worker.postMessage({ module: await WebAssembly.compile(await (await fetch(engine)).arrayBuffer()) });
  const results: Timed[] = [];
  for (const request of [
    { name: "test", params: { subject: { ...subject, input: "" }, index: 0 } },
    { name: "solve", params: { subject, countsRuns: false } },
    { name: "solve", params: { subject, countsRuns: false } },
  ]) {
    const [began, lines] = [performance.now(), [] as string[]];
    await new Promise<void>((resolve) => {
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) =>
        "reply" in data
          ? resolve()
          : "answers" in data.news && lines.push(data.news.answers.map(([, text]) => text).join(""));
      worker.postMessage({ request });
    });
    results.push({ milliseconds: performance.now() - began, output: lines.join("") });
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  return results.slice(1);
}

const site = await openSite();
const files = filesIn(DIST);
const address = (part: string): string => site.url + relative(DIST, files.find((file) => file.includes(part)) ?? "");
const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
console.log(`The whole site, gzipped: ${(bytes / 1e6).toFixed(2)} MB`);

const firstAnswers: number[] = [];
for (let run = 0; run < RUNS; run++) {
  const page = await site.browser.newPage();
  // A new profile keeps the browser busy for a while, which is no part of loading the page.
  await sleep(1500);
  await page.goto(site.url, { waitUntil: "commit" });
  const time = await page.waitForFunction(() => document.querySelector(".picture") && performance.now());
  firstAnswers.push(Number(await time.jsonValue()));
  await page.close();
}
console.log(`The first answer and its picture: ${median(firstAnswers).toFixed(0)} ms`);
await timePanels(site, RUNS);
if (process.argv[3] === "page") {
  await site.close();
  process.exit();
}

mkdirSync(INPUTS, { recursive: true });
execFileSync("cargo", ["bench", "--locked", "--bench", "race", "--", "--save", INPUTS], {
  cwd: ROOT,
  stdio: "inherit",
});
console.log(
  "\n| Workload | Native ms | First run, ms | Ratio | Second run, ms | Ratio |\n| --- |" + " ---: |".repeat(5),
);
const ratios: number[][] = [];
for (const puzzle of filesIn(INPUTS).filter((file) => file.endsWith(".puzzle"))) {
  const [name, input] = [basename(puzzle, ".puzzle"), puzzle.replace(/puzzle$/, "in")];
  const texts = { puzzle: readFileSync(puzzle, "utf8"), input: readFileSync(input, "utf8") };
  const subject = { name, ...texts, settings: [], case: 1, memory: 2 ** 30 };
  const runs: number[][] = [];
  for (let run = 0; run < RUNS; run++) {
    const page = await site.browser.newPage();
    // Any file of the site gives the page its origin, and this one starts no engine of its own.
    await page.goto(address("icon"));
    await sleep(1000);
    const expected = native(puzzle, input);
    const all = [
      expected,
      ...(await page.evaluate(solveTwice, [address(".wasm"), address("worker"), subject] as const)),
    ];
    if (all.some(({ output }) => output !== expected.output)) throw new Error(`${name}: a wrong answer`);
    runs.push(all.map(({ milliseconds }) => milliseconds));
    await page.close();
  }
  const time = (at: number): string => median(runs.map((run) => run[at] ?? NaN)).toFixed(0);
  const ratio = [1, 2].map((at) => median(runs.map((run) => (run[at] ?? NaN) / (run[0] ?? NaN))));
  ratios.push(ratio);
  console.log(`| ${name} | ${time(0)} | ${time(1)} | ${ratio[0]?.toFixed(2)} | ${time(2)} | ${ratio[1]?.toFixed(2)} |`);
}
const mean = (at: number): string =>
  Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio[at] ?? NaN), 0) / ratios.length).toFixed(2);
console.log(`| geometric mean | | | ${mean(0)} | | ${mean(1)} |`);
await site.close();
