// A scenario in an address's fragment, which a browser never sends to a server.
import { fromBase64, toBase64 } from "./base64";
import { JOBS, type Job, type Source } from "./calls";

/** A scenario's own limit. A small link can unpack to far more, so it is applied on the way. */
const MOST_BYTES = 4 << 20;

export interface Linked extends Source {
  job: Job;
  strategy: string;
}

export async function writeLink({ name, text, job, strategy }: Linked): Promise<string> {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const packed = toBase64(new Uint8Array(await new Response(stream).arrayBuffer()))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  const address = new URL(location.href);
  address.hash = new URLSearchParams({ v: VERSION, name, job, strategy, text: packed }).toString();
  return address.href;
}

/** Undefined where the fragment is not one of ours. */
export async function readLink(fragment: string): Promise<(Linked & { version: string }) | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const packed = fields.get("text");
  if (packed === null) return undefined;
  let byteCount = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      byteCount += chunk.length;
      if (byteCount > MOST_BYTES) throw new RangeError();
      stream.enqueue(chunk);
    },
  });
  try {
    const deflated = new Blob([fromBase64(packed.replaceAll("-", "+").replaceAll("_", "/"))]);
    const bytes = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
    return {
      text: await new Response(bytes.pipeThrough(limit)).text(),
      name: fields.get("name") ?? "",
      job: JOBS.find((job) => job === fields.get("job")) ?? "compare",
      strategy: fields.get("strategy") ?? "",
      version: fields.get("v")?.match(/^\d[\w.+-]{0,30}$/)?.[0] ?? "of an unknown version",
    };
  } catch {
    throw new Error(
      byteCount > MOST_BYTES
        ? `This link was not opened: a scenario has at most ${MOST_BYTES >> 20} MB, and it holds more.`
        : "This link was not opened: it is damaged or cut short. Ask for it again, or for the scenario's file.",
    );
  }
}
