// The module `virtual:library`: the files of `puzzles/`, under the headings and mechanisms of `docs/library.md`.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

export interface Example {
  name: string;
  group: string;
  mechanism: string;
  puzzle: string;
}

export function read(path: string): string {
  return readFileSync(new URL(`../../${path}`, import.meta.url), "utf8").replaceAll("\r\n", "\n");
}

export function examples(): Example[] {
  const starter = read("src/cli/starter.puzzle");
  const all: Example[] = [{ name: "starter", group: "Start here", mechanism: "A commented maze", puzzle: starter }];
  let group = "";
  for (const line of read("docs/library.md").split("\n")) {
    if (line.startsWith("## ")) group = line.slice(3);
    const mechanism = line.startsWith("|")
      ? line
          .split(/(?<!\\)\|/)[1]
          ?.trim()
          .replaceAll("\\|", "|")
      : undefined;
    for (const [path] of line.matchAll(/puzzles\/[\w/-]+\.puzzle/g)) {
      if (mechanism) all.push({ name: basename(path, ".puzzle"), group, mechanism, puzzle: read(path) });
    }
  }
  return all;
}
