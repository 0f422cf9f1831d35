// The simulator in a worker, as calls that give promises.
import type { Calls, Fault, FromWorker, Progress, ToWorker } from "./calls";

export class Cancelled extends Error {}

export class Refusal extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function faultOf(error: unknown): Fault {
  return error instanceof Refusal ? error.fault : { message: error instanceof Error ? error.message : String(error) };
}

interface Waiting {
  message: ToWorker;
  resolve: (answer: never) => void;
  reject: (error: Error) => void;
}

const SCRIPT_ADDRESS = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));

/** Answers calls in turn. */
export class Simulator {
  #waiting: Waiting[] = [];
  #worker = this.#newWorker();

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

  ask<Call extends keyof Calls>(call: Call, request: Calls[Call][0], files: File[] = []): Promise<Calls[Call][1]> {
    // JSON would escape half a surrogate pair, which Rust refuses.
    const whole = (_: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);
    const message = { module: this.module, request: JSON.stringify({ call, ...request }, whole), files };
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ message, resolve, reject }) === 1) this.#worker.postMessage(message);
    });
  }

  /** Rejects every call with `Cancelled`. */
  cancel(): void {
    if (this.#waiting.length > 0) this.#replaceWorker();
    for (const { reject } of this.#waiting.splice(0)) reject(new Cancelled());
  }

  close(): void {
    this.cancel();
    this.#worker.terminate();
  }

  #newWorker(): Worker {
    const worker = new Worker(SCRIPT_ADDRESS);
    worker.addEventListener("message", ({ data }) => worker === this.#worker && this.#hear(data as FromWorker));
    worker.addEventListener("error", () => {
      const fault = { message: "this browser would not run the simulator's worker", fix: "reload the page" };
      if (worker === this.#worker) for (const { reject } of this.#waiting.splice(0)) reject(new Refusal(fault));
    });
    return worker;
  }

  #replaceWorker(): void {
    this.#worker.terminate();
    this.#worker = this.#newWorker();
  }

  #hear(reply: FromWorker): void {
    if ("progress" in reply) return this.onProgress?.(reply.progress);
    const call = this.#waiting.shift();
    if (reply.error) call?.reject(new Refusal(reply.error));
    else call?.resolve(reply.answer as never);
    if (reply.isSpent) this.#replaceWorker();
    if (this.#waiting[0]) this.#worker.postMessage(this.#waiting[0].message);
  }
}
