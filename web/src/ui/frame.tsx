// One of the library's pages, in a frame that can reach nothing of this one and is as tall as its content.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { FromFrame } from "../inside/frame";

export const FILE_DRAG = "file-drag";

export function Frame({ html, title, isStale }: { html: string; title: string; isStale: boolean }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const frame = document.createElement("iframe");
    frame.title = title;
    frame.className = "is-loading";
    frame.allow = "clipboard-write *";
    frame.sandbox.add("allow-scripts");
    frame.srcdoc = `${html}<style>${FRAME_STYLE}</style><script>${FRAME_SCRIPT}</script>`;
    const hear = ({ source, data }: MessageEvent<FromFrame>): void => {
      if (source !== frame.contentWindow) return;
      if (data.isDragging) dispatchEvent(new Event(FILE_DRAG));
      if (data.openFolds) frame.dataset.openFolds = data.openFolds.join(" ");
      if (!data.heightPx) return;
      frame.style.height = `${data.heightPx}px`;
      // The page before it stays until now, so that nothing flashes.
      frame.className = "";
      while (frame.previousSibling) frame.previousSibling.remove();
    };
    addEventListener("message", hear);
    holder.current?.append(frame);
    return () => removeEventListener("message", hear);
  }, [html, title]);
  return <div ref={holder} class={isStale ? "frame is-stale" : "frame"} inert={isStale} />;
}
