// Joins the parts of the page.

import "./style/base.css";
import "./style/layout.css";
import "./style/editor.css";
import "./style/panels.css";
import "./style/play.css";

import { showOpenDialog } from "./dialogs/open";
import { savePuzzle, showShareDialog } from "./dialogs/share";
import { LanguageServer } from "./editor/server";
import { Engine } from "./engine/client";
import { loadEngine } from "./engine/download";
import type { Test } from "./engine/protocol";
import { Opening } from "./opening";
import { Results } from "./results";
import { chooseFile } from "./storage/files";
import { byId, el, fill } from "./ui/dom";
import { offerThemes } from "./ui/theme";
import { offerViews, showView } from "./ui/views";
import { Workspace } from "./workspace";

const languageEngine = new Engine(loadEngine);
const workspace = new Workspace(new LanguageServer(languageEngine), () => results.changed());
const results: Results = new Results(workspace, offerTests);
const opening = new Opening(workspace, results, languageEngine);

function offerTests(all: Test[]): void {
  const [menu, tests] = [byId<HTMLSelectElement>("from-test"), all.filter(({ input }) => input !== null)];
  const names = ["Examples", ...tests.map(({ name }) => name)];
  const picked = menu.selectedIndex;
  fill(menu, ...names.map((name) => el("option", {}, name))).hidden = tests.length === 0;
  // The arrow keys must go on from the test that they have reached.
  menu.selectedIndex = tests[picked - 1]?.input === workspace.work.input ? picked : 0;
  menu.onchange = () => {
    const test = tests[menu.selectedIndex - 1];
    if (test) workspace.useTest(test);
  };
}

function generate(event: Event): void {
  event.preventDefault();
  const [seed, size] = [byId<HTMLInputElement>("seed"), byId<HTMLInputElement>("size")];
  const max = byId<HTMLInputElement>("largest").checked;
  byId<HTMLDialogElement>("generate-dialog").close();
  showView("results");
  void results.runAlone("Generating", async (job, subject) => {
    const params = {
      subject: { ...subject, input: "" },
      seed: seed.valueAsNumber,
      size: size.valueAsNumber || null,
      max,
    };
    workspace.input.replace(await job.ask("generate", params));
    seed.stepUp();
  });
}

function onShortcut(event: KeyboardEvent): void {
  const act = { Enter: () => results.refresh(), s: () => savePuzzle(workspace.work) }[event.key];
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
byId("open").onclick = () => showOpenDialog(opening);
byId("share").onclick = () => showShareDialog(workspace.work, results.cases.number);
byId("help").onclick = () => byId<HTMLDialogElement>("help-dialog").showModal();
byId("generate").onclick = () => byId<HTMLDialogElement>("generate-dialog").showModal();
byId("generate-form").onsubmit = generate;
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
