// Each feature, as a user drives it in Chromium.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { ADDRESS, SMALL, command, inRepository, launch, linkTo, textOfPdf, visit } from "./browser.js";

const PAGE = readFileSync(new URL(ADDRESS));
const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };
const ENDLESS = SMALL.replace('"5s"', '"30d"').replace(/\[workloads\.one\][^]*/, "");
const MODEL = `name = "Blog"
duration = "2s"
entities.post = { count = 1000, size = "1KB" }
patterns.publish = { op = "create", entity = "post", rate = 5 }
patterns.read = { op = "get", entity = "post", rate = 20 }
`;

const folder = mkdtempSync(join(tmpdir(), "hotshard-"));
const browser = await launch();
after(() => (rmSync(folder, { recursive: true }), browser.close()));

function scene(name, address, options, steps) {
  test(name, async () => {
    const user = await visit(browser, address, options);
    try {
      await steps(user, user.page);
      assert.deepEqual(user.surprises, []);
    } finally {
      await user.page.context().close();
    }
  });
}

function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const lead = (frame) => frame.locator(".lead").last().innerText();
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
const editor = (page) => page.getByRole("textbox", { name: "The scenario's text" });

async function assertAccessible(page) {
  await page.locator('main[aria-busy="false"]:not(:has(.is-loading))').waitFor();
  for (const frame of page.frames()) await frame.evaluate(axe.source);
  // A sandboxed frame has no origin to name.
  const allow = () => window.axe.configure({ allowedOrigins: ["<unsafe_all_origins>"] });
  for (const frame of page.frames()) await frame.evaluate(allow);
  await page.evaluate(() => Promise.allSettled(document.getAnimations().map((it) => it.finished)));
  const { violations, incomplete } = await page.evaluate(() => window.axe.run({ pingWaitTime: 20_000 }));
  const faults = [...violations, ...incomplete.filter(({ id }) => id === "frame-tested")];
  assert.deepEqual(
    faults.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}`)),
    [],
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
}

test("the file is under 4 MB gzipped", () => assert.ok(gzipSync(PAGE).length < 4e6));

scene("it opens on the first example, compared as the command compares it", ADDRESS, {}, async (user, page) => {
  assert.match(await lead(user.report), /^\d of 5 strategies hold/);
  assert.match(await page.locator("header").innerText(), /Nothing leaves your browser/);
  assert.match(await page.locator(".try").innerText(), /Try it/);
  const file = saved("orders-by-day.toml", await user.download("orders-by-day.toml"));
  assert.ok((await user.download("result.json")) === (await command(["compare", file, "--json"])));
  assert.match(await user.download("report.html"), /^<!DOCTYPE html>[^]*strategies hold/);
  await assertAccessible(page);

  await user.report.getByRole("link", { name: "Assumptions" }).click();
  await page.waitForFunction(() => scrollY > 1000);
  await user.button("Examples").click();
  await assertAccessible(page);
  await user.button(/How long will it take to load/).click();
  await page.getByRole("heading", { name: "Loading a CSV", level: 1 }).waitFor();
  await user.report.getByRole("heading", { name: "Comparison" }).waitFor();
});

test("it works from a static host, and asks it for nothing more", async (t) => {
  const asked = [];
  const server = createServer((request, response) => (asked.push(request.url), response.end(PAGE)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const user = await visit(browser, linkTo(SMALL).replace(ADDRESS, `http://127.0.0.1:${server.address().port}/a.html`));
  t.after(() => (server.close(), user.page.context().close()));
  assert.match(await lead(user.report), /does not hold/);
  assert.deepEqual([asked, user.surprises], [["/a.html"], []]);
});

