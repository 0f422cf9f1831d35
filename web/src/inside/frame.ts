// Added to a report that is shown in a frame, so that it reads as a part of the page.

export interface FromFrame {
  heightPx?: number;
  /** Files are being dragged over it. */
  isDragging?: true;
  /** Which of its `details` are open, by their positions. */
  openFolds?: number[];
}

const RETRY_MS = 20;
let retry: number | undefined;

const send = (message: FromFrame): void => parent.postMessage(message, "*");

/** Chromium may lay a frame out only after it has loaded, and sends it no event for that while it is off screen. */
function measure(): void {
  clearTimeout(retry);
  const heightPx = innerWidth > 0 ? Math.ceil(document.documentElement.getBoundingClientRect().height) : 0;
  if (heightPx > 0) send({ heightPx });
  else retry = setTimeout(measure, RETRY_MS);
}

// The page has these landmarks itself.
const main = document.querySelector("main");
main?.replaceWith(...main.childNodes);
document.querySelector("footer")?.remove();

measure();
addEventListener("resize", measure);
new ResizeObserver(measure).observe(document.documentElement);
addEventListener("dragenter", (event) => event.dataTransfer?.types.includes("Files") && send({ isDragging: true }));

const folds = [...document.querySelectorAll("details")];
addEventListener("toggle", () => send({ openFolds: folds.flatMap((fold, at) => (fold.open ? [at] : [])) }), true);

// In a frame with no address, a link to a heading would load the page around it.
addEventListener("click", (event) => {
  const address = (event.target as Element).closest("a")?.getAttribute("href");
  const target = address?.startsWith("#") && document.getElementById(address.slice(1));
  if (!target) return;
  event.preventDefault();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
});
