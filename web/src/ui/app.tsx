// The page: its header, the pane of controls and text, the answer, and whichever dialog is open.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Plan } from "../calls";
import type { Playground } from "../playground";
import { Answer } from "./answer";
import { Controls } from "./controls";
import { Editor } from "./editor";
import { Drafts, Examples } from "./examples";
import { FILE_DRAG } from "./frame";
import { FileList, Import, withFiles } from "./import";
import { Code, Share } from "./share";

type Open = "examples" | "drafts" | "import" | "share" | "code";
type Pane = "controls" | "text";

/** Whether files are being dragged over the page. */
function useFileDrop(onDrop: (files: File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const drag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, drag);
    addEventListener(FILE_DRAG, () => setDragging(true));
    addEventListener("pointermove", () => setDragging(false));
  }, []);
  return isDragging;
}

export function App({ playground }: { playground: Playground }): JSX.Element {
  const { session, library } = playground;
  const [open, setOpen] = useState<Open | undefined>(undefined);
  const [pane, setPane] = useState<Pane>("controls");
  // On a phone the pane is a sheet, which starts down so that the answer shows.
  const [isRaised, setRaised] = useState(false);
  const [wanted, setWanted] = useState<{ line: number } | undefined>(undefined);
  const [plan, setPlan] = useState<Plan | undefined>(undefined);
  const [given, setGiven] = useState<File[]>([]);
  const isDragging = useFileDrop((files) => {
    setGiven((old) => withFiles(old, files));
    setOpen("import");
  });
  const close = (): void => {
    setOpen(undefined);
    setGiven([]);
  };
  const show = (next: Pane): void => {
    setPane(next);
    setRaised(true);
  };
  const showCode = (of?: Plan): void => {
    setPlan(of);
    setOpen("code");
  };
  const tab = (name: Pane, words: string): JSX.Element => (
    <button aria-pressed={pane === name} onClick={() => show(name)}>
      {words}
    </button>
  );
  return (
    <div class={`page shows-${pane}${isRaised ? " is-raised" : ""}`}>
      <header>
        <p class="brand">
          <strong>hotshard</strong> <span class="small">{VERSION}</span>
        </p>
        <p class="promise small">A DynamoDB key design, simulated in this page. Nothing leaves your browser.</p>
        <nav aria-label="Scenarios">
          <button onClick={() => setOpen("examples")}>Examples</button>
          <button onClick={() => setOpen("import")}>Your files</button>
          <button onClick={() => setOpen("drafts")}>Your work</button>
          <button onClick={() => setOpen("share")}>Share</button>
        </nav>
      </header>
      <aside aria-label="The scenario">
        <div class="tabs">
          {tab("controls", "Controls")}
          {tab("text", "Text")}
          <button class="lower" onClick={() => setRaised(false)}>
            Hide
          </button>
        </div>
        <div class="pane" hidden={pane !== "controls"}>
          <Controls key={session.workspace.draft.name} session={session} onCode={() => showCode()} />
        </div>
        <div class="pane is-text" hidden={pane !== "text"}>
          <FileList files={session.workspace.files} onFiles={(files) => void session.setFiles(files)} />
          <Editor session={session} schemas={library.schemas} wanted={wanted} />
        </div>
      </aside>
      <Answer playground={playground} onLine={(line) => (show("text"), setWanted({ line }))} onCode={showCode} />
      {open === "examples" && <Examples playground={playground} onClose={close} />}
      {open === "drafts" && <Drafts playground={playground} onClose={close} />}
      {open === "import" && <Import playground={playground} files={given} onFiles={setGiven} onClose={close} />}
      {open === "share" && <Share session={session} onClose={close} />}
      {open === "code" && <Code playground={playground} plan={plan} onClose={close} />}
      {isDragging && <div class="dropping">Drop to read them here</div>}
    </div>
  );
}
