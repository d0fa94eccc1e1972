// Joins the parts of the page.

import "./style/base.css";
import "./style/layout.css";
import "./style/editor.css";
import "./style/panels.css";
import "./style/play.css";
import "./style/dialogs.css";
import "./style/narrow.css";

import { GenerateDialog } from "./dialogs/generate";
import { showOpenDialog } from "./dialogs/open";
import { savePuzzle, showShareDialog } from "./dialogs/share";
import { LanguageServer } from "./editor/server";
import { Engine } from "./engine/client";
import { loadEngine } from "./engine/download";
import type { Manual, Topic } from "./manual/manual";
import { Opening } from "./opening";
import { Results } from "./results";
import { chooseFile } from "./storage/files";
import { loadPlayer } from "./storage/page";
import { byId } from "./ui/dom";
import { notify } from "./ui/notice";
import { offerSplitter } from "./ui/splitters";
import { offerThemes } from "./ui/theme";
import { offerViews } from "./ui/views";
import { Workspace } from "./workspace";

const workspace = new Workspace(
  new LanguageServer(new Engine(loadEngine)),
  (word) => void showManual({ word }),
  () => results.changed(),
);
const results: Results = new Results(workspace, (code) => void showManual({ code }));
const opening = new Opening(workspace, results);
const generator = new GenerateDialog(workspace, results);
let manual: Manual | undefined;

/** The manual is downloaded when it is first wanted. */
async function showManual(topic?: Topic): Promise<void> {
  try {
    const { Manual } = await import("./manual/manual");
    (manual ??= new Manual(opening)).show(topic);
  } catch {
    notify("The manual could not be downloaded. Reload the page when there is a network.");
  }
}

function onShortcut(event: KeyboardEvent): void {
  const act = { Enter: () => results.runAgain(), s: () => savePuzzle(workspace.work) }[event.key];
  if (!act || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  act();
}

/** Left alone, the browser would leave the page to show the file, or the editor would paste it in. */
function onDrop(event: DragEvent): void {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0) return;
  event.preventDefault();
  event.stopPropagation();
  const puzzle = files.find(({ name }) => /\.puzzle(\.txt)?$/i.test(name));
  const input = files.find((file) => file !== puzzle);
  void (async () => {
    if (puzzle) await opening.openFile(puzzle, "puzzle");
    if (input) await opening.openFile(input, "input");
  })();
}

offerThemes(byId("theme"));
offerViews();
for (const bar of document.querySelectorAll<HTMLElement>(".splitter")) offerSplitter(bar, byId("panes"));
byId("show-manual").onclick = () => showManual();
byId("open").onclick = () => showOpenDialog(opening);
byId("share").onclick = () => showShareDialog(workspace.work, results.cases.number, results.inputReports);
byId("help").onclick = () => byId<HTMLDialogElement>("help-dialog").showModal();
byId("generate").onclick = () => generator.show();
byId("open-input").onclick = () => chooseFile((file) => void opening.openFile(file, "input"));
byId("open-puzzle").onclick = () => {
  byId<HTMLDialogElement>("open-dialog").close();
  chooseFile((file) => void opening.openFile(file, "puzzle"));
};
for (const closer of document.querySelectorAll<HTMLElement>("dialog .close")) {
  closer.onclick = () => closer.closest("dialog")?.close();
}
addEventListener("keydown", onShortcut);
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", onDrop, { capture: true });
addEventListener("popstate", () => void opening.openAddress());
void opening.openAddress();
// If either fails, it is tried again when it is needed.
loadEngine()
  .then(loadPlayer)
  .catch(() => undefined);
