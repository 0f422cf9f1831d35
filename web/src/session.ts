// One open scenario and its answers: what is simulated when, and what is on show.
import type { Answer, Fault, Job, Plan, Progress } from "./calls";
import { Cancelled, type Simulator, faultOf } from "./simulator";
import type { Move, Workspace } from "./workspace";

const TYPING_PAUSE_MS = 500;
/** The whole report waits for a control to come to rest. */
const REST_MS = 500;
/** A run this young is left to end, so that a dragged control shows answers on its way. */
const PATIENCE_MS = 400;

export interface Shown extends Answer {
  strategy: string;
  /** What it is the answer to. */
  key: string;
  seconds: number;
}

/** The scenario before the controls moved. */
interface Baseline {
  text: string;
  strategy: string;
  json: string | undefined;
}

export class Session {
  shown: Partial<Record<Job, Shown>> = {};
  baseline: Baseline | undefined;
  change: { html: string; key: string } | undefined;
  fault: Fault | undefined;
  /** Set while the simulator works. */
  progress: Progress | undefined;
  /** The table or index that the controls change. */
  resource: string | undefined;

  #moves = new Map<string, Move>();
  #timer: number | undefined;
  #changeBeganAtMs: number | undefined;
  #isClosed = false;

  constructor(
    readonly workspace: Workspace,
    private readonly simulator: Simulator,
    private readonly redraw: () => void,
  ) {}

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
    return this.answer?.key === this.#key(this.workspace.draft.job);
  }

  get isChangeCurrent(): boolean {
    return this.change?.key === this.#key("run");
  }

  /** Reads the text again, and answers it. A search is made only where it `isAsked` for. */
  async refresh(isAsked: boolean): Promise<void> {
    this.#interrupt();
    this.progress = { stage: "reading", shareDone: 0 };
    this.redraw();
    await this.workspace.readOutline();
    await this.#simulate(isAsked, 0);
  }

  type(text: string): void {
    this.#interrupt();
    this.workspace.update({ text });
    this.baseline = this.change = undefined;
    this.#timer = setTimeout(() => void this.refresh(false), TYPING_PAUSE_MS);
    this.redraw();
  }

  ask(job: Job): void {
    this.workspace.update({ job, isFromLink: false });
    void this.refresh(true);
  }

  choose(strategy: string): void {
    this.workspace.update({ strategy });
    this.baseline = this.change = undefined;
    void this.refresh(false);
  }

  focusOn(resource: string): void {
    this.resource = resource;
    this.redraw();
  }

  async setFiles(files: File[]): Promise<void> {
    this.shown = {};
    this.baseline = this.change = undefined;
    await this.workspace.setFiles(files);
    await this.refresh(true);
  }

  /** Of the moves of one control that are waiting, only the last is made. */
  async move(control: string, move: Move): Promise<void> {
    const wasEditing = this.isEditing;
    this.#moves.set(control, move);
    if (wasEditing) return;
    this.#pinBaseline();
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
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#simulate(false, REST_MS), Math.max(0, waitMs));
    this.redraw();
  }

  async apply(plan: Plan): Promise<void> {
    const advice = this.shown.advise;
    if (!advice) return;
    // Each plan is set beside the design that was advised on.
    this.baseline = { text: this.baseline?.text ?? this.workspace.draft.text, ...advice };
    await this.move("plan", () => ({ plan }));
    // A plan only adds a strategy, so the advice still stands.
    advice.key = this.#key("advise");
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
    this.#interrupt();
    this.redraw();
  }

  close(): void {
    this.#isClosed = true;
    this.#interrupt();
  }

  #key(job: Job): string {
    const { strategy, text } = this.workspace.draft;
    return `${job === "compare" ? "" : strategy}\n${text}`;
  }

  #pinBaseline(): void {
    const { text, strategy } = this.workspace.draft;
    const hasRun = (job: Job): boolean =>
      this.shown[job]?.key === this.#key(job) && this.shown[job].strategies.includes(strategy);
    const job = (["run", "compare"] as const).find(hasRun);
    if (!this.workspace.outline?.isModel) this.baseline ??= { text, strategy, json: job && this.shown[job]?.json };
  }

  #interrupt(): void {
    clearTimeout(this.#timer);
    this.simulator.cancel();
    this.progress = this.#changeBeganAtMs = undefined;
  }

  #fail(error: unknown): void {
    if (error instanceof Cancelled) return;
    this.#interrupt();
    this.fault = faultOf(error);
    this.redraw();
  }

  /** What the controls changed comes first, since it takes one run. */
  async #simulate(isAsked: boolean, restMs: number): Promise<void> {
    if (this.#isClosed) return;
    this.#interrupt();
    if (this.isHeld) return this.redraw();
    this.progress = { stage: "running", shareDone: 0 };
    this.redraw();
    try {
      if (this.baseline && !this.isChangeCurrent) {
        await this.#showChange(this.baseline);
        // Where a control has moved on, its own turn is already due.
        if (this.isChangeCurrent) this.#timer = setTimeout(() => void this.#simulate(isAsked, 0), restMs);
      } else {
        await this.#showAnswer(isAsked);
        this.progress = undefined;
      }
      this.redraw();
    } catch (error) {
      this.#fail(error);
    }
  }

  async #showChange(baseline: Baseline): Promise<void> {
    const { source, files, draft } = this.workspace;
    const key = this.#key("run");
    this.#changeBeganAtMs = performance.now();
    const earlier = { source: { ...source, text: baseline.text }, job: "run" as const, strategy: baseline.strategy };
    baseline.json ??= (await this.simulator.ask("work", earlier, files)).json;
    const before = { json: baseline.json, strategy: baseline.strategy };
    this.change = {
      html: await this.simulator.ask("change", { source, strategy: draft.strategy, before }, files),
      key,
    };
    this.fault = this.#changeBeganAtMs = undefined;
  }

  async #showAnswer(isAsked: boolean): Promise<void> {
    const { source, files, draft } = this.workspace;
    const { job, strategy } = draft;
    const key = this.#key(job);
    if (!this.isAnswerCurrent && (isAsked || job === "run" || job === "compare")) {
      const beganAtMs = performance.now();
      const answer = await this.simulator.ask("work", { source, job, strategy }, files);
      this.shown[job] = { ...answer, strategy, key, seconds: (performance.now() - beganAtMs) / 1000 };
      this.resource ??= answer.blamed ?? undefined;
    } else if (!this.isAnswerCurrent) {
      await this.simulator.ask("check", { source }, files);
    }
    this.fault = (this.isAnswerCurrent && this.answer?.stop) || undefined;
  }
}
