// One open scenario and its answers: what is simulated when, and what is on show.
import type { Answer, Fault, Job, Plan, Progress } from "./calls";
import { Cancelled, type Simulator, faultOf } from "./simulator";
import type { Move, Workspace } from "./workspace";

const TYPING_PAUSE_MS = 500;
/** The whole report waits for a control to come to rest. */
const REST_MS = 700;
/** A run this young is left to end, so that a dragged control shows answers on its way. */
const PATIENCE_MS = 1000;

/** A text, and the strategy that is chosen in it. */
interface Version {
  text: string;
  strategy: string;
}

export interface Shown extends Answer {
  /** What it answers. A plan only adds a strategy, so advice also stands for each text with one applied. */
  of: [Version, ...Version[]];
  seconds: number | undefined;
}

export class Session {
  shown: Partial<Record<Job, Shown>> = {};
  /** The scenario before the controls moved, and a result that holds its run. */
  baseline: (Version & { json?: string }) | undefined;
  change: (Version & { html: string }) | undefined;
  fault: Fault | undefined;
  /** Set while the simulator works, or is about to. */
  progress: Progress | undefined;
  /** The table or index that the controls change. */
  resource: string | undefined;

  #moves = new Map<string, Move>();
  #isChangeWanted = false;
  #timer: number | undefined;
  #changeBeganAtMs: number | undefined;
  /** Counts interruptions, so that work which was overtaken can tell. */
  #turn = 0;

  constructor(
    readonly workspace: Workspace,
    private readonly simulator: Simulator,
    private readonly redraw: () => void,
  ) {}

  get hasBegun(): boolean {
    return this.#turn > 0;
  }

  get isEditing(): boolean {
    return this.#moves.size > 0;
  }

  /** A link that changes the limits is not run until its reader says so. */
  get isHeld(): boolean {
    return this.workspace.draft.isFromLink && this.workspace.outline?.setsLimits === true;
  }

  get answer(): Shown | undefined {
    return this.shown[this.workspace.draft.job];
  }

  get isAnswerCurrent(): boolean {
    return this.#current(this.workspace.draft.job) !== undefined;
  }

  get isChangeCurrent(): boolean {
    return this.change?.text === this.workspace.draft.text && this.change.strategy === this.workspace.draft.strategy;
  }

  show(job: Job, answer: Answer, of: Version, seconds?: number): void {
    this.shown[job] = { ...answer, of: [of], seconds };
    this.resource ??= answer.blamed ?? undefined;
  }

