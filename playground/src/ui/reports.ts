// Errors and warnings as cards.

import { Failure } from "../engine/client";
import { type Label, type Place, type Report, SETTINGS } from "../engine/protocol";
import { button, el, plural, prose } from "./dom";

const MAX_SHOWN = 8;

/** Shows a place in its editor, where there is one. */
export type Reveal = (place: Place) => void;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function reportsOf(error: unknown): Report[] {
  if (error instanceof Failure) return error.reports;
  return [{ code: "internal", isError: true, message: messageOf(error), hint: null, labels: [] }];
}

export function reportCards(reports: Report[], reveal?: Reveal): HTMLElement[] {
  const line = ({ place, text }: Label): HTMLElement => {
    const name = place.file === SETTINGS ? "settings" : `${place.file}:${place.start.join(":")}`;
    return el("p", {}, reveal ? button(name, () => reveal(place), { class: "link" }) : name, " ", ...prose(text));
  };
  const cards = reports.slice(0, MAX_SHOWN).map(({ code, isError, message, hint, labels }) => {
    const kind = isError ? "error" : "warning";
    return el(
      "div",
      { class: `report ${kind}` },
      el("p", {}, el("strong", {}, `${isError ? "✕" : "▲"} ${kind}[${code}]`), " ", ...prose(message)),
      ...labels.map(line),
      hint && el("p", { class: "faint" }, "Help: ", ...prose(hint)),
    );
  });
  const rest = reports.length - MAX_SHOWN;
  return rest > 0 ? [...cards, el("p", { class: "faint" }, `And ${plural(rest, "later report")}.`)] : cards;
}
