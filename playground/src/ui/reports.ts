// Errors and warnings as cards.

import { Failure } from "../engine/client";
import { type Label, type Place, type Report, SETTINGS } from "../engine/protocol";
import { button, el, plural, prose } from "./dom";

const MAX_SHOWN = 8;

/** What the parts of a card lead to, on a page that has an editor. */
export interface Links {
  reveal: (place: Place) => void;
  applyFix: (fix: Label) => void;
  explain: (code: string) => void;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function reportsOf(error: unknown): Report[] {
  if (error instanceof Failure) return error.reports;
  return [{ code: "internal", isError: true, message: messageOf(error), hint: null, labels: [], fix: null }];
}

/** Several pieces of work may each come to the same report. Errors come first. */
export function distinct(reports: Report[]): Report[] {
  const gist = ({ code, labels, message }: Report): string => JSON.stringify([code, labels[0]?.place ?? message]);
  const once = reports.filter((report, index) => reports.findIndex((other) => gist(other) === gist(report)) === index);
  return once.sort((a, b) => Number(b.isError) - Number(a.isError));
}

export function reportCards(reports: Report[], links?: Links): HTMLElement[] {
  const line = ({ place, text }: Label): HTMLElement => {
    const name = place.file === SETTINGS ? "settings" : `${place.file}:${place.start.join(":")}`;
    const link = links ? button(name, () => links.reveal(place), { class: "link" }) : name;
    return el("p", {}, link, " ", ...prose(text));
  };
  const cards = reports.slice(0, MAX_SHOWN).map(({ code, isError, message, hint, labels, fix }) => {
    const kind = isError ? "error" : "warning";
    const name = links ? button(code, () => links.explain(code), { class: "link", title: "In the manual" }) : code;
    const hints = hint
      ?.split("\n")
      .map((text, index) => el("p", { class: "faint" }, index === 0 && "Help: ", ...prose(text)));
    return el(
      "div",
      { class: `report ${kind}` },
      el("p", {}, el("strong", {}, `${isError ? "✕" : "▲"} ${kind}[`, name, "]"), " ", ...prose(message)),
      ...labels.map(line),
      ...(hints ?? []),
      links && fix?.place.file.endsWith(".puzzle") && button("Apply the fix", () => links.applyFix(fix)),
    );
  });
  const rest = reports.length - MAX_SHOWN;
  return rest > 0 ? [...cards, el("p", { class: "faint" }, `And ${plural(rest, "later report")}.`)] : cards;
}
