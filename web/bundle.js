// Puts the page, its scripts and the simulator in one file. `build` runs it.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";
import { buildSync } from "esbuild";
import { Request, initSync } from "./target/bound/simulator.js";

// A fifth smaller than gzip. A higher quality takes many times as long.
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };

const packages = new Set();
const module = readFileSync("target/bound/simulator_bg.wasm");

/** The page opens on this, so that its first screen need not wait for the runs. */
function firstAnswer() {
  globalThis.simulatorHost = { reportProgress() {}, reportPanic: console.error };
  initSync({ module });
  const ask = (request) => {
    const { answer, error } = JSON.parse(Request.begin().answer(JSON.stringify(request)));
    if (error) throw new Error(error.message);
    return answer;
  };
  return ask({ call: "work", job: "compare", strategy: "", source: ask({ call: "library" }).examples[0] });
}

function bundle(entry, values = {}) {
  const define = Object.fromEntries(
    Object.entries({ "import.meta.url": "", ...values }).map(([name, text]) => [name, JSON.stringify(text)]),
  );
  const options = {
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    target: "es2023",
    loader: { ".wasm": "binary" },
    define,
  };
  const { outputFiles, metafile } = buildSync({ entryPoints: [entry], ...options });
  for (const path of Object.keys(metafile.inputs)) packages.add(path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  // Either of these could end the element that holds it.
  return outputFiles[0].text.replaceAll(/<(?=\/script|!--)/gi, "\\x3c");
}

const parts = {
  style: bundle("src/page.css"),
  script: bundle("src/main.tsx", {
    VERSION: readFileSync("../Cargo.toml", "utf8").match(/^version = "(.+)"/m)[1],
    FIRST_ANSWER: JSON.stringify(firstAnswer()),
    WORKER_SCRIPT: bundle("src/inside/worker.ts"),
    FRAME_SCRIPT: bundle("src/inside/frame.ts"),
    FRAME_STYLE: bundle("src/inside/frame.css"),
  }),
  simulator: brotliCompressSync(module, { params: BROTLI }).toString("base64"),
};
const licenceIn = (folder) => `${folder}/${readdirSync(folder).findLast((name) => /^licen[cs]e/i.test(name))}`;
const licences = [...packages].filter(Boolean).map((folder) => readFileSync(licenceIn(folder), "utf8"));
parts.licences = [...new Set([readFileSync("../LICENSE", "utf8"), ...licences])].join("\n");

const page = readFileSync("src/page.html", "utf8").replaceAll(/\/\* (\w+) \*\//g, (_, name) => parts[name]);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/hotshard.html", page);
console.log(`web/dist/hotshard.html: ${(page.length / 1e6).toFixed(2)} MB`);
