import { render } from "preact";
import { unpack } from "./bytes";
import { Playground } from "./playground";
import { printReports } from "./print";
import { Simulator, faultOf } from "./simulator";
import { App } from "./ui/app";

async function start(): Promise<void> {
  const packed = document.getElementById("simulator")?.textContent ?? "";
  const module = await WebAssembly.compile(await new Response(unpack(packed, "gzip")).arrayBuffer());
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
