// The engine's page for a picture, set into this one. The engine has escaped all of its text.

import pageStyle from "../../../src/tools/picture/page.css?inline";
import { animate } from "../../../src/tools/picture/page.js";
import ownStyle from "../style/picture.css?inline";
import { el } from "./dom";

const style = new CSSStyleSheet();
style.replaceSync(pageStyle + ownStyle);

/** A shadow root keeps apart the names of the shapes in two pictures. */
export function picture(page: string, kind: "evidence" | "game"): HTMLElement {
  const host = el("div", { class: `picture ${kind}` });
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [style];
  root.append(...new DOMParser().parseFromString(page, "text/html").querySelectorAll("section"));
  animate(root);
  return host;
}