scene("each control edits the text, and is answered beside what was before", linkTo(SMALL), {}, async (user, page) => {
  const run = async () => (await user.idle(), (await user.result()).runs[0]);
  await user.idle();
  await user.slide("Load", "ArrowLeft", "0.5× every rate");
  assert.match(await lead(user.change), /holds/);
  assert.match(await user.change.locator(".lead").first().innerText(), /does not hold/);
  assert.equal(await user.change.locator(".cells:visible").count(), 2);
  assert.equal((await run()).workloads.record.offered, 750 * 5);
  assert.equal(await user.download("small.toml"), SMALL.replace('"0s"\n', '"0s"\nscale = 0.5\n'));
  await assertAccessible(page);
  await user.button("Undo").click();
  assert.equal(await user.download("small.toml"), SMALL);

  await user.slide("Shards", "ArrowRight", "8");
  assert.equal((await run()).workloads.one.requests_per_op, 1);
  await page.getByRole("radio", { name: "Random" }).click();
  assert.equal((await run()).workloads.one.requests_per_op, 8);
  assert.match(await user.change.getByRole("row", { name: /^Now/ }).first().innerText(), /8×/);
  await page.getByRole("radio", { name: "None" }).click();
  await user.slide("Warm writes", "ArrowRight", "16,000 WCU");
  assert.equal((await run()).resources.Events.partition_count, 16);
  await page.getByRole("radio", { name: "Provisioned" }).click();
  await user.slide("Provisioned writes", "ArrowLeft", "2,000 WCU");
  await user.slide("Table's age", "ArrowRight", "1 hour");
  await user.idle();
  const text = await user.download("small.toml");
  assert.match(text, /duration = "5s" {3}# short\n[^]*age = "1h"[^]*write = 2000/);
  const expected = await command(["run", saved("small.toml", text), "--strategy", "my-design", "--json"]);
  assert.deepEqual(await user.result(), JSON.parse(expected));
  await user.button(/^Compare/).click();
  await user.idle();
  assert.deepEqual(
    (await user.result()).runs.map((it) => it.strategy),
    ["as-written", "my-design"],
  );
});

scene("the editor completes, explains, marks errors and moves the controls", linkTo(SMALL), {}, async (user, page) => {
  await user.button("Text").click();
  await page.locator(".cm-line", { hasText: "sort_key" }).click();
  await page.keyboard.press("Home");
  await page.locator(".help", { hasText: "sort_key: An attribute name" }).waitFor();
  await page.keyboard.press("End");
  await page.keyboard.type("\nwarm = { wr");
  await page.getByRole("option", { name: "write" }).click();
  await page.keyboard.type(" = 8000 }\ncapacty = 1");
  const alert = page.getByRole("alert").filter({ hasText: "capacty" });
  assert.match(await alert.innerText(), /line 10[^]*did you mean capacity/);
  assert.equal(await page.locator(".cm-lintRange-error").first().innerText(), "capacty = 1");
  await assertAccessible(page);
  await user.button("Go to line 10").click();
  await page.keyboard.press("Shift+End");
  await page.keyboard.type('class = "standard-');
  await page.getByRole("option", { name: '"standard-ia"' }).click();
  await page.getByRole("alert").waitFor({ state: "detached" });
  await user.button("Controls").click();
  assert.equal(await page.getByRole("slider", { name: "Warm writes" }).getAttribute("aria-valuetext"), "8,000 WCU");
});

scene("headroom and advise answer as the command does, and a plan applies", linkTo(SMALL), {}, async (user, page) => {
  const file = saved("small.toml", SMALL);
  for (const job of ["headroom", "advise"]) {
    await user.button(new RegExp(`^${job}`, "i")).click();
    const [expected] = await Promise.all([command([job, file, "--json"]), user.idle()]);
    assert.deepEqual(await user.result(), JSON.parse(expected));
  }
  const [plan] = (await user.result()).plans;
  await user.button(`Code of ${plan.name}`).click();
  await user.button("Copy").click();
  assert.equal(await clipboard(page), plan.paste);
  await assertAccessible(page);
  await user.button("Close").click();
  await user.button(`Apply ${plan.name}`).click();
  assert.match(await lead(user.change), /holds/);
  await user.idle();
  await assertAccessible(page);
  const applied = saved("small.toml", await user.download("small.toml"));
  await user.button("Code for this design").click();
  for (const language of ["TypeScript", "Python", "CloudFormation", "Terraform"]) {
    await page.getByRole("radio", { name: language }).click();
    await user.button("Copy").click();
    assert.equal(
      await clipboard(page),
      await command(["code", applied, "--strategy", plan.name, "--language", language]),
    );
  }
});

scene("a model is designed, and its design opens as a scenario", linkTo(MODEL), {}, async (user, page) => {
  assert.match(await lead(user.report), /2 access patterns/);
  const [design] = (await user.result()).designs;
  await assertAccessible(page);
  await user.button(`Open ${design.name}`).click();
  await page.getByRole("slider", { name: "Shards" }).waitFor();
  assert.equal(await user.download(".toml"), design.scenario);
});

scene("files that are dropped, pasted or chosen give what init gives", linkTo(SMALL), {}, async (user, page) => {
  const made = () => page.getByRole("textbox", { name: "The scenario", exact: true }).inputValue();
  const init = async (...words) => (await command(["init", ...words], folder)).replaceAll(`${folder}/`, "");
  const template = readFileSync(inRepository("tests/fixtures/import/template.yaml"), "utf8");
  await user.button("Your files").click();
  await page.getByLabel("Or paste one").fill(template);
  assert.equal(await made(), await init(saved("pasted.yaml", template)));
  await assertAccessible(page);
  await user.button("Close").click();

  const table = {
    TableName: "Orders",
    KeySchema: [{ AttributeName: "shop", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "shop", AttributeType: "S" }],
  };
  const points = [0, 1, 2].map((minute) => ({ Timestamp: `2026-03-06T18:0${minute}:00Z`, Sum: 600, Unit: "Count" }));
  const incident = [
    saved("table.json", JSON.stringify({ Table: table })),
    saved("writes.json", JSON.stringify({ Label: "ConsumedWriteCapacityUnits", Datapoints: points })),
  ];
  await user.button("Your files").click();
  await page.locator("input[type=file]").setInputFiles(incident);
  assert.equal(await made(), await init(...incident));
  await user.button("Close").click();

  const log = "time,op,sku\n1,PutItem,a\n2,PutItem,b\n3,GetItem,a\n";
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "log.csv"));
    return transfer;
  }, log);
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
  assert.match(await page.getByRole("alert").innerText(), /--partition-key/);
  const flags = { "--partition-key": "sku", "--op": "op", "--at": "time" };
  for (const [flag, value] of Object.entries(flags)) await page.getByLabel(flag, { exact: true }).fill(value);
  assert.equal(await made(), await init(saved("log.csv", log), ...Object.entries(flags).flat()));
  await user.button("Open the scenario").click();
  await user.idle();
  await page.reload();
  await lead(user.report);
  const offered = Object.values((await user.result()).runs[0].workloads).map((it) => it.offered);
  assert.deepEqual(offered.toSorted(), [1, 2]);
});

