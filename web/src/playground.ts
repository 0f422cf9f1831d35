// The whole page's state: the library, the open scenario, and the ways to open another.
import type { Answer, Example, Library } from "./calls";
import { type Draft, allDrafts, filesOf, lastDraft } from "./drafts";
import { readLink } from "./link";
import { Session } from "./session";
import { Simulator, faultOf } from "./simulator";
import { type Opening, Workspace } from "./workspace";

export class Playground {
  session: Session;
  /** Sentences on how the scenario came to be open. */
  notices: string[] = [];
  redraw = (): void => undefined;

  /** Runs and searches have a worker of their own, so that edits never wait for them. */
  readonly #runner: Simulator;

  constructor(
    readonly module: WebAssembly.Module,
    readonly editor: Simulator,
    readonly library: Library,
  ) {
    this.#runner = new Simulator(module, (progress) => {
      // Warming up is not shown.
      this.session.progress &&= progress;
      this.redraw();
    });
    const first = library.examples[0] ?? { name: "scenario", text: library.starter };
    this.session = this.#sessionOf(lastDraft() ?? { name: first.name, text: first.text, isWork: false });
  }

  async start(): Promise<void> {
    addEventListener("hashchange", () => void this.#openLink());
    if (!(await this.#openLink())) await this.#begin(this.session);
  }

  async open(opening: Opening, files?: File[], notices: string[] = []): Promise<void> {
    this.session.cancel();
    this.session = this.#sessionOf(opening);
    this.tell(notices);
    scrollTo(0, 0);
    await (files?.length ? this.session.setFiles(files) : this.#begin(this.session));
  }

  /** One with no question is an experiment, to be run as it was made. */
  openExample({ name, text, question }: Example): Promise<void> {
    return this.open({ name, text, job: question ? "compare" : "run", isWork: false });
  }

  tell(notices: string[]): void {
    this.notices = notices;
    this.redraw();
  }

  #sessionOf(opening: Opening): Session {
    const session = new Session(new Workspace(this.editor, opening), this.#runner, () => this.redraw());
    const first = this.library.examples[0];
    if (first?.text === opening.text)
      session.show("compare", JSON.parse(FIRST_ANSWER) as Answer, { text: first.text, strategy: "" });
    return session;
  }

  async #begin(session: Session): Promise<void> {
    session.workspace.files = await filesOf(session.workspace.draft);
    if (session !== this.session) return;
    await session.refresh(true);
    if (session.answer && session.answer.seconds === undefined) session.warmUp();
  }

  /** Whether there was one to open. */
  async #openLink(): Promise<boolean> {
    const fragment = location.hash;
    // From here on it is a draft, and a reload must not put the link's text back.
    history.replaceState(null, "", location.href.replace(/#.*/, ""));
    const link = await readLink(fragment).catch((error: unknown) => this.tell([faultOf(error).message]));
    if (!link) return false;
    const { version, ...linked } = link;
    const twin = allDrafts().find((draft: Draft) => draft.text === linked.text);
    const differs = `This link was made by hotshard ${version}. This page is ${VERSION}, so its figures may differ.`;
    void this.open({ ...twin, ...linked, isFromLink: true }, undefined, version === VERSION ? [] : [differs]);
    return true;
  }
}
