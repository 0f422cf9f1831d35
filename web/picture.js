// Takes the README's picture of the built page: `node web/picture.js`.
import { ADDRESS, inRepository, launch, visit } from "./tests/browser.js";

const browser = await launch();
const user = await visit(browser, ADDRESS, { viewport: { width: 1360, height: 860 } });
await user.slide("Shards", "ArrowRight", "256");
await user.idle();
await user.page.getByRole("slider", { name: "Shards" }).blur();
await user.page.screenshot({ path: inRepository("output/readme/playground.png"), animations: "disabled" });
await browser.close();
