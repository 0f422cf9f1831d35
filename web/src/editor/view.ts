// CodeMirror, set up for a scenario.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Fault, Schema } from "../calls";
import { complete, explain } from "./help";

const FROM_OUTSIDE = Annotation.define<true>();

export interface Listener {
  schema: () => Schema;
  onType: (text: string) => void;
  onHelp: (help: string | undefined) => void;
}

export function newView(parent: Element, text: string, listener: Listener): EditorView {
  const extensions = [
    lineNumbers(),
    highlightSpecialChars(),
    history(),
    keymap.of([...defaultKeymap, ...historyKeymap]),
    StreamLanguage.define(toml),
    syntaxHighlighting(classHighlighter),
    autocompletion({ override: [(context) => complete(listener.schema(), context)], icons: false }),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "The scenario's text", tabindex: "0" }),
    // The page takes a dropped file, so the editor must not paste it too.
    EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    EditorView.updateListener.of(({ docChanged, selectionSet, state, transactions }) => {
      if (docChanged && !transactions.some((it) => it.annotation(FROM_OUTSIDE))) listener.onType(state.doc.toString());
      if (docChanged || selectionSet) listener.onHelp(explain(listener.schema(), state, state.selection.main.head));
    }),
  ];
  return new EditorView({ parent, doc: text, extensions });
}

/** Replaces only what differs, so that the cursor and the scroll stay. */
export function showText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  let from = 0;
  while (old[from] === text[from]) from++;
  let tail = 0;
  while (from + tail < Math.min(old.length, text.length) && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
  view.dispatch({ changes, annotations: FROM_OUTSIDE.of(true) });
}

export function showFault(view: EditorView, fault: Fault | undefined): void {
  const line = fault?.line && view.state.doc.line(Math.min(fault.line, view.state.doc.lines));
  const message = [fault?.message, fault?.fix && `Fix: ${fault.fix}`].filter(Boolean).join("\n");
  view.dispatch(setDiagnostics(view.state, line ? [{ from: line.from, to: line.to, severity: "error", message }] : []));
}

export function goToLine(view: EditorView, number: number): void {
  const { from } = view.state.doc.line(Math.min(number, view.state.doc.lines));
  view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
}
