// The engine's files, from the site itself.

import engineUrl from "../../engine/bindings/engine_bg.wasm?url";
import { type Code, compile } from "./client";
import workerUrl from "./worker?worker&url";

export async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.arrayBuffer();
}

let loading: Promise<Code & { engine: ArrayBuffer; worker: ArrayBuffer }> | undefined;

/** Loads it once, or after a failure again. */
export function loadEngine(): NonNullable<typeof loading> {
  loading ??= Promise.all([download(engineUrl), download(workerUrl)])
    .then(async ([engine, worker]) => ({ engine, worker, ...(await compile(engine, worker)) }))
    .catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
  return loading;
}
