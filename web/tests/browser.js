// Chromium on the built page, with the steps that the tests share.
// CHROMIUM names the browser, where it is not `chromium` on the PATH. HOTSHARD names the command to compare with.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";

export const ADDRESS = new URL("../dist/hotshard.html", import.meta.url).href;
export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const onPath = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

/** One key takes 1,500 writes a second, and a partition serves 1,000. */
export const SMALL = `# Will one key take it?
name = "Small"
duration = "5s"   # short
horizon = "0s"

[tables.Events]
partition_key = "pk"
sort_key = "sk"

[fields]
id = { kind = "uuid" }

[workloads.record]
op = "put"
item = { pk = "all", sk = "{id}" }
rate = 1500
arrivals = "even"

[workloads.one]
op = "get"
pick = "record"
key = { pk = "all", sk = "{id}" }
rate = 5
`;

export function linkTo(text, fields = {}) {
  const version = readFileSync(inRepository("Cargo.toml"), "utf8").match(/^version = "(.+)"/m)[1];
  const packed = deflateSync(text).toString("base64url");
  return `${ADDRESS}#${new URLSearchParams({ v: version, name: "small", job: "run", text: packed, ...fields })}`;
}

/** What the command prints, whether or not the design passes. */
export function command(words, cwd) {
  const program = process.env.HOTSHARD ?? inRepository("target/debug/hotshard");
  return new Promise((resolve, reject) =>
    execFile(program, words, { cwd, maxBuffer: 1 << 30 }, (error, printed) =>
      error && error.code !== 1 ? reject(error) : resolve(printed),
    ),
  );
}

export function launch(...flags) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    // Chromium's sandbox does not start for root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
}

/** Selects the frame of this title, once it is current and has loaded. */
export const shown = (title) => `.frame:not(.is-stale) > iframe[title="${title}"]:only-child:not(.is-loading)`;

/** A new visitor. `surprises` gathers errors, alerts and requests. */
export async function visit(browser, address = ADDRESS, options = {}) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, permissions, ...options });
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  const surprises = [];
  const isOwn = (url) => url.startsWith("blob:") || url.split("#")[0] === address.split("#")[0];
  page.on("console", (message) => surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("dialog", (dialog) => (surprises.push(dialog.message()), dialog.dismiss()));
  context.on("request", (request) => isOwn(request.url()) || surprises.push(request.url()));
  await page.goto(address);

  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const frame = (title) => page.frameLocator(shown(title));
  const idle = () => page.locator('main[aria-busy="false"]').waitFor();
  async function download(name) {
    await button("Share").click();
    const [file] = await Promise.all([page.waitForEvent("download"), page.locator(".row", { hasText: name }).click()]);
    await button("Close").click();
    return readFileSync(await file.path(), "utf8");
  }
  return {
    page,
    surprises,
    button,
    idle,
    download,
    report: frame("Report"),
    change: frame("Before and now"),
    /** Waits until a link of this name has been opened and answered. */
    async opened(name) {
      await page.waitForFunction((it) => sessionStorage["hotshard.open"]?.includes(`"${it}.toml"`), name);
      await page.locator(".status", { hasText: "took" }).waitFor();
    },
    result: async () => JSON.parse(await download("result.json")),
    /** Moves a slider with the arrow keys until it reads so. */
    async slide(label, key, words) {
      const slider = page.getByRole("slider", { name: label });
      for (let presses = 0; (await slider.getAttribute("aria-valuetext")) !== words; presses++) {
        if (presses > 30) throw new Error(`${label} never read ${words}`);
        await slider.press(key);
      }
    },
  };
}

export const textOfPdf = (bytes) => execFileSync("pdftotext", ["-", "-"], { input: bytes, encoding: "utf8" });
