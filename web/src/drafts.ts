// Work that is kept in this browser. Text is saved at once, in local storage; files are in IndexedDB.
import { createStore, del, get, set } from "idb-keyval";
import type { Linked } from "./link";

const PREFIX = "hotshard.draft.";
const OPEN = "hotshard.open";
const FILES = createStore("hotshard", "files");

export interface Draft extends Linked {
  id: string;
  /** False for an example that has not been changed, which need not be listed. */
  isWork: boolean;
  /** It came in a link, and has not yet been run by choice. */
  isFromLink: boolean;
  fileNames: string[];
  savedAtMs: number;
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** A name that is safe in any folder. */
export function fileName(wanted: string): string {
  const stem = wanted.replace(/\.\w+$/, "").replaceAll(/[^\p{L}\p{N}_]+/gu, "-");
  return `${stem.slice(0, 60).replaceAll(/^-|-$/g, "") || "scenario"}.toml`;
}

/** A browser may refuse storage, or run out of it. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function read(id: string): Draft | undefined {
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + id) ?? "") as Draft);
}

/** The newest first. */
export function allDrafts(): Draft[] {
  const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
  return keys.flatMap((key) => read(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.savedAtMs - a.savedAtMs);
}

/** What this tab had open, or else the newest work. */
export function lastDraft(): Draft | undefined {
  return attempt(() => JSON.parse(sessionStorage.getItem(OPEN) ?? "") as Draft) ?? allDrafts()[0];
}

/** Whether another tab has changed it. */
export function isOvertaken(draft: Draft): boolean {
  return (read(draft.id) ?? draft).text !== draft.text;
}

/** False where work could not be saved. */
export function save(draft: Draft): boolean {
  const json = JSON.stringify(draft);
  if (!attempt(() => (sessionStorage.setItem(OPEN, json), true))) attempt(() => sessionStorage.removeItem(OPEN));
  return !draft.isWork || (attempt(() => (localStorage.setItem(PREFIX + draft.id, json), true)) ?? false);
}

export function remove(id: string): void {
  attempt(() => localStorage.removeItem(PREFIX + id));
  del(id, FILES).catch(() => undefined);
}

export async function saveFiles(id: string, files: File[]): Promise<void> {
  await set(id, files, FILES);
}

export async function filesOf(draft: Draft): Promise<File[]> {
  return (draft.fileNames.length > 0 && (await get<File[]>(draft.id, FILES).catch(() => []))) || [];
}
