// The panels beside the editors. The one that is shown runs again after each change.

import { Engine } from "./engine/client";
import { loadEngine } from "./engine/download";
import { INPUT, SETTINGS, type Place, type Report, type Subject, type Test } from "./engine/protocol";
import { AuditPanel } from "./panels/audit";
import { ExplainPanel } from "./panels/explain";
import { PaintPanel } from "./panels/paint";
import type { Frame, Panel } from "./panels/panel";
import { PlayPanel } from "./panels/play";
import { SolvePanel } from "./panels/solve";
import { TestsPanel } from "./panels/tests";
import { CasePicker } from "./ui/cases";
import { byId, fill } from "./ui/dom";
import { reportCards, reportsOf } from "./ui/reports";
import { type Job, Runner } from "./ui/runner";
import { Tabs } from "./ui/tabs";
import { showView } from "./ui/views";
import { fileName, subjectOf } from "./work";
import type { Workspace } from "./workspace";

const NAMES = ["Solve", "Play", "Paint", "Audit", "Tests", "Explain"] as const;
export type PanelName = (typeof NAMES)[number];

/** A pause in typing. */
const PAUSE_MILLISECONDS = 300;

export class Results {
  readonly cases = new CasePicker(() => this.refresh());
  private readonly tabs: Tabs<PanelName>;
  private readonly panels: Record<PanelName, Panel>;
  private readonly runner: Runner;
  /** Lists the tests and the cases, so that those do not wait for a long job. */
  private readonly lister: Engine;
  private readonly memory = byId<HTMLSelectElement>("memory");
  private timer?: number;
  /** Work that a change or another tab must not end. */
  private alone?: object;

  constructor(
    private readonly workspace: Workspace,
    private readonly onTests: (tests: Test[]) => void,
  ) {
    this.lister = new Engine(loadEngine);
    this.runner = new Runner(new Engine(loadEngine), () => this.update());
    const { puzzle, input } = workspace;
    const frame: Frame = {
      refresh: () => this.refresh(),
      report: (reports) => this.report(reports),
      reveal: (place) => this.reveal(place),
    };
    this.panels = {
      Solve: new SolvePanel(frame),
      Play: new PlayPanel(frame, this.cases, (place) => puzzle.markBlocking(place)),
      Paint: new PaintPanel(frame, { set: (text) => input.replace(text), undo: () => input.undo() }),
      Audit: new AuditPanel(),
      Tests: new TestsPanel(frame),
      Explain: new ExplainPanel(),
    };
    this.tabs = new Tabs<PanelName>(byId("tabs"), [...NAMES], "Solve", (wasPressed) => this.showPanel(wasPressed));
    byId("tabs").after(this.runner.element);
    byId("cases").append(this.cases.element);
    this.memory.addEventListener("change", () => this.refresh());
  }

  /** For a work that has just been opened. */
  start(name: PanelName, number: number): void {
    [this.cases.number, this.alone] = [number, undefined];
    this.tabs.pick(name, true);
    void this.list();
  }

  changed(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.update(), PAUSE_MILLISECONDS);
  }

  refresh(): void {
    const panel = this.panels[this.tabs.current];
    if (!this.alone) void this.run(panel.verb, (job, subject) => panel.run(job, subject));
  }

  /** Does some work in place of the panel's, with the same progress line and reports. The panel runs again after it. */
  async runAlone(verb: string, work: (job: Job, subject: Subject) => Promise<void>): Promise<void> {
    const token = (this.alone = {});
    let hasEnded = false;
    await this.run(verb, (job, subject) => work(job, subject).then(() => void (hasEnded = true)));
    if (this.alone !== token) return;
    this.alone = undefined;
    // A report stays in sight.
    clearTimeout(this.timer);
    if (hasEnded) this.changed();
  }

  private async run(verb: string, work: (job: Job, subject: Subject) => Promise<void>): Promise<void> {
    this.report([]);
    try {
      await this.runner.run(verb, (job) => work(job, this.subject()));
    } catch (error) {
      this.report(reportsOf(error));
    }
  }

  private update(): void {
    this.refresh();
    void this.list();
  }

  private subject(): Subject {
    return subjectOf(this.workspace.work, this.cases.number, Number(this.memory.value) * 2 ** 20);
  }

  private showPanel(takesFocus: boolean): void {
    const panel = this.panels[this.tabs.current];
    fill(byId("panel"), panel.element);
    byId("result").setAttribute("aria-labelledby", `tab-${this.tabs.current}`);
    byId("results-pane").dataset.panel = this.tabs.current;
    byId("cases").hidden = this.tabs.current === "Tests";
    this.workspace.puzzle.markBlocking(null);
    this.refresh();
    if (takesFocus) panel.focus?.();
  }

  private async list(): Promise<void> {
    this.lister.stop();
    const subject = this.subject();
    try {
      this.onTests(await this.lister.ask("tests", { ...subject, input: "", settings: [] }));
      this.cases.list(await this.lister.ask("cases", subject));
    } catch {
      // The panel shows what is wrong, and the lists stay as they were until that is mended.
    }
  }

  private report(reports: Report[]): void {
    const hints: Record<string, string | undefined> = {
      "memory-limit": "the limit is set at the foot of the Solve panel; the `gridwright` command has more room",
      "input-ended": this.workspace.work.input.trim() ? undefined : "type an input, take an example, or generate one",
    };
    const hinted = reports.map((report) => ({ ...report, hint: hints[report.code] ?? report.hint }));
    fill(byId("reports"), ...reportCards(hinted, (place) => this.reveal(place)));
    this.workspace.input.underline(reports, INPUT);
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
