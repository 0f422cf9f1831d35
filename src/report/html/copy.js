// Gives each block of code a button that copies it.
(() => {
  const SHOWN_MS = 2000;
  for (const block of document.querySelectorAll("pre")) {
    const frame = Object.assign(document.createElement("div"), { className: "code" });
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy", ariaLive: "polite" });
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(`${block.textContent}\n`);
        button.textContent = "Copied";
      } catch {
        // A page from plain HTTP, or in a frame, may not use the clipboard.
        getSelection().selectAllChildren(block);
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), SHOWN_MS);
    });
    block.replaceWith(frame);
    frame.append(block, button);
  }
})();
