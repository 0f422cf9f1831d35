import startBrotli, { decompress } from "brotli-dec-wasm/web";
// @ts-expect-error bundle.js has this file imported as its bytes.
import brotliModule from "brotli-dec-wasm/web/bg.wasm";
import { render } from "preact";
import { fromBase64 } from "./base64";
import { Playground } from "./playground";
import { printReports } from "./print";
import { Simulator, faultOf } from "./simulator";
import { App } from "./ui/app";

async function start(): Promise<void> {
  await startBrotli({ module_or_path: brotliModule });
  const packed = fromBase64(document.getElementById("simulator")?.textContent ?? "");
  const module = await WebAssembly.compile(decompress(packed) as Uint8Array<ArrayBuffer>);
  const editor = new Simulator(module);
  const playground = new Playground(module, editor, await editor.ask("library", {}));
  const root = document.getElementById("app") ?? document.body;
  root.replaceChildren();
  playground.redraw = () => render(<App playground={playground} />, root);
  playground.redraw();
  printReports(() => (playground.session.isAnswerCurrent ? playground.session.answer?.html : undefined));
  await playground.start();
}

start().catch((error: unknown) => {
  const status = document.getElementById("starting");
  if (!status) throw error;
  status.textContent = `The simulator could not start: ${faultOf(error).message}. It needs a current browser, with WebAssembly turned on.`;
});
