// The panels beside the editors. The one that is shown runs again after each change.

import { Engine, Failure } from "./engine/client";
import { loadEngine } from "./engine/download";
import { INPUT, type Label, type Place, type Report, SETTINGS, type Subject } from "./engine/protocol";
import { AuditPanel } from "./panels/audit";
import { ExplainPanel } from "./panels/explain";
import { PaintPanel } from "./panels/paint";
import type { Frame, Panel } from "./panels/panel";
import { PlayPanel } from "./panels/play";
import { SolvePanel } from "./panels/solve";
import { TestsPanel } from "./panels/tests";
import { noteInEntry } from "./storage/history";
import { Survey } from "./survey";
import { CasePicker } from "./ui/cases";
import { button, byId, el, fill } from "./ui/dom";
import { offerInputs } from "./ui/inputs";
import { distinct, type Links, reportCards, reportsOf } from "./ui/reports";
import { type Job, Runner } from "./ui/runner";
import { Tabs } from "./ui/tabs";
import { showView } from "./ui/views";
import { fileName, subjectOf } from "./work";
import type { Workspace } from "./workspace";

const NAMES = ["Solve", "Play", "Paint", "Audit", "Tests", "Explain"] as const;
type PanelName = (typeof NAMES)[number];

/** A pause in typing. */
const PAUSE_MILLISECONDS = 300;

export class Results {
  readonly cases = new CasePicker(() => this.showCase());
  private readonly tabs: Tabs<PanelName>;
  private readonly panels: Record<PanelName, Panel>;
  private readonly runner: Runner;
  private readonly scout = new Engine(loadEngine);
  private readonly survey = new Survey(new Engine(loadEngine), this.cases, () => this.showSurvey());
  private readonly links: Links;
  private readonly memory = byId<HTMLSelectElement>("memory");
  private timer?: number;
  /** What the panel has reported, and the puzzle file that it was about. */
  private reported = { reports: [] as Report[], puzzle: "" };
  private shownReports = "";

  constructor(
    private readonly workspace: Workspace,
    explain: Links["explain"],
  ) {
    this.runner = new Runner(
      new Engine(loadEngine),
      () => this.runAgain(),
      () => this.stopOthers(),
    );
    this.links = { reveal: (place) => this.reveal(place), applyFix: (fix) => this.applyFix(fix), explain };
    const frame: Frame = {
      cases: this.cases,
      scout: this.scout,
      subject: () => this.subject(),
      refresh: () => this.refresh(),
      report: (reports) => this.report(reports),
      links: this.links,
    };
    this.panels = {
      Solve: new SolvePanel(frame),
      Play: new PlayPanel(frame, (place) => workspace.puzzle.markBlocking(place)),
      Paint: new PaintPanel(frame, {
        set: (text, cause) => workspace.editInput(text, cause),
        undo: () => workspace.input.undo(),
      }),
      Audit: new AuditPanel(),
      Tests: new TestsPanel(frame),
      Explain: new ExplainPanel(),
    };
    this.tabs = new Tabs<PanelName>(byId("tabs"), [...NAMES], "Solve", (wasPressed) => this.showPanel(wasPressed));
    byId("tabs").after(this.runner.element);
    byId("cases").append(this.cases.element);
    // The level editor goes to another level along with a new list of them.
    this.cases.onList(() => this.cases.count > 0 && noteInEntry({ case: this.cases.number }));
    this.memory.addEventListener("change", () => this.update());
  }

  private get panel(): Panel {
    return this.panels[this.tabs.current];
  }

  /** What is wrong with the input as a whole, as far as that is known. */
  get inputReports(): Report[] {
    return this.survey.reportsOn({ ...this.subject(), case: 0 });
  }

  subject(): Subject {
    return subjectOf(this.workspace.work, this.cases.number, Number(this.memory.value) * 2 ** 20);
  }

  /** For a work that has just been opened. */
  start(name: string | undefined, number: number): void {
    this.cases.number = number;
    this.cases.list({ titles: [], takesLevels: false, reports: [] });
    this.survey.forget();
    this.tabs.pick(NAMES.find((known) => known === name) ?? "Solve", true);
  }

