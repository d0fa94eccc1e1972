// The engine's files, from the site itself.

import engineUrl from "../../engine/bindings/engine_bg.wasm?url";
import { compile } from "./client";
import workerUrl from "./worker?worker&url";

export async function download(url: string): Promise<Blob> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.blob();
}

export const files = Promise.all([download(engineUrl), download(workerUrl)]);
export const code = files.then(([engine, worker]) => compile(engine, worker));
