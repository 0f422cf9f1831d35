// Describes the heat-map cell that is pointed at, tapped or reached with the keyboard.
(() => {
  const tip = document.getElementById("tip");
  const outline = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  outline.id = "cell";
  const figure = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 1 });
  const between = (edges, at) => edges.findIndex((edge, next) => next > 0 && edges[next - 1] <= at && at < edge) - 1;
  const within = (value, last) => Math.max(0, Math.min(value, last));
  // Across, then down.
  const MOVES = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
    Home: [-Infinity, 0],
    End: [Infinity, 0],
    PageUp: [0, -10],
    PageDown: [0, 10],
  };

  function clock(seconds, panel) {
    if (panel.start_s) return `${new Date(1000 * (panel.start_s + seconds)).toISOString().slice(11, 19)} UTC`;
    if (panel.elapsed_s <= 300 || seconds < 1) return `${figure(seconds)} s`;
    const parts = [[seconds / 3600, "h"], [(seconds / 60) % 60, "min"], [seconds % 60, "s"]];
    return parts.filter(([count]) => count >= 1).map(([count, unit]) => `${Math.floor(count)} ${unit}`).join(" ");
  }

  function describe(panel, column, band) {
    const [partition, demand, refusals, key] = panel.cells[band * (panel.xs.length - 1) + column];
    const [from, until] = [column, column + 1].map((edge) => Math.min(edge * panel.column_s, panel.elapsed_s));
    return [
      panel.texts[partition],
      `Time: ${clock(from, panel)} to ${clock(until, panel)}${panel.start_s ? "" : " into the run"}`,
      `Peak load: ${figure(demand)} ${panel.direction} units/s, ${figure((100 * demand) / panel.ceiling)}% of the ceiling`,
      `Refusals: ${figure(refusals)}`,
      `Hottest key: ${panel.texts[key] || "none stood out"}`,
    ].join("\n");
  }

  function close() {
    tip.textContent = "";
    outline.remove();
  }

  // The tip is placed on the page, not on the screen, so that it stays with its cell.
  function open(svg, panel, column, band) {
    const [x, y] = [panel.xs[column], panel.ys[band]];
    const box = { x, y, width: panel.xs[column + 1] - x, height: panel.ys[band + 1] - y };
    for (const [name, value] of Object.entries(box)) outline.setAttribute(name, value);
    if (outline.parentNode !== svg) svg.append(outline);
    tip.textContent = describe(panel, column, band);
    tip.style.left = "0";
    const cell = outline.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = cell.bottom + 8 + tip.offsetHeight < clientHeight;
    tip.style.left = `${scrollX + 4 + within(cell.left, clientWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${scrollY + (fitsBelow ? cell.bottom + 8 : cell.top - tip.offsetHeight - 8)}px`;
  }

  for (const map of document.querySelectorAll(".cells")) {
    const [svg, panel] = [map.querySelector("svg"), JSON.parse(map.querySelector("script").textContent)];
    const [columns, bands] = [panel.xs.length - 1, panel.ys.length - 1];
    let [column, band] = [panel.worst % columns, Math.floor(panel.worst / columns)];
    const point = (event) => {
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      const cell = [between(panel.xs, at.x), between(panel.ys, at.y)];
      if (Math.min(...cell) < 0) return close();
      if (event.type === "click") [column, band] = cell;
      open(svg, panel, ...cell);
    };
    map.addEventListener("click", point);
    map.addEventListener("pointermove", (event) => event.pointerType === "mouse" && point(event));
    map.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && close());
    map.addEventListener("focus", () => map.matches(":focus-visible") && open(svg, panel, column, band));
    map.addEventListener("blur", close);
    map.addEventListener("keydown", (event) => {
      const move = MOVES[event.key];
      if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      [column, band] = [within(column + move[0], columns - 1), within(band + move[1], bands - 1)];
      open(svg, panel, column, band);
    });
  }
  addEventListener("pointerdown", (event) => event.target.closest(".cells") || close());
  addEventListener("keydown", (event) => event.key === "Escape" && close());
  addEventListener("resize", close);
})();
