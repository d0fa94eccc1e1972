// The module `virtual:manual`: some pages of `docs/` as HTML, so that the manual is written once.

import { posix } from "node:path";

import { Marked } from "marked";

import { read } from "./library.ts";

export interface Page {
  /** Its path below `docs/`, without `.md`. */
  name: string;
  html: string;
}

const REFERENCE = ["boards", "input", "rules", "searches", "formulas", "none-and-types", "built-ins"];
const NAMES = [
  "tutorial",
  "simulation",
  "designers",
  "language",
  ...REFERENCE.map((it) => `language/${it}`),
  "reports",
];

/** A link leads to a page of the manual or to a library puzzle. Any other is left as plain text. */
function target(from: string, href: string): string | undefined {
  const [path = "", anchor = ""] = href.split("#");
  const name = path ? posix.join(posix.dirname(from), path).replace(/\.md$/, "") : from;
  if (NAMES.includes(name)) return `#/manual=${name}:${anchor}`;
  return /^\.\.\/puzzles\/.*\.puzzle$/.test(name) ? `#example=${posix.basename(name, ".puzzle")}` : undefined;
}

export function pages(): Page[] {
  return NAMES.map((name) => {
    const marked = new Marked({
      renderer: {
        link({ href, tokens }) {
          const [address, text] = [target(name, href), this.parser.parseInline(tokens)];
          return address ? `<a href="${address}">${text}</a>` : text;
        },
        image: () => "",
        html: ({ text }) => text.replaceAll("<", "&lt;"),
      },
    });
    return { name, html: marked.parse(read(`docs/${name}.md`), { async: false }) };
  });
}
