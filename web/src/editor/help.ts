// Completion and help, from hotshard's JSON Schema.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import type { Schema } from "../calls";
import { placeAfter } from "./place";

/** A schema, with all that it refers to, may be, or is a list of. */
function forms(root: Schema, schema: Schema | boolean | undefined): Schema[] {
  if (typeof schema !== "object") return [];
  const referred = root.definitions?.[schema.$ref?.split("/").at(-1) ?? ""];
  const others = [referred, schema.items, schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [schema, ...others.flatMap((other) => forms(root, other))];
}

function formsAt(root: Schema, path: string[]): Schema[] {
  const child = ({ properties = {}, additionalProperties }: Schema, key: string): Schema[] =>
    forms(root, Object.hasOwn(properties, key) ? properties[key] : additionalProperties);
  return path.reduce((found, key) => found.flatMap((form) => child(form, key)), [root]);
}

function describe(found: Schema[]): string | undefined {
  return found.find((form) => form.description)?.description;
}

function keys(root: Schema, found: Schema[]): Completion[] {
  const properties = new Map(found.flatMap((form) => Object.entries(form.properties ?? {})));
  return [...properties].map(([label, schema]) => ({ label, info: describe(forms(root, schema)) }));
}

function values(found: Schema[]): Completion[] {
  return found.flatMap((form) => {
    const choices = form.enum ?? ([form.type].flat().includes("boolean") ? [true, false] : [form.const ?? []].flat());
    return choices.map((choice) => ({ label: JSON.stringify(choice), info: form.description }));
  });
}

export function complete(root: Schema, context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/(?:(?<=[=,[]\s*)")?[\w-]*/);
  if (!word || (word.text === "" && !context.explicit)) return null;
  const { path, wants } = placeAfter(context.state.sliceDoc(0, word.from));
  if (wants === "nothing") return null;
  const found = formsAt(root, path);
  if (wants === "key") return { from: word.from, options: keys(root, found) };
  const rest = /^[\w-]*"/.exec(context.state.sliceDoc(word.to, context.state.doc.lineAt(word.to).to))?.[0] ?? "";
  const options = values(found).filter(({ label }) => label.startsWith(word.text) || label.startsWith(`"${word.text}`));
  return { from: word.from, to: word.to + rest.length, options, filter: false };
}

/** The key at this position, or the key whose value is there, and what it means. */
export function explain(root: Schema, state: EditorState, position: number): string | undefined {
  const line = state.doc.lineAt(position);
  const start = position - (/[\w-]*$/.exec(state.sliceDoc(line.from, position))?.[0].length ?? 0);
  const { path, wants } = placeAfter(state.sliceDoc(0, start));
  if (wants === "key") path.push(/^[\w-]*/.exec(state.sliceDoc(start, line.to))?.[0] ?? "");
  const meaning = wants !== "nothing" && path.at(-1) && describe(formsAt(root, path));
  return meaning ? `\`${path.at(-1)}\`: ${meaning}` : undefined;
}
