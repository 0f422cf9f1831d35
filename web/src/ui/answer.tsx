// The jobs, and what the simulator made of the scenario.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Job, Plan } from "../calls";
import type { Playground } from "../playground";
import type { Session, Shown } from "../session";
import { Frame } from "./frame";
import { FaultBox, Notes, Prose } from "./parts";

const JOB_WORDS: Record<Job, [name: string, question: string]> = {
  compare: ["Compare", "Which strategy holds?"],
  run: ["Run", "Does this one hold?"],
  headroom: ["Headroom", "How much more load?"],
  advise: ["Advise", "What fixes it?"],
  design: ["Design", "What keys does it need?"],
};

function Status({ session }: { session: Session }): JSX.Element {
  const { progress, answer, isAnswerCurrent, workspace } = session;
  const { job } = workspace.draft;
  const subject = job !== "compare" && job !== "design" && `\`${answer?.of[0].strategy}\``;
  let words = answer ? "The report is out of date." : "Not run yet.";
  if (answer && isAnswerCurrent)
    words = [subject, answer.seconds && `took ${answer.seconds.toFixed(2)} s`].filter(Boolean).join(" · ");
  return (
    <div class={progress || !isAnswerCurrent ? "status" : "status is-idle"}>
      <span class={progress ? "small sentence" : "small"}>
        <Prose text={progress?.stage ?? words} />
      </span>
      {progress && <progress aria-label="Progress" value={progress.shareDone} />}
      {progress && <button onClick={() => session.cancel()}>Cancel</button>}
      {!progress && !isAnswerCurrent && session.hasBegun && (
        <button class="primary" onClick={() => session.ask(job)}>
          {answer ? "Update" : "Start"}
        </button>
      )}
      <output class="unseen">{!progress && isAnswerCurrent && answer?.verdict}</output>
    </div>
  );
}

function Jobs({ session }: { session: Session }): JSX.Element {
  const { draft, outline } = session.workspace;
  const jobs: Job[] = outline?.isModel ? ["design"] : ["compare", "run", "headroom", "advise"];
  return (
    <div class="jobs">
      <nav aria-label="Jobs">
        {jobs.map((job) => (
          <button key={job} aria-pressed={job === draft.job} onClick={() => session.ask(job)}>
            <strong>{JOB_WORDS[job][0]}</strong> <span>{JOB_WORDS[job][1]}</span>
          </button>
        ))}
      </nav>
      <Status session={session} />
    </div>
  );
}

function WhatChanged({ session, html }: { session: Session; html: string }): JSX.Element {
  const card = useRef<HTMLElement>(null);
  const { baseline, workspace } = session;
  // It may have been scrolled away, or be behind a phone's controls.
  useLayoutEffect(() => {
    const { top = 0, bottom = 0 } = card.current?.getBoundingClientRect() ?? {};
    if (top > innerHeight / 3 || (top < 0 && bottom < innerHeight / 2)) card.current?.scrollIntoView();
  }, [html]);
  const names = new Set([baseline?.strategy, workspace.draft.strategy]);
  return (
    <section class="change" aria-label="What changed" ref={card}>
      <div class="bar">
        <h2>
          What changed{" "}
          <span class="small">
            <Prose text={[...names].map((name) => `\`${name}\``).join(" → ")} />
          </span>
        </h2>
        <button onClick={() => session.undo()}>Undo</button>
        <button onClick={() => session.keep()}>Keep</button>
      </div>
      <Frame html={html} title="Before and now" isStale={!session.isChangeCurrent} />
    </section>
  );
}

interface Props {
  playground: Playground;
  onLine: (line: number) => void;
  onCode: (plan: Plan) => void;
}

function Offers({ playground, answer, onCode }: Props & { answer: Shown }): JSX.Element {
  const { session } = playground;
  const { name, strategy } = session.workspace.draft;
  return (
    <ul class="offers">
      {answer.plans.map((plan) => (
        <li key={plan.name}>
          <code>{plan.name}</code>
          <p class="sentence">
            <Prose text={plan.changes.map((change) => change.summary).join("; ")} />
          </p>
          <button class="primary" aria-pressed={plan.name === strategy} onClick={() => void session.apply(plan)}>
            {plan.name === strategy ? "Applied" : "Apply"} <span class="unseen">{plan.name}</span>
          </button>
          <button onClick={() => onCode(plan)}>
            Code <span class="unseen">of {plan.name}</span>
          </button>
        </li>
      ))}
      {answer.designs.map((design, rank) => (
        <li key={design.name}>
          <code>{design.name}</code>
          <p>{rank === 0 ? "The design below" : "An alternative"}, as a scenario with controls.</p>
          <button
            class={rank === 0 ? "primary" : ""}
            onClick={() =>
              void playground.open({
                name: name.replace(/toml$/, `${design.name}.toml`),
                text: design.text,
                job: "run",
              })
            }
          >
            Open <span class="unseen">{design.name}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function Answer(props: Props): JSX.Element {
  const { playground, onLine } = props;
  const { session, notices } = playground;
  const { answer, fault, change, isAnswerCurrent } = session;
  const { draft, outline, isSaved } = session.workspace;
  const title = typeof outline?.settings.name === "string" ? outline.settings.name : draft.name;
  const line = fault?.file === draft.name && fault.line;
  return (
    <main aria-busy={session.progress !== undefined || !session.hasBegun}>
      <h1>{title}</h1>
      {outline?.question && <p class="question">{outline.question}</p>}
      {!draft.isWork && outline && !outline.isModel && (
        <p class="try">
          <strong>Try it:</strong> raise <em>Shards</em> or change the <em>Load</em>, and watch the heat map and what
          each read costs.
        </p>
      )}
      {!isSaved && (
        <p class="box fault">This browser is not saving your work. Download the scenario before you leave.</p>
      )}
      {notices.length > 0 && (
        <div class="box">
          <Notes notes={notices} />
          <button onClick={() => playground.tell([])}>Dismiss</button>
        </div>
      )}
      {session.isHeld && (
        <p class="box">
          This link changes the limits that guard against a run too large to finish. Read its text before you start it.
        </p>
      )}
      <Jobs session={session} />
      {fault && (
        <FaultBox fault={fault}>{line && <button onClick={() => onLine(line)}>Go to line {line}</button>}</FaultBox>
      )}

      {answer && isAnswerCurrent && answer.plans.length + answer.designs.length > 0 && (
        <Offers {...props} answer={answer} />
      )}
      {change && <WhatChanged session={session} html={change.html} />}
      {answer && answer.notes.length > 0 && (
        <details class="remarks">
          <summary>Notes on the scenario ({answer.notes.length})</summary>
          <Notes notes={answer.notes} />
        </details>
      )}
      {answer && <Frame key={draft.job} html={answer.html} title="Report" isStale={!isAnswerCurrent} />}
      {!answer && session.progress && <p class="waiting">Simulating in this browser…</p>}
    </main>
  );
}