  changed(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.update(), PAUSE_MILLISECONDS);
  }

  runAgain(): void {
    this.panel.forget?.();
    this.update();
  }

  /** Goes to a case that the input has just been given, and that may not have been listed yet. */
  goTo(number: number): void {
    this.cases.number = number;
    this.update();
  }

  private update(): void {
    clearTimeout(this.timer);
    this.scout.stop();
    this.refresh();
    this.updateSurvey();
  }

  private updateSurvey(): void {
    if (this.workspace.awaitsFirstTest) return;
    noteInEntry({ panel: this.tabs.current, case: this.cases.number });
    this.showSurvey();
    void this.survey.update(this.subject(), this.panel.scope === "Level");
  }

  private refresh(): void {
    const { panel } = this;
    this.report([]);
    this.runner
      .run(this.workspace.awaitsFirstTest ? "Loading" : panel.verb, async (job) => {
        if (this.workspace.awaitsFirstTest) await this.takeFirstTest(job);
        await panel.run(job, this.subject());
      })
      .catch((error: unknown) => this.report(reportsOf(error)));
  }

  /** If the engine cannot be loaded, the work still awaits its test, and so gets it with the next run. */
  private async takeFirstTest(job: Job): Promise<void> {
    const tests = await job.ask("tests", this.subject()).catch((error: unknown) => {
      if (error instanceof Failure) return [];
      throw error;
    });
    this.workspace.completeWith(tests);
    this.updateSurvey();
  }

  private stopOthers(): void {
    this.scout.stop();
    this.survey.stop();
  }

  private showCase(): void {
    if (this.panel.takesCase?.()) this.updateSurvey();
    else this.update();
  }

  private showPanel(takesFocus: boolean): void {
    const { panel } = this;
    fill(byId("panel"), panel.element);
    byId("result").setAttribute("aria-labelledby", `tab-${this.tabs.current}`);
    byId("results-pane").dataset.panel = this.tabs.current;
    byId("cases").hidden = panel.scope === "File";
    if (panel.scope !== "File") this.cases.call(panel.scope);
    this.workspace.puzzle.markBlocking(null);
    this.update();
    if (takesFocus) panel.focus?.();
  }

  private showSurvey(): void {
    const { settings } = this.subject();
    const link = button(settings.join(", "), () => this.reveal({ file: SETTINGS, start: [1, 1], end: [1, 1] }), {
      class: "link",
    });
    const source = this.workspace.work.hasTestSettings ? "With the example's settings: " : "With your settings: ";
    fill(byId("in-force"), settings.length > 0 && this.panel.scope !== "File" && el("p", {}, source, link));
    offerInputs(byId("from-test"), this.workspace, this.survey.tests);
    this.showReports();
  }

  private report(reports: Report[]): void {
    this.reported = { reports, puzzle: this.workspace.work.puzzle };
    this.showReports();
  }

  /** Solving reads the whole input, and so gives all its reports itself. */
  private showReports(): void {
    const isSurveyed = this.tabs.current !== "Solve" && this.panel.scope !== "File";
    const reports = distinct([...this.reported.reports, ...(isSurveyed ? this.survey.reportsOn(this.subject()) : [])]);
    const hints: Record<string, (hint: string) => string> = {
      "memory-limit": (hint) =>
        `${hint}\nthe limit is set at the foot of the Solve panel; the \`gridwright\` command has more room`.trim(),
      "input-ended": (hint) =>
        this.workspace.work.input.trim() ? hint : "type an input, take an example, or generate one",
    };
    const hinted = reports.map((report) => ({
      ...report,
      hint: hints[report.code]?.(report.hint ?? "") ?? report.hint,
    }));
    // A screen reader would read the same cards out again.
    if (JSON.stringify(hinted) === this.shownReports) return;
    this.shownReports = JSON.stringify(hinted);
    fill(byId("reports"), ...reportCards(hinted, this.links));
    this.workspace.input.underline(reports, INPUT);
  }

  /** The place of a fix means nothing once the file has changed. */
  private applyFix(fix: Label): void {
    const { work, puzzle } = this.workspace;
    if (fix.place.file === fileName(work) && work.puzzle === this.reported.puzzle) puzzle.applyFix(fix);
  }

  private reveal(place: Place): void {
    if (place.file === fileName(this.workspace.work)) {
      showView("rules");
      return this.workspace.puzzle.reveal(place);
    }
    if (place.file === INPUT) {
      showView("input");
      return this.workspace.input.reveal(place);
    }
    if (place.file !== SETTINGS) return;
    showView("input");
    byId<HTMLDetailsElement>("settings-box").open = true;
    byId("settings").focus();
  }
}
