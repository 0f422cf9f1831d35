// The editor, with a line beneath it for the fault or for help on the key at the cursor.
import type { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Library } from "../calls";
import { goToLine, newView, showFault, showText } from "../editor/view";
import type { Session } from "../session";
import { Prose } from "./parts";

interface Props {
  session: Session;
  schemas: Library["schemas"];
  /** A new object each time that a line is asked for. */
  wanted: { line: number } | undefined;
}

export function Editor({ session, schemas, wanted }: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const [help, setHelp] = useState<string | undefined>(undefined);
  const { workspace } = session;
  const { text, name } = workspace.draft;
  const fault = session.fault?.file === name ? session.fault : undefined;
  useLayoutEffect(() => {
    if (!holder.current) return undefined;
    const made = newView(holder.current, workspace.draft.text, {
      schema: () => (workspace.outline?.isModel ? schemas.model : schemas.scenario),
      // CodeMirror takes no update while it tells of one, and a redraw may make one.
      onType: (typed) => queueMicrotask(() => session.type(typed)),
      onHelp: setHelp,
    });
    view.current = made;
    return () => made.destroy();
  }, [session]);
  useLayoutEffect(() => view.current && showText(view.current, text), [text]);
  useLayoutEffect(() => view.current && showFault(view.current, fault), [fault]);
  useLayoutEffect(() => view.current && wanted && goToLine(view.current, wanted.line), [wanted]);
  return (
    <>
      <div class="editor" ref={holder} />
      <p class={fault ? "help is-fault" : "help"}>
        <Prose
          text={
            fault
              ? `${fault.line ? `Line ${fault.line}: ` : ""}${fault.message}${fault.fix ? `. Fix: ${fault.fix}` : ""}`
              : (help ?? "Put the cursor on a key to see what it means. Ctrl+Space lists what can go there.")
          }
        />
      </p>
    </>
  );
}