scene(
  "work outlives a reload, an example and a link, and a link reproduces it",
  linkTo(SMALL),
  {},
  async (user, page) => {
    await user.idle();
    await user.slide("Shards", "ArrowRight", "4");
    await user.idle();
    const [text, result] = [await user.download("small.toml"), await user.result()];
    await user.button("Share").click();
    await user.button("Copy link").click();
    await assertAccessible(page);
    const link = await clipboard(page);
    const stranger = await visit(browser, link);
    await lead(stranger.report);
    assert.deepEqual(await stranger.result(), result);
    await stranger.page.context().close();

    await page.reload();
    assert.equal(await user.download("small.toml"), text);
    await page.goto(linkTo(MODEL, { name: "other", v: "0.0.1" }));
    await page.getByText("made by hotshard 0.0.1").waitFor();
    await user.button("Examples").click();
    await user.button(/^Orders by day/).click();
    await user.button("Your work").click();
    await assertAccessible(page);
    await user.button("Delete other.toml").click();
    await user.button("Delete for good other.toml").click();
    assert.equal(await page.locator(".row").count(), 1);
    await user.button(/^small\.toml/).click();
    assert.equal(await user.download("small.toml"), text);
  },
);

scene("two tabs on one draft keep both edits", linkTo(SMALL), {}, async (user, page) => {
  await user.idle();
  const other = await page.context().newPage();
  await other.goto(ADDRESS);
  await other.getByRole("slider", { name: "Load" }).press("End");
  await other.locator("pre", { hasText: "scale = 10" }).waitFor();
  await user.slide("Load", "Home", "0.1× every rate");
  await user.idle();
  const drafts = await page.evaluate(() => Object.values(localStorage).map((json) => JSON.parse(json).text));
  assert.deepEqual(drafts.map((text) => text.match(/scale = (.*)/)[1]).toSorted(), ["0.1", "10"]);
});

const MARKUP = "</script><img src=//example.invalid/ onerror=alert(1)>";
const MARKED_UP = SMALL.replace("Small", MARKUP).replace("Will", MARKUP).replaceAll('"all"', `"${MARKUP}"`);

