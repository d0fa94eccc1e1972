// One engine in a worker of its own. A static host cannot give the page shared memory, so stopping ends the worker.

import type { FromWorker, News, Params, Report, Request, Requests, ToWorker, Value } from "./protocol";

/** WebAssembly's memory never shrinks, so a worker that holds more than this is replaced after its reply. */
const MAX_IDLE_BYTES = 96 << 20;
/** These leave a document or a game in the worker, which the next request would have to make again. */
const KEEP_STATE: (keyof Requests)[] = ["language", "play", "locate"];

/** The compiled engine, and the worker's script as a blob, which needs no network when a worker is replaced. */
export interface Code {
  module: WebAssembly.Module;
  workerUrl: string;
}

export async function compile(engine: BufferSource, worker: BlobPart): Promise<Code> {
  const workerUrl = URL.createObjectURL(new Blob([worker], { type: "text/javascript" }));
  return { module: await WebAssembly.compile(engine), workerUrl };
}

/** The engine's reports on a request that has no value. */
export class Failure extends Error {
  constructor(readonly reports: Report[]) {
    super(reports[0]?.message);
  }
}

export class Stopped extends Error {}

interface Pending {
  request: Request;
  resolve: (value: unknown) => void;
  reject: (error: Error) => void;
  onNews?: (news: News) => void;
}

export class Engine {
  /** Counts the workers that have been ended, each with the document that it held. */
  generation = 0;
  private worker?: Worker;
  /** The first is being answered. */
  private pending: Pending[] = [];

  constructor(private readonly code: () => Promise<Code>) {}

  ask<K extends keyof Requests>(name: K, params: Params<K>, onNews?: (news: News) => void): Promise<Value<K>> {
    return new Promise((resolve, reject) => {
      this.pending.push({ request: { name, params }, resolve: resolve as Pending["resolve"], reject, onNews });
      if (this.pending.length === 1) void this.sendFirst();
    });
  }

  /** Fails all that has been asked and not answered. */
  stop(): void {
    if (this.pending.length > 0) this.fail(new Stopped());
  }

  private fail(error: Error): void {
    this.endWorker();
    for (const { reject } of this.pending.splice(0)) reject(error);
  }

  private endWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.generation++;
  }

  private async sendFirst(): Promise<void> {
    const first = this.pending[0];
    try {
      const code = await this.code();
      if (!first || first !== this.pending[0]) return;
      this.worker ??= this.startWorker(code);
      this.worker.postMessage({ request: first.request } satisfies ToWorker);
    } catch (error) {
      this.fail(new Error(`the engine could not be loaded (${String(error)}); Run tries again`));
    }
  }

  private startWorker({ module, workerUrl }: Code): Worker {
    const worker = new Worker(workerUrl);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => worker === this.worker && this.receive(data);
    worker.onerror = ({ message }) => worker === this.worker && this.fail(new Error(`the engine failed (${message})`));
    worker.postMessage({ module } satisfies ToWorker);
    return worker;
  }

  private receive(message: FromWorker): void {
    if ("news" in message) return this.pending[0]?.onNews?.(message.news);
    const [{ reply }, asked] = [message, this.pending.shift()];
    const keepsState = asked && KEEP_STATE.includes(asked.request.name);
    if ("crash" in reply || (reply.memory > MAX_IDLE_BYTES && !keepsState)) this.endWorker();
    if ("value" in reply) asked?.resolve(reply.value);
    else asked?.reject(new Failure("crash" in reply ? [reply.crash] : reply.reports));
    void this.sendFirst();
  }
}
