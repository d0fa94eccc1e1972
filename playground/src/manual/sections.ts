// The manual as sections, and the ways to find one.

import pages from "virtual:manual";

import { el } from "../ui/dom";

export interface Section {
  page: string;
  /** As a link in the docs writes it. For one report, it is the code. */
  anchor: string;
  title: string;
  element: HTMLElement;
}

/** A section starts at each heading, and on the page of reports at each report. */
function sectionsOf({ name, html }: (typeof pages)[number]): Section[] {
  const sections: Section[] = [];
  for (const part of [...new DOMParser().parseFromString(html, "text/html").body.children]) {
    const code = name === "reports" ? /^(?:error|warning)\[([\w-]+)\]/.exec(part.textContent)?.[1] : undefined;
    const title = /^H\d$/.test(part.tagName) ? part.textContent : code;
    const anchor = title
      ?.toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    if (title && anchor) sections.push({ page: name, anchor, title, element: el("section") });
    sections.at(-1)?.element.append(part);
  }
  return sections;
}

export const SECTIONS = pages.flatMap(sectionsOf);

function best(sections: Section[], score: (section: Section) => number): Section[] {
  const scored = sections.map((section) => ({ section, score: score(section) })).filter(({ score }) => score > 0);
  return scored.sort((a, b) => b.score - a.score).map(({ section }) => section);
}

/** The sections that have all the words, with those first that have them in their titles, or most often. */
export function search(query: string): Section[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return best(SECTIONS, ({ title, element }) => {
    const counts = words.map((word) => element.textContent.toLowerCase().split(word).length - 1);
    const inTitle = words.filter((word) => title.toLowerCase().includes(word)).length;
    return Math.min(...counts) > 0 ? 20 * inTitle + Math.min(Math.min(...counts), 19) : 0;
  });
}

/**
 * Where the reference defines a keyword or a built-in. That is best a row of a table that starts with it, and otherwise the section
 * whose pieces of code have it most often, and most often first.
 */
export function definitionOf(word: string): [Section, Element] | undefined {
  const wordsOf = (code: Element): string[] => code.textContent.match(/\w+|->/g) ?? [];
  const isAtStart = (code: Element): boolean => wordsOf(code)[0] === word && code.textContent.startsWith(word);
  const mentions = ({ element }: Section): [Element, number][] =>
    [...element.querySelectorAll(":not(pre) > code")]
      .filter((code) => wordsOf(code).includes(word))
      .map((code) => [code, (code.closest("td:first-child") ? 3 : 1) * (isAtStart(code) ? 4 : 1)]);
  const score = (section: Section): number => {
    const weights = mentions(section).map(([, weight]) => weight);
    return (
      3 * Math.max(0, ...weights) + Math.min(weights.length, 8) + (section.anchor.split("-").includes(word) ? 12 : 0)
    );
  };
  const [section] = best(
    SECTIONS.filter(({ page }) => page.startsWith("language") || page === "designers"),
    score,
  );
  const [first] = section ? mentions(section).sort((a, b) => b[1] - a[1]) : [];
  return section && [section, first?.[0].closest("tr, p, li") ?? section.element];
}
