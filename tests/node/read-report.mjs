// Reads a report at each width, in each theme and on paper, and lists whatever is wrong with it.
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { report } from "./browser.mjs";

// 861 is the narrowest screen that gets the wide layout.
const SCREENS = [[390, "light"], [390, "dark"], [861, "dark"], [1280, "light"]];
const A4_LESS_MARGINS = 703;

function layoutFaults() {
  const faults = [];
  const name = (element) => `${element.tagName} ${element.textContent.trim().slice(0, 40)}`;
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const element of document.querySelectorAll("main *:not(svg *)")) {
    if (element.getBoundingClientRect().right > innerWidth) faults.push(`off the page: ${name(element)}`);
    if (element.clientWidth && element.scrollWidth > element.clientWidth + 1) faults.push(`cut: ${name(element)}`);
  }
  return faults;
}

// Axe does not judge the text in a picture.
function chartFaults(isDark) {
  const luminance = (colour) => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/\d+/g).map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const paper = luminance(getComputedStyle(document.body).backgroundColor);
  const contrast = (element) => {
    const ink = luminance(getComputedStyle(element).fill);
    return (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05);
  };
  const faults = isDark === paper < 0.1 ? [] : ["the theme is not followed"];
  for (const svg of [...document.querySelectorAll(".tile svg")].filter((svg) => svg.checkVisibility())) {
    const frame = svg.getBoundingClientRect();
    for (const text of svg.querySelectorAll("text")) {
      const [box, words] = [text.getBoundingClientRect(), text.textContent.trim()];
      if (text.getAttribute("font-size") * svg.getScreenCTM().a < 10) faults.push(`too small: ${words}`);
      if (contrast(text) < 4.5) faults.push(`too faint: ${words}`);
      if (box.left < frame.left - 1 || box.right > frame.right + 1) faults.push(`cut: ${words}`);
    }
    const isLeftWhite = (shape) => luminance(getComputedStyle(shape).fill) > 0.9;
    if (isDark && [...svg.querySelectorAll("rect, polygon")].some(isLeftWhite)) faults.push("a chart is white");
  }
  return faults;
}

// Each table, and each panel that is meant for paper, gets a word at its start and at its end, which must be found on one sheet.
function markEnds() {
  const style = "font-size: 3px; white-space: nowrap";
  const mark = (textContent) => Object.assign(document.createElement("span"), { textContent, style });
  const wholes = [...document.querySelectorAll("table, .tile:not(.unprinted *)")];
  wholes.forEach((whole, number) => {
    (whole.querySelector("th") ?? whole).prepend(mark(` start${number}x `));
    (whole.querySelector("tbody tr:last-child td:last-child") ?? whole).append(mark(` end${number}x `));
  });
  return wholes.map((whole) => whole.textContent.replace(/\s+/g, " ").slice(0, 60));
}

async function paperFaults(page) {
  const wholes = await page.evaluate(markEnds);
  const input = await page.pdf({ format: "A4" });
  const sheets = execFileSync("pdftotext", ["-raw", "-", "-"], { input, encoding: "utf8" }).split("\f");
  const isWhole = (number) => sheets.some((sheet) => sheet.includes(`start${number}x`) && sheet.includes(`end${number}x`));
  return wholes.filter((_, number) => !isWhole(number)).map((whole) => `paper: cut or missing: ${whole}`);
}

await report(async (open) => {
  const page = await open({ viewport: { width: 1280, height: 800 } });
  const seen = await page.evaluate(() => ({
    title: document.querySelector("h1").textContent,
    order: [...document.querySelectorAll("main > :is(.answer, figure, #what-to-do, nav)")].map(
      (part) => part.id || part.className || "nav",
    ),
    contents: [...document.querySelectorAll("nav a")].map((link) => document.querySelector(`${link.hash} h2`).textContent),
    openCharts: [...document.querySelectorAll("figure")].filter((it) => it.checkVisibility()).map((it) => it.id),
    openText: document.body.innerText,
    height: document.documentElement.scrollHeight,
    injected: document.querySelectorAll("img, i").length,
  }));
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy" }).first().click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  const faults = await paperFaults(page);
  await page.reload();
  await page.evaluate(axe.source);
  await page.evaluate(() => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
  for (const [width, colorScheme] of SCREENS) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => axe.run({ exclude: "svg *" }, { resultTypes: ["violations"] }));
    const found = [
      ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`),
      ...(await page.evaluate(layoutFaults)),
      ...(await page.evaluate(chartFaults, colorScheme === "dark")),
    ];
    faults.push(...found.map((fault) => `${width} ${colorScheme}: ${fault}`));
  }
  await page.evaluate(() => document.querySelectorAll(".unprinted").forEach((fold) => (fold.open = false)));
  await page.setViewportSize({ width: A4_LESS_MARGINS, height: 800 });
  await page.emulateMedia({ media: "print" });
  faults.push(...(await page.evaluate(layoutFaults)).map((fault) => `paper: ${fault}`));
  const shownCharts = () => [...document.querySelectorAll("figure")].filter((it) => it.checkVisibility()).map((it) => it.id);
  const printedCharts = await page.evaluate(shownCharts);
  await page.evaluate(() => document.querySelectorAll(".unprinted").forEach((fold) => (fold.open = true)));
  const printedOnceOpened = await page.evaluate(shownCharts);
  return { ...seen, copied, printedCharts, printedOnceOpened, faults: [...new Set(faults)] };
});
