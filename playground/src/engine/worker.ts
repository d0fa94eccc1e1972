// Answers requests one after another. The first message brings the compiled module.

import init, { Engine } from "../../engine/bindings/engine";
import { flush, panic, send } from "./events";
import type { Outcome, Reply, Report, Request, ToWorker } from "./protocol";

let started: Promise<{ engine: Engine; memory: WebAssembly.Memory }>;

/** Rust traps without a panic when it gets no more memory. */
function crashReport(error: unknown): Report {
  const report = { isError: true, labels: [], fix: null, hint: "the `gridwright` command has more room" };
  if (/call stack|recursion/i.test(String(error))) {
    return { ...report, code: "too-deep", message: "this is nested too deeply for the browser's stack" };
  }
  if (/capacity overflow|memory|unreachable|string length/i.test(panic ?? String(error))) {
    return { ...report, code: "memory-limit", message: "the browser has no more memory to give" };
  }
  const hint = "this is a fault in gridwright; please report it";
  return { ...report, code: "internal", message: panic ?? String(error), hint };
}

async function answer({ name, params }: Request): Promise<Reply> {
  try {
    const { engine, memory } = await started;
    let input = "";
    const json = JSON.stringify(params, (key, value: unknown) => {
      if (key === "input") {
        input = value as string;
        return "";
      }
      // Half of a surrogate pair is no text to Rust.
      return typeof value === "string" ? value.toWellFormed() : value;
    });
    const encoder = new TextEncoder();
    const reply = JSON.parse(engine.answer(name, encoder.encode(json), encoder.encode(input))) as Outcome<unknown>;
    return { ...reply, memory: memory.buffer.byteLength };
  } catch (error) {
    return { crash: crashReport(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    started = init({ module_or_path: data.module }).then(({ memory }) => ({ engine: new Engine(), memory }));
    return;
  }
  void answer(data.request).then((reply) => {
    flush();
    send({ reply });
  });
});
