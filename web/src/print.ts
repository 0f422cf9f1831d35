// Printing gives the report alone. Browsers cut a tall frame badly, so the report is put in the page meanwhile.

export function printReports(currentReport: () => string | undefined): void {
  const paper = document.getElementById("paper");
  addEventListener("beforeprint", () => {
    const html = currentReport() ?? "<p>There is no report of this scenario as it now stands. Run it, and print again.";
    // Scripts that are parsed in this way never run.
    const report = new DOMParser().parseFromString(html, "text/html");
    const opened = document.querySelector<HTMLElement>('iframe[title="Report"]')?.dataset.openFolds?.split(" ") ?? [];
    report.querySelectorAll("details").forEach((fold, at) => {
      fold.open = !fold.matches(".unprinted") || opened.includes(String(at));
    });
    paper?.replaceChildren(...report.head.querySelectorAll("style"), ...report.body.children);
  });
  addEventListener("afterprint", () => paper?.replaceChildren());
}
