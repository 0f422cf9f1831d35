// Each shipped scenario and model gives the page and the command the same result.json, to the byte.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { after, test } from "node:test";
import { command, inRepository, launch, linkTo, visit } from "./browser.js";

const browser = await launch();
after(() => browser.close());
const user = await visit(browser);
const names = readdirSync(inRepository("scenarios"), { recursive: true }).filter((name) => name.endsWith(".toml"));

test("the page lists every one", async () => {
  await user.button("Examples").click();
  assert.equal(await user.page.locator(".cards button").count(), names.length);
  await user.button("Close").click();
});

for (const name of names) {
  test(name, async () => {
    const path = inRepository(`scenarios/${name}`);
    const job = { models: "design", validation: "run" }[dirname(name)] ?? "compare";
    const stem = name.match(/([\w-]+)\.toml$/)[1];
    // The page has the examples' data beside them, as `init --example` does, so such a one is compared in that form.
    const hasData = readFileSync(path, "utf8").includes('"data/');
    const text = hasData ? await command(["init", "--example", stem]) : readFileSync(path, "utf8");
    const inPage = async () => {
      await user.page.goto(linkTo(text, { job, name: stem, strategy: "as-written" }));
      await user.opened(stem);
      return user.download("result.json");
    };
    const [expected, found] = await Promise.all([command([job, path, "--json", "--threads", "1"]), inPage()]);
    const same = hasData ? expected.replaceAll(inRepository("scenarios/data/"), "").replaceAll("data/", "") : expected;
    if (found !== same) assert.deepEqual(JSON.parse(found), JSON.parse(same));
    assert.ok(found === same, "the figures are equal, but not their text");
    assert.deepEqual(user.surprises, []);
  });
}
