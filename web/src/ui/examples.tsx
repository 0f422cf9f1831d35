// The dialog that opens an example, or earlier work.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Example } from "../calls";
import { type Draft, allDrafts, remove } from "../drafts";
import type { Playground } from "../playground";
import { Dialog } from "./parts";

interface Props {
  playground: Playground;
  onClose: () => void;
}

export function Examples({ playground, onClose }: Props): JSX.Element {
  const { examples, starter } = playground.library;
  const cards = (wanted: (example: Example) => boolean): JSX.Element => (
    <ul class="cards">
      {examples.filter(wanted).map((example) => (
        <li key={example.name}>
          <button onClick={() => (onClose(), void playground.openExample(example))}>
            <strong>{example.title ?? example.name}</strong> <span>{example.question}</span>
          </button>
        </li>
      ))}
    </ul>
  );
  return (
    <Dialog title="Examples" isWide onClose={onClose}>
      <h3>Will these keys hold?</h3>
      {cards((example) => !example.isModel && example.question !== null)}
      <h3>No keys yet: design them from access patterns</h3>
      {cards((example) => example.isModel)}
      <h3>Experiments that others ran on AWS</h3>
      {cards((example) => !example.isModel && example.question === null)}
      <h3>Your own design</h3>
      <button onClick={() => (onClose(), void playground.open({ name: "scenario", text: starter, isWork: false }))}>
        Start from a commented scenario
      </button>
    </Dialog>
  );
}

export function Drafts({ playground, onClose }: Props): JSX.Element {
  const [drafts, setDrafts] = useState(allDrafts);
  const [doomed, setDoomed] = useState("");
  const openId = playground.session.workspace.draft.id;
  const discard = ({ id }: Draft): void => {
    if (doomed !== id) return setDoomed(id);
    remove(id);
    setDrafts(allDrafts());
    const [first] = playground.library.examples;
    if (id === openId && first) void playground.openExample(first);
  };
  return (
    <Dialog title="Your work" onClose={onClose}>
      <p class="small">Whatever you change or open is kept here, in this browser alone.</p>
      {drafts.length === 0 && <p>There is nothing yet.</p>}
      <ul class="rows">
        {drafts.map((draft) => (
          <li key={draft.id}>
            <button class="row" onClick={() => (onClose(), void playground.open(draft))}>
              <strong>{draft.name}</strong>{" "}
              <span class="small">
                {new Date(draft.savedAtMs).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
                {draft.id === openId && " · open now"}
              </span>
            </button>
            <button onClick={() => discard(draft)}>
              {doomed === draft.id ? "Delete for good" : "Delete"} <span class="unseen">{draft.name}</span>
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