scene("a link stays text, and is held to the limits", linkTo(MARKED_UP, { name: MARKUP }), {}, async (user, page) => {
  await lead(user.report);
  assert.equal(await page.locator("h1").innerText(), MARKUP);
  await page.goto(linkTo("#".repeat(5 << 20)));
  await page.getByText("a scenario has at most 4 MB").waitFor();
  await page.goto(linkTo(SMALL).slice(0, -30));
  await page.getByText("damaged or cut short").waitFor();
  await page.goto(linkTo(SMALL.replace("sort_key", "partitions = 9000000\nsort_key")));
  assert.match(await page.getByRole("alert").innerText(), /partitions in one table or index, which is the limit/);
  await page.goto(linkTo(`${SMALL}[strategies.a]\nset."limits.partitions" = 9000000\n`));
  await page.getByText("This link changes the limits").waitFor();
  await page.reload();
  await page.getByText("This link changes the limits").waitFor();
  assert.equal(await page.locator("iframe").count(), 0);
  await user.button("Start").click();
  assert.match(await lead(user.report), /does not hold/);
});

scene(
  "long work shows progress, leaves the page alive and can be cancelled",
  linkTo(ENDLESS),
  {},
  async (user, page) => {
    await page.waitForFunction(() => document.querySelector("progress")?.value > 0);
    assert.equal(await user.download("small.toml"), ENDLESS);
    await user.button("Cancel").click();
    await user.button("Start").waitFor();
    await user.button("Text").click();
    await editor(page).fill(SMALL);
    assert.match(await lead(user.report), /does not hold/);
  },
);

test("running out of memory is a message, and the text is kept", async (t) => {
  // 192 MB, to run out soon. Unpacking the simulator takes about a third of that.
  const cramped = await launch("--js-flags=--wasm-max-mem-pages=3072");
  t.after(() => cramped.close());
  const text = SMALL.replace('"5s"', '"2h"').replace("1500", "900");
  const user = await visit(cramped, linkTo(text));
  assert.match(await user.page.getByRole("alert").innerText(), /ran out of memory/);
  assert.equal(await user.download("small.toml"), text);
  await user.button("Text").click();
  await editor(user.page).fill(SMALL);
  assert.match(await lead(user.report), /does not hold/);
});

scene("the keyboard reaches the controls, the heat map and the dialogs", linkTo(SMALL), {}, async (user, page) => {
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((it) => it.matches(":focus"))); presses++) {
      assert.ok(presses < 40);
      await page.keyboard.press("Tab");
    }
  };
  await lead(user.report);
  await tabTo(user.button("Examples"));
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await page.locator("button:focus", { hasText: "Examples" }).waitFor();
  await tabTo(page.getByRole("slider", { name: "Shards" }));
  await page.keyboard.press("End");
  await lead(user.change);
  await tabTo(user.change.locator(".cells:visible").first());
  assert.match(await user.change.locator("#tip").innerText(), /Peak load/);
});

for (const colorScheme of ["light", "dark"]) {
  scene(`a ${colorScheme} phone is worked by touch`, linkTo(SMALL), { ...PHONE, colorScheme }, async (user, page) => {
    await lead(user.report);
    await assertAccessible(page);
    await user.button("Controls").tap();
    await page.getByRole("slider", { name: "Shards" }).tap();
    await lead(user.change);
    await user.idle();
    await assertAccessible(page);
    await user.button("Text").tap();
    await assertAccessible(page);
    await user.button("Hide").tap();
    await user.change.locator(".cells:visible").first().tap();
    assert.match(await user.change.locator("#tip").innerText(), /Peak load/);
  });
}

scene("a report is shown though it is laid out late, with no event", linkTo(SMALL), {}, async (user, page) => {
  await lead(user.report);
  await page.addInitScript(() => {
    if (window === parent) return;
    HTMLHtmlElement.prototype.getBoundingClientRect = () => new DOMRect();
    setTimeout(() => delete HTMLHtmlElement.prototype.getBoundingClientRect, 1000);
  });
  await page.reload();
  assert.match(await lead(user.report), /does not hold/);
});

scene("printing gives the report, and no control", linkTo(SMALL), {}, async (user, page) => {
  await lead(user.report);
  const printed = textOfPdf(await page.pdf());
  assert.match(printed, /does not hold[^]*demand on each partition[^]*Assumptions/);
  assert.doesNotMatch(printed, /Your files/);
});
