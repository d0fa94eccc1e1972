// The engine's page for a picture, set into this one. The engine has escaped all of its text.

import pageStyle from "../../../src/tools/picture/page.css?inline";
import { animate } from "../../../src/tools/picture/page.js";
import ownStyle from "../style/picture.css?inline";
import { el } from "./dom";

const MAX_ZOOM = 1.8;

const style = new CSSStyleSheet();
style.replaceSync(pageStyle + ownStyle);

/** A shadow root keeps apart the names of the shapes in two pictures. */
export function picture(page: string, kind: "evidence" | "game"): HTMLElement {
  const host = el("div", { class: `picture ${kind}` });
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [style];
  root.append(...new DOMParser().parseFromString(page, "text/html").querySelectorAll("section"));
  // A small board grows, so that it is easy to see and to touch, but not beyond this.
  const height = root.querySelector<SVGSVGElement>(".board")?.viewBox.baseVal.height ?? 0;
  host.style.setProperty("--tallest", `${MAX_ZOOM * height}px`);
  animate(root);
  return host;
}

/** A point of the screen in the units of a picture's board. */
export function pointOnBoard(host: Element | null, x: number, y: number): DOMPoint | undefined {
  const toScreen = host?.shadowRoot?.querySelector<SVGSVGElement>(".board")?.getScreenCTM();
  return toScreen ? new DOMPoint(x, y).matrixTransform(toScreen.inverse()) : undefined;
}
