import { button, byId, el, fill } from "./dom";

/** Shows a message above the page, until it is dismissed or replaced. */
export function notify(message?: string): void {
  const content = message ? [el("p", {}, message), button("Dismiss", () => notify())] : [];
  fill(byId("notice"), ...content);
}
