// Loading, touch and print in Firefox, over WebDriver BiDi. FIREFOX names the browser, where it is not `firefox-esr`.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "puppeteer-core";
import { ADDRESS, onPath, shown, textOfPdf } from "./browser.js";

const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr") });
after(() => browser.close());
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
const errors = [];
page.on("pageerror", (error) => errors.push(error.message));

const frameOf = async (title) => (await page.waitForSelector(shown(title))).contentFrame();
const leads = (frame) => frame.$$eval(".lead", (all) => all.map((it) => it.textContent));

test("it loads from disk, and opens on an answer", async () => {
  await page.setViewport({ width: 500, height: 800 });
  await page.goto(ADDRESS);
  assert.match((await leads(await frameOf("Report")))[0], /^\d of 5 strategies hold/);
});

test("it prints the whole report, and no control", async () => {
  const printed = textOfPdf(await page.pdf());
  assert.match(printed, /strategies hold[^]*demand on each partition[^]*Assumptions/);
  assert.doesNotMatch(printed, /Your files/);
});

test("a touch moves a control, and the simulator answers", async () => {
  await page.tap(".tabs button");
  const { x, y, height } = await (
    await page.waitForSelector("input[type=range]:enabled", { visible: true })
  ).boundingBox();
  await page.touchscreen.tap(x + 8, y + height / 2);
  // A tenth of the load is 300 writes a second, which one partition serves.
  const [before, now] = await leads(await frameOf("Before and now"));
  assert.match(before, /does not hold/);
  assert.match(now, /holds/);
  assert.deepEqual(errors, []);
});
