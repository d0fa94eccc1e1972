// One page that holds a game and the engine, and needs nothing else.

import { download, loadEngine } from "../engine/download";
// Vite bundles a worker into one script without imports, which is just what the page needs.
import playerUrl from "../offline?worker&url";
import { el } from "../ui/dom";
import type { Work } from "../work";
import { gzip, toBase64 } from "./bytes";

const POLICY =
  "default-src 'none'; script-src data: 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data:";

/** The engine is gzipped, and both it and the worker are in base64. */
export interface Contents {
  work: Work;
  engine: string;
  worker: string;
}

let player: Promise<ArrayBuffer> | undefined;

/** The page asks for this early, so that it can still be saved once the network is gone. */
export function loadPlayer(): Promise<ArrayBuffer> {
  player ??= download(playerUrl).catch((error: unknown) => {
    player = undefined;
    throw error;
  });
  return player;
}

export async function offlinePage(work: Work): Promise<string> {
  const [{ engine, worker }, player] = await Promise.all([loadEngine(), loadPlayer()]);
  const contents: Contents = {
    work,
    engine: await toBase64(await gzip(new Blob([engine]))),
    worker: await toBase64(new Blob([worker])),
  };
  // A document without a window runs no script.
  const page = document.implementation.createHTMLDocument(work.name);
  page.documentElement.lang = "en";
  page.head.prepend(
    el("meta", { charset: "utf-8" }),
    el("meta", { "http-equiv": "Content-Security-Policy", content: POLICY }),
    el("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    el("link", { rel: "icon", href: "data:," }),
  );
  page.body.append(
    // With no `<` in it, no text can end the element.
    el("script", { type: "application/json", id: "contents" }, JSON.stringify(contents).replaceAll("<", "\\u003c")),
    el("script", { src: `data:text/javascript;charset=utf-8;base64,${await toBase64(new Blob([player]))}` }),
  );
  return `<!DOCTYPE html>\n${page.documentElement.outerHTML}\n`;
}
