// The scenario that is open: its text, its files and its outline. Every edit comes through here, and is saved.
import type { Change, Job, Outline, Plan, Settings, Source } from "./calls";
import * as drafts from "./drafts";
import type { Draft } from "./drafts";
import type { Simulator } from "./simulator";

/** The controls change a copy of a strategy, so that each name in the file goes on meaning what it says. */
export const OWN_STRATEGY = "my-design";

export type Edit = { key: string; value: unknown } | { changes: Change[] } | { plan: Plan };

/** An edit is worked out when its turn comes, from the settings as they then are. */
export type Move = (settings: Settings) => Edit;

export type Opening = Source & Partial<Draft>;

export class Workspace {
  draft: Draft;
  files: File[] = [];
  /** That of the last text that could be read. */
  outline: Outline | undefined;
  isOutlineCurrent = false;
  isSaved = true;

  constructor(
    private readonly simulator: Simulator,
    opening: Opening,
  ) {
    const blank = { id: drafts.newId(), strategy: "", isWork: true, isFromLink: false, fileNames: [], savedAtMs: 0 };
    const text = opening.text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
    this.draft = { ...blank, job: "compare", ...opening, name: drafts.fileName(opening.name), text };
    this.update({});
  }

  get source(): Source {
    return { name: this.draft.name, text: this.draft.text };
  }

  update(changes: Partial<Draft>): void {
    const isOvertaken = drafts.isOvertaken(this.draft);
    const isEdited = (changes.text ?? this.draft.text) !== this.draft.text;
    this.draft = { ...this.draft, ...changes, ...(isEdited && { isWork: true }), savedAtMs: Date.now() };
    // Two tabs with one draft each keep their own.
    if (isOvertaken) this.draft.id = drafts.newId();
    this.isSaved = drafts.save(this.draft);
    if (isOvertaken && this.files.length > 0) void this.setFiles(this.files);
  }

  async setFiles(files: File[]): Promise<void> {
    this.files = files;
    this.update({ fileNames: files.map((file) => file.name), isWork: true });
    await drafts.saveFiles(this.draft.id, files).catch(() => (this.isSaved = false));
  }

  /** A text that cannot be read leaves the outline as it was. Checking it then says why. */
  async readOutline(): Promise<void> {
    const request = { source: this.source, strategy: this.draft.strategy };
    const outline = await this.simulator.ask("outline", request, this.files).catch(() => undefined);
    if (request.source.text !== this.draft.text || request.strategy !== this.draft.strategy) return;
    this.isOutlineCurrent = outline !== undefined;
    if (!outline) return;
    this.outline = outline;
    const job: Job = outline.isModel ? "design" : this.draft.job === "design" ? "compare" : this.draft.job;
    this.update({ strategy: outline.strategy, job });
  }

  async make(edit: Edit): Promise<void> {
    const { source, files } = this;
    let { strategy } = this.draft;
    let text: string;
    if ("key" in edit) {
      text = await this.simulator.ask("set", { source, ...edit });
    } else if ("plan" in edit) {
      strategy = edit.plan.name;
      text = await this.simulator.ask("paste", { source, name: strategy, paste: edit.plan.paste });
    } else {
      const name = this.#ownName();
      text = await this.simulator.ask("vary", { source, strategy, name, changes: edit.changes }, files);
      strategy = name;
    }
    // What was typed meanwhile wins.
    if (source.text === this.draft.text) this.update({ text, strategy });
    await this.readOutline();
  }

  cancel(): void {
    this.simulator.cancel();
  }

  #ownName(): string {
    if (this.draft.strategy.startsWith(OWN_STRATEGY) && !this.draft.strategy.includes("+")) return this.draft.strategy;
    let name = OWN_STRATEGY;
    for (let number = 2; this.outline?.strategies.includes(name); number++) name = `${OWN_STRATEGY}-${number}`;
    return name;
  }
}
