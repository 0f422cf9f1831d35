// The worker: it answers one request at a time.
import start, { Request } from "../../target/bound/simulator.js";
import type { Fault, FromWorker, ToWorker } from "../calls";

const PROGRESS_GAP_MS = 80;
const MOST_KEPT_BYTES = 400 << 20;

const send = (message: FromWorker): void => postMessage(message);
let reportedAtMs = 0;
let panic: string | undefined;

Object.assign(globalThis, {
  simulatorHost: {
    reportProgress(stage: string, shareDone: number): void {
      if (Date.now() - reportedAtMs < PROGRESS_GAP_MS) return;
      reportedAtMs = Date.now();
      send({ progress: { stage, shareDone } });
    },
    reportPanic(message: string): void {
      panic = message;
    },
  },
});

function explain(crash: unknown): Fault {
  if (crash instanceof DOMException) return { message: `a file cannot be read: ${crash.message}`, fix: "add it again" };
  // Rust stops at `unreachable` with no panic only where memory is refused.
  const cause = panic ?? String(crash);
  if (panic ? panic.includes("capacity overflow") : /unreachable|memory|allocation/i.test(cause)) {
    return {
      message: "the simulator ran out of memory. Your text is kept",
      fix: "lower the load, the `duration` or `limits.memory`, or download the scenario and give it to the command",
    };
  }
  return {
    message: `the simulator stopped: ${cause}`,
    fix: "your text is kept; please report this, with the scenario",
  };
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    const { memory } = await start({ module_or_path: data.module });
    let request = Request.begin();
    for (const file of data.files) request = request.with_file(file.name, new Uint8Array(await file.arrayBuffer()));
    const reply = JSON.parse(request.answer(data.request)) as { answer?: unknown; error?: Fault };
    send({ ...reply, isSpent: memory.buffer.byteLength > MOST_KEPT_BYTES });
  } catch (crash) {
    send({ error: explain(crash), isSpent: true });
  }
});
