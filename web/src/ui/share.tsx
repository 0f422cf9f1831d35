// The dialogs that take work out of the page: a link, files, and code.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Fault, Generated, Language, Plan } from "../calls";
import { writeLink } from "../link";
import type { Playground } from "../playground";
import { resourcesOf, shardOf } from "../resources";
import type { Session } from "../session";
import { faultOf } from "../simulator";
import { Choice, CopyButton, Dialog, FaultBox, Notes } from "./parts";

const DOWNLOAD_START_MS = 60_000;

function download(name: string, content: string | Blob): void {
  const address = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), DOWNLOAD_START_MS);
}

export function Share({ session, onClose }: { session: Session; onClose: () => void }): JSX.Element {
  const { draft, files } = session.workspace;
  const [link, setLink] = useState("");
  useEffect(() => void writeLink(draft).then(setLink), [draft]);
  const answer = session.isAnswerCurrent ? session.answer : undefined;
  const downloads: [string, string, string | Blob | undefined][] = [
    [draft.name, "The scenario, for the command", draft.text],
    ["report.html", "The report, as one page", answer?.html],
    ["result.json", "Every figure", answer?.json],
    ...files.map((file): [string, string, Blob] => [file.name, "To keep beside the scenario", file]),
  ];
  return (
    <Dialog title="Share" onClose={onClose}>
      <h3>A link</h3>
      <div class="bar">
        <input
          type="text"
          aria-label="The link"
          readOnly
          value={link}
          onFocus={(event) => event.currentTarget.select()}
        />
        {link && <CopyButton text={link} label="Copy link" />}
      </div>
      <p class="small">
        The whole scenario is in the link itself, so whoever has it can read it.
        {files.length > 0 && " Your files are not in it: send those too."}
        {location.protocol === "file:" &&
          " This page is on your disk, so another reader adds the part from # to the address of their own copy."}
      </p>
      <h3>Download</h3>
      <ul class="rows">
        {downloads.map(([name, words, content]) => (
          <li key={name}>
            <button class="row" disabled={content === undefined} onClick={() => download(name, content ?? "")}>
              <strong>{name}</strong> <span class="small">{content === undefined ? "Once it has run" : words}</span>
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

interface CodeProps {
  playground: Playground;
  /** Without one, the code is that of the chosen strategy. */
  plan: Plan | undefined;
  onClose: () => void;
}

export function Code({ playground, plan, onClose }: CodeProps): JSX.Element {
  const { editor, session } = playground;
  const strategy = plan?.name ?? session.workspace.draft.strategy;
  const isSharded = resourcesOf(session.workspace.outline?.settings ?? {}).some(shardOf);
  const [language, setLanguage] = useState<Language | "toml">(plan ? "toml" : isSharded ? "python" : "cloudformation");
  const [{ code, fault }, setOutcome] = useState<{ code?: Generated; fault?: Fault }>({});
  useLayoutEffect(() => {
    setOutcome({});
    const write = async (): Promise<Generated> => {
      if (language === "toml") return { text: plan?.paste ?? "", notes: [] };
      const { source, files } = session.workspace;
      if (plan) source.text = await editor.ask("paste", { source, name: strategy, paste: plan.paste });
      return editor.ask("code", { source, strategy, language }, files);
    };
    write().then(
      (written) => setOutcome({ code: written }),
      // Its fix names a flag of the command.
      (error: unknown) => setOutcome({ fault: { message: faultOf(error).message } }),
    );
  }, [language]);
  const languages: [Language | "toml", string][] = [
    ["toml", "Scenario"],
    ["python", "Python"],
    ["typescript", "TypeScript"],
    ["cloudformation", "CloudFormation"],
    ["terraform", "Terraform"],
  ];
  return (
    <Dialog title={`Code for ${strategy}`} isWide onClose={onClose}>
      <div class="bar">
        <Choice label="Language" value={language} options={languages.slice(plan ? 0 : 1)} onChoose={setLanguage} />
        {code && <CopyButton text={code.text} label="Copy" />}
      </div>
      {fault && <FaultBox fault={fault} />}
      {code && code.notes.length > 0 && <Notes notes={code.notes} />}
      {code && <textarea class="code" aria-label="The code" rows={22} wrap="off" readOnly value={code.text} />}
    </Dialog>
  );
}