  /** Reads the text again, and answers it. A search is made only where it `isAsked` for. */
  async refresh(isAsked: boolean): Promise<void> {
    const turn = this.#begin("reading");
    await this.workspace.readOutline();
    if (turn === this.#turn) await this.#simulate(isAsked);
  }

  /** A browser compiles code as it is used. Where the answer came ready made, one run now makes the first move quick. */
  warmUp(): void {
    const { source, draft } = this.workspace;
    if (this.progress || !this.answer) return;
    const request = { source, strategy: draft.strategy, before: { json: this.answer.json, strategy: draft.strategy } };
    this.simulator.ask("change", request).catch(() => undefined);
  }

  type(text: string): void {
    this.workspace.update({ text });
    this.baseline = this.change = undefined;
    this.#begin("reading");
    this.#after(TYPING_PAUSE_MS, () => this.refresh(false));
  }

  ask(job: Job): void {
    this.workspace.update({ job, isFromLink: false });
    // The answer goes at the top. The baseline stays, for the next move.
    this.change = undefined;
    this.#isChangeWanted = false;
    void this.refresh(true);
  }

  choose(strategy: string): void {
    this.workspace.update({ strategy });
    this.keep();
  }

  focusOn(resource: string): void {
    this.resource = resource;
    this.redraw();
  }

  async setFiles(files: File[]): Promise<void> {
    this.shown = {};
    this.baseline = this.change = undefined;
    void this.workspace.setFiles(files);
    await this.refresh(true);
  }

  /** Of the moves of one control that are waiting, only the last is made. */
  async move(control: string, move: Move): Promise<void> {
    const wasEditing = this.isEditing;
    this.#moves.set(control, move);
    if (wasEditing) return this.redraw();
    this.#pinBaseline();
    this.#isChangeWanted = true;
    if (this.#changeBeganAtMs === undefined) this.#begin("running");
    else this.redraw();
    const turn = this.#turn;
    try {
      for (const [name, next] of this.#moves) {
        await this.workspace.make(next(this.workspace.outline?.settings ?? {}));
        const latest = this.#moves.get(name);
        this.#moves.delete(name);
        if (latest && latest !== next) this.#moves.set(name, latest);
      }
    } catch (error) {
      this.#moves.clear();
      return this.#fail(error);
    }
    const waitMs = (this.#changeBeganAtMs ?? -Infinity) + PATIENCE_MS - performance.now();
    if (turn === this.#turn) this.#after(Math.max(0, waitMs), () => this.#simulate(false));
    this.redraw();
  }

  async apply(plan: Plan): Promise<void> {
    const advice = this.shown.advise;
    if (!advice) return;
    this.baseline = { ...advice.of[0] };
    await this.move("plan", () => ({ plan }));
    advice.of.push(this.workspace.draft);
    this.redraw();
  }

  /** Puts the text back as it was before the controls moved. */
  undo(): void {
    if (this.baseline) this.workspace.update({ text: this.baseline.text, strategy: this.baseline.strategy });
    this.keep();
  }

  keep(): void {
    this.baseline = this.change = undefined;
    void this.refresh(false);
  }

  cancel(): void {
    this.workspace.cancel();
    this.#interrupt();
    this.redraw();
  }

  #current(job: Job): Shown | undefined {
    const { text, strategy } = this.workspace.draft;
    const isThis = (of: Version): boolean => of.text === text && (job === "compare" || of.strategy === strategy);
    return this.shown[job]?.of.some(isThis) ? this.shown[job] : undefined;
  }

  #pinBaseline(): void {
    const { text, strategy } = this.workspace.draft;
    const known = [this.#current("run"), this.#current("compare")].find((it) => it?.strategies.includes(strategy));
    if (!this.workspace.outline?.isModel) this.baseline ??= { text, strategy, json: known?.json };
  }

  #after(waitMs: number, step: () => Promise<void>): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void step(), waitMs);
  }

  #interrupt(): void {
    this.#turn++;
    clearTimeout(this.#timer);
    this.simulator.cancel();
    this.progress = this.#changeBeganAtMs = undefined;
  }

  #begin(stage: string): number {
    this.#interrupt();
    this.progress = { stage, shareDone: 0 };
    this.redraw();
    return this.#turn;
  }

  #fail(error: unknown): void {
    if (error instanceof Cancelled) return;
    this.progress = this.#changeBeganAtMs = undefined;
    this.fault = faultOf(error);
    this.redraw();
  }

  /** What the controls changed comes first, since it takes one run. */
  async #simulate(isAsked: boolean): Promise<void> {
    // The end of the edit brings it here again.
    if (this.isEditing) return;
    if (this.isHeld) return this.cancel();
    this.#begin("running");
    try {
      if (this.baseline && this.#isChangeWanted && !this.isChangeCurrent) {
        await this.#showChange(this.baseline);
        this.#after(this.isChangeCurrent ? REST_MS : 0, () => this.#simulate(isAsked));
      } else {
        await this.#showAnswer(isAsked);
        this.progress = undefined;
      }
      this.redraw();
    } catch (error) {
      this.#fail(error);
    }
  }

  async #showChange(baseline: Version & { json?: string }): Promise<void> {
    const { source, files, draft } = this.workspace;
    const { text, strategy } = draft;
    this.#changeBeganAtMs = performance.now();
    const earlier = { source: { ...source, text: baseline.text }, job: "run" as const, strategy: baseline.strategy };
    baseline.json ??= (await this.simulator.ask("work", earlier, files)).json;
    const before = { json: baseline.json, strategy: baseline.strategy };
    this.change = { text, strategy, html: await this.simulator.ask("change", { source, strategy, before }, files) };
    this.fault = this.#changeBeganAtMs = undefined;
  }

  async #showAnswer(isAsked: boolean): Promise<void> {
    const { source, files, draft } = this.workspace;
    const { job, strategy } = draft;
    if (!this.isAnswerCurrent && (isAsked || job === "run" || job === "compare")) {
      const beganAtMs = performance.now();
      const answer = await this.simulator.ask("work", { source, job, strategy }, files);
      this.show(job, answer, draft, (performance.now() - beganAtMs) / 1000);
    } else if (!this.isAnswerCurrent) {
      await this.simulator.ask("check", { source }, files);
    }
    this.fault = this.#current(job)?.stop ?? undefined;
  }
}
