// Links, the page that plays offline, and the puzzle file.

import type { Report } from "../engine/protocol";
import { save } from "../storage/files";
import { encodeLink } from "../storage/link";
import { offlinePage } from "../storage/page";
import { button, byId, el, fill, plural } from "../ui/dom";
import { reportCards } from "../ui/reports";
import { fileName, type Work } from "../work";

/** Chat and mail may cut a longer link, and browsers refuse one past the second length. */
const LONG_LINK = 8000;
const MAX_LINK = 1_000_000;

function say(message: string): void {
  byId("share-status").textContent = message;
}

export function savePuzzle(work: Work): void {
  // With `text/plain`, some browsers add `.txt` to the name.
  save(fileName(work), work.puzzle, "application/octet-stream");
}

async function savePage(work: Work): Promise<void> {
  try {
    save(fileName(work).replace(/puzzle$/, "html"), await offlinePage(work), "text/html");
    say("The page is saved. It plays without a network.");
  } catch {
    say("The page could not be made, since a part of it has not been downloaded yet. Try again with a network.");
  }
}

function linkRow(label: string, address: string): HTMLElement {
  const field = el("input", { readonly: "", value: address });
  field.addEventListener("focus", () => field.select());
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(address);
      say("The link is copied.");
    } catch {
      field.focus();
      say("The browser forbids copying from here. The link is selected for you to copy.");
    }
  };
  return el(
    "p",
    { class: "row" },
    el("label", {}, label, field),
    button("Copy", copy, { "aria-label": `Copy: ${label}` }),
  );
}

/** A player starts with the first level, and the editor opens on this case. `reports` are about the input. */
export async function showShareDialog(work: Work, number: number, reports: Report[]): Promise<void> {
  const address = async (plays: boolean): Promise<string> =>
    new URL(await encodeLink({ work, case: plays ? 1 : number, plays }), location.href).href;
  const [edit, play] = [await address(false), await address(true)];
  const links = edit.length > MAX_LINK ? [] : [linkRow("Link to the editor", edit), linkRow("Link to play", play)];
  const warning =
    reports.some(({ isError }) => isError) && "A player will not get past this mistake, nor see the levels after it.";
  fill(byId("links"), ...reportCards(reports), warning && el("p", {}, warning), ...links);
  if (edit.length > MAX_LINK) say("This is too large for a link. Save a page instead.");
  else
    say(
      edit.length > LONG_LINK ? `The link has ${plural(edit.length, "character")}, and some programs may cut it.` : "",
    );
  byId("save-page").onclick = () => savePage(work);
  byId("save-puzzle").onclick = () => savePuzzle(work);
  byId("save-input").onclick = () => save(fileName(work).replace(/puzzle$/, "txt"), work.input, "text/plain");
  byId<HTMLDialogElement>("share-dialog").showModal();
}
