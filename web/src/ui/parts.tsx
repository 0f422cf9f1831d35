// Small pieces that several views use.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Fault } from "../calls";

const COPIED_MS = 1800;

/** One of hotshard's sentences, in which names are between backticks. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

export function Notes({ notes }: { notes: string[] }): JSX.Element {
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li key={note}>
          <Prose text={note} />
        </li>
      ))}
    </ul>
  );
}

export function FaultBox({ fault, children }: { fault: Fault; children?: ComponentChildren }): JSX.Element {
  const place = [fault.file, fault.line && `line ${fault.line}`, fault.path].filter(Boolean).join(" · ");
  return (
    <div class="box fault" role="alert">
      <div>
        {place && <p class="small">{place}</p>}
        <p class="sentence">
          <Prose text={fault.message} />
        </p>
        {fault.fix && (
          <p>
            Fix: <Prose text={fault.fix} />
          </p>
        )}
      </div>
      {children}
    </div>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [outcome, setOutcome] = useState("");
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
      setTimeout(() => setOutcome(""), COPIED_MS);
    } catch {
      setOutcome("Select the text to copy it");
    }
  };
  return (
    <button class="primary" aria-live="polite" onClick={() => void copy()}>
      {outcome || label}
    </button>
  );
}

interface DialogProps {
  title: string;
  isWide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, isWide, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class={isWide ? "is-wide" : ""} aria-label={title} onClose={onClose}>
      <div class="bar">
        <h2>{title}</h2>
        <button onClick={onClose}>Close</button>
      </div>
      {children}
    </dialog>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: [Value, string][];
  onChoose: (value: Value) => void;
}

/** Radio buttons in a row. */
export function Choice<Value extends string>({ label, value, options, onChoose }: ChoiceProps<Value>): JSX.Element {
  return (
    <fieldset class="choice">
      <legend>{label}</legend>
      <div>
        {options.map(([option, words]) => (
          <label key={option}>
            <input type="radio" name={label} checked={option === value} onChange={() => onChoose(option)} />
            <span>{words}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
