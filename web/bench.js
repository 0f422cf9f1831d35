// The page's size, how soon it answers, and its runs against the command's on one thread.
// After `web/build` and `cargo build --release`: `npm run bench --prefix web`.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { ADDRESS, command, inRepository, launch, linkTo, visit } from "./tests/browser.js";

const ROUNDS = 3;
/** How long the first screen is read before a control is moved. */
const READING_MS = 3000;
const MOVES = [
  ["Shards", "ArrowRight"],
  ["Shards", "End"],
  ["Load", "ArrowLeft"],
  ["Load", "ArrowRight"],
  ["Table's age", "End"],
  ["Warm writes", "End"],
];
const RUNS = [
  ["orders-by-day", "unsharded"],
  ["orders-by-day", "computed-256"],
  ["hot-index", "unsharded"],
  ["launch-day", "pre-warmed"],
];

process.env.HOTSHARD ??= inRepository("target/release/hotshard");
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const inSeconds = (times) => `${median(times).toFixed(2)} s`;

/** Seconds by the page's own clock, from the last key press, or else the start of loading, until a frame is on show. */
function watch() {
  let sinceMs = 0;
  addEventListener("keydown", (event) => (sinceMs = event.timeStamp), true);
  addEventListener("message", ({ source }) => {
    const frame = [...document.querySelectorAll("iframe.is-loading")].find((it) => it.contentWindow === source);
    if (frame) frame.dataset.seconds = (performance.now() - sinceMs) / 1000;
  });
}
const secondsOf = async (frame) => Number(await frame.owner().getAttribute("data-seconds"));

const page = readFileSync(new URL(ADDRESS));
row("The file", `${(page.length / 1e6).toFixed(2)} MB`, `${(gzipSync(page).length / 1e6).toFixed(2)} MB gzipped`);
const browser = await launch();

const loads = [];
for (const [label, key] of MOVES) {
  const times = [];
  let words;
  for (let round = 0; round < ROUNDS; round++) {
    const user = await visit(browser, "about:blank");
    await user.page.addInitScript(watch);
    await user.page.goto(ADDRESS);
    loads.push(await secondsOf(user.report));
    await user.page.waitForTimeout(READING_MS);
    const slider = user.page.getByRole("slider", { name: label });
    await slider.press(key);
    times.push(await secondsOf(user.change));
    words = await slider.getAttribute("aria-valuetext");
    await user.page.context().close();
  }
  row(`A first move: ${label} to ${words}`, inSeconds(times));
}
row("From opening the file to the first answer", inSeconds(loads));

const user = await visit(browser);
for (const [name, strategy] of RUNS) {
  const path = inRepository(`scenarios/${name}.toml`);
  const [inPage, native] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const stem = `${name}-${strategy}-${round}`;
    await user.page.goto(linkTo(readFileSync(path, "utf8"), { name: stem, strategy }));
    await user.opened(stem);
    inPage.push(Number((await user.page.locator(".status").innerText()).match(/took ([\d.]+) s/)[1]));
    await secondsOf(user.report);
    const beganAtMs = performance.now();
    await command(["run", path, "--strategy", strategy, "--json", "--threads", "1"]);
    native.push((performance.now() - beganAtMs) / 1000);
  }
  const ratio = (median(inPage) / median(native)).toFixed(2);
  row(`${name}, ${strategy}`, `page ${inSeconds(inPage)}`, `command ${inSeconds(native)}`, `${ratio} times`);
}
await browser.close();
