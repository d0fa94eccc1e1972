// The manual, in a drawer beside the editor. Nothing here is loaded until it is asked for.

import "../style/manual.css";

import { highlighted } from "../editor/highlight";
import { button, byId, el, fill } from "../ui/dom";
import { definitionOf, search, type Section, SECTIONS } from "./sections";

const MAX_HITS = 30;
const EXCERPT_CHARACTERS = 140;

/** A keyword or a built-in, or the code of a report. */
export type Topic = { word: string } | { code: string };

interface Opener {
  openExample: (name: string) => void;
  openText: (name: string, puzzle: string) => void;
}

export class Manual {
  private readonly drawer = byId<HTMLDialogElement>("manual");
  private readonly body = byId("manual-body");
  private readonly menu = byId<HTMLSelectElement>("manual-page");
  private readonly query = byId<HTMLInputElement>("manual-search");

  constructor(private readonly opener: Opener) {
    const firsts = SECTIONS.filter(({ page }, index) => page !== SECTIONS[index - 1]?.page);
    fill(this.menu, ...firsts.map(({ page, title }) => el("option", { value: page }, title)));
    this.menu.addEventListener("change", () => this.showPage(this.menu.value));
    this.query.addEventListener("input", () => this.showHits());
    this.query.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.body.querySelector<HTMLElement>(".entry")?.click();
    });
    this.drawer.addEventListener("keydown", ({ key }) => key === "Escape" && this.drawer.close());
    this.body.addEventListener("click", (event) => this.follow(event));
    SECTIONS.forEach((section) => this.prepare(section));
    this.showPage(this.menu.value);
  }

  show(topic?: Topic): void {
    if (!this.drawer.open) this.drawer.show();
    if (!topic) return this.query.focus();
    const report = "code" in topic && SECTIONS.find(({ page, anchor }) => page === "reports" && anchor === topic.code);
    const found = "word" in topic ? definitionOf(topic.word) : report && ([report, report.element] as const);
    if (found) return this.showPage(found[0].page, found[1]);
    this.query.value = "word" in topic ? topic.word : topic.code;
    this.showHits();
  }

  /** Colours the examples, and gives each a button. What may be scrolled must be within reach of the keys. */
  private prepare({ anchor, element }: Section): void {
    for (const wide of element.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
    for (const code of element.querySelectorAll("code.language-puzzle")) {
      const text = code.textContent;
      const open = (): void => this.leaveFor(() => this.opener.openText(anchor.replace(/^\d+-/, ""), text));
      fill(code, ...highlighted(text)).parentElement?.after(el("p", {}, button("Open in the editor", open)));
    }
  }

  private leaveFor(open: () => void): void {
    this.drawer.close();
    open();
  }

  private follow(event: MouseEvent): void {
    const href = (event.target as Element).closest("a")?.getAttribute("href") ?? "";
    const [, kind, name = "", anchor] = /^#\/?(\w+)=([^:]*):?(.*)/.exec(href) ?? [];
    if (!kind) return;
    event.preventDefault();
    if (kind === "example") return this.leaveFor(() => this.opener.openExample(name));
    this.showPage(name, SECTIONS.find((it) => it.page === name && it.anchor === anchor)?.element);
  }

  private showPage(name: string, target?: Element): void {
    this.menu.value = name;
    fill(this.body, ...SECTIONS.filter(({ page }) => page === name).map(({ element }) => element));
    for (const old of this.body.querySelectorAll(".sought")) old.classList.remove("sought");
    this.body.scrollTop = 0;
    target?.classList.add("sought");
    target?.scrollIntoView({ block: target.tagName === "SECTION" ? "start" : "center" });
    if (target) this.body.focus({ preventScroll: true });
  }

  private showHits(): void {
    const [query, [word = ""]] = [this.query.value.trim(), this.query.value.trim().toLowerCase().split(/\s/)];
    if (!query) return this.showPage(this.menu.value);
    const hit = ({ page, title, element }: Section): HTMLElement => {
      const text = element.textContent.slice(title.length).replace(/\s+/g, " ");
      const start = Math.max(0, text.toLowerCase().indexOf(word) - EXCERPT_CHARACTERS / 5);
      const where = [...this.menu.options].find(({ value }) => value === page)?.text;
      const label = el(
        "span",
        {},
        el("strong", {}, title),
        " ",
        where !== title && where,
        el("span", { class: "faint" }, text.slice(start, start + EXCERPT_CHARACTERS)),
      );
      return el(
        "li",
        {},
        button(label, () => this.showPage(page, element), { class: "entry" }),
      );
    };
    const hits = search(query).slice(0, MAX_HITS).map(hit);
    fill(
      this.body,
      hits.length > 0 ? el("ul", { class: "hits" }, ...hits) : el("p", { class: "faint" }, "Nothing has these words."),
    );
    this.body.scrollTop = 0;
  }
}
