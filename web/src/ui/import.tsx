// The dialog that makes a scenario from a user's own files, as `hotshard init` does.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Fault, Generated } from "../calls";
import type { Playground } from "../playground";
import { Cancelled, Simulator, faultOf } from "../simulator";
import { Dialog, FaultBox, Notes } from "./parts";

const TYPING_PAUSE_MS = 300;

/** hotshard's errors name these flags, so the fields do too. */
const FLAGS = {
  "partition-key": "A column, such as user or id:N",
  "sort-key": "A column",
  op: "A log's column of operations",
  at: "A log's column of times",
  size: "A log's column of sizes",
  definition: "Which file defines the table",
  table: "The one table to take",
  columns: "A,B,C, where there is no header",
  parameter: "NAME=VALUE, with commas between",
  "at-format": "A strftime pattern or a unit",
  encoding: "Such as windows-1252",
  "max-file-size": "Such as 500MB",
};

export function withFiles(old: File[], added: File[]): File[] {
  return [...old.filter((file) => added.every(({ name }) => name !== file.name)), ...added];
}

/** A file's extension tells `init` its syntax. */
function pastedFile(text: string): File {
  const syntaxes = { toml: /^\[(tables|entities)\./m, json: /^\s*[[{]/, tf: /^(resource|module) "/m, yaml: /^\w+:\s/m };
  const extension = Object.entries(syntaxes).find(([, sign]) => sign.test(text))?.[0] ?? "csv";
  return new File([text], `pasted.${extension}`);
}

function scenarioAmong(files: File[]): File | undefined {
  return files.find((file) => file.name.endsWith(".toml"));
}

async function make(simulator: Simulator, files: File[], flags: Record<string, string>): Promise<Generated> {
  const scenario = scenarioAmong(files);
  if (scenario) return { text: await scenario.text(), notes: [] };
  const names = files.map((file) => file.name).filter((name) => name !== flags.definition);
  return simulator.ask("init", { names, flags }, files);
}

interface Props {
  playground: Playground;
  files: File[];
  onFiles: (files: File[]) => void;
  onClose: () => void;
}

export function Import({ playground, files, onFiles, onClose }: Props): JSX.Element {
  const simulator = useMemo(() => new Simulator(playground.module), [playground]);
  const [pasted, setPasted] = useState("");
  const [flags, setFlags] = useState<Record<string, string>>({});
  const [outcome, setOutcome] = useState<{ made?: Generated; fault?: Fault }>({});
  const [areFlagsOpen, setFlagsOpen] = useState(false);
  const all = useMemo(() => (pasted.trim() ? [...files, pastedFile(pasted)] : files), [files, pasted]);
  const { session } = playground;
  const { made, fault } = outcome;

  useEffect(() => () => simulator.close(), [simulator]);
  useLayoutEffect(() => {
    setOutcome({});
    const read = async (): Promise<void> => {
      const given = Object.entries(flags).flatMap(([flag, value]) => (value.trim() ? [[flag, value.trim()]] : []));
      try {
        setOutcome({ made: await make(simulator, all, Object.fromEntries(given)) });
      } catch (error) {
        if (error instanceof Cancelled) return;
        setOutcome({ fault: faultOf(error) });
        if (faultOf(error).fix?.includes("--")) setFlagsOpen(true);
      }
    };
    const timer = all.length > 0 ? setTimeout(() => void read(), TYPING_PAUSE_MS) : undefined;
    return () => (clearTimeout(timer), simulator.cancel());
  }, [all, flags]);

  const open = ({ text, notes }: Generated): void => {
    const scenario = scenarioAmong(all);
    const read = all.filter((file) => file !== scenario && (scenario || text.includes(`${file.name}"`)));
    const name = (scenario ?? all[0])?.name ?? "";
    onClose();
    void playground.open({ name, text, job: scenario ? "compare" : "run" }, read, notes);
  };
  const attach = (): void => {
    onClose();
    void session.setFiles(withFiles(session.workspace.files, all));
  };

  return (
    <Dialog title="Your own files" onClose={onClose}>
      <p>
        A table's definition (<code>describe-table</code>, CloudFormation, SAM, Serverless, Terraform, NoSQL Workbench),
        a log, a file of items, or a scenario. For an incident, give the definition with its CloudWatch series. They are
        read here, and sent nowhere.
      </p>
      <label class="drop">
        Drop files anywhere on the page, or choose them
        <input
          type="file"
          multiple
          onChange={({ currentTarget: input }) => {
            onFiles(withFiles(files, [...(input.files ?? [])]));
            input.value = "";
          }}
        />
      </label>
      <FileList files={files} onFiles={onFiles} />
      <label class="field">
        Or paste one
        <textarea
          rows={3}
          spellcheck={false}
          value={pasted}
          onInput={(event) => setPasted(event.currentTarget.value)}
        />
      </label>
      {fault && <FaultBox fault={fault} />}
      <details open={areFlagsOpen} onToggle={(event) => setFlagsOpen(event.currentTarget.open)}>
        <summary>Options, for logs and items</summary>
        <div class="flags">
          {Object.entries(FLAGS).map(([flag, hint]) => (
            <label key={flag} class="field">
              <code>--{flag}</code>
              <input
                type="text"
                autocapitalize="off"
                placeholder={hint}
                value={flags[flag] ?? ""}
                onInput={(event) => setFlags({ ...flags, [flag]: event.currentTarget.value })}
              />
            </label>
          ))}
        </div>
      </details>
      {made && made.notes.length > 0 && <Notes notes={made.notes} />}
      {made && <textarea class="code" aria-label="The scenario" rows={9} readOnly value={made.text} />}
      <div class="actions">
        <output class="small">{all.length > 0 && !made && !fault && "Reading…"}</output>
        <button disabled={all.length === 0} onClick={attach}>
          Add to {session.workspace.draft.name}
        </button>
        <button class="primary" disabled={!made} onClick={() => made && open(made)}>
          Open the scenario
        </button>
      </div>
    </Dialog>
  );
}

export function FileList({ files, onFiles }: Pick<Props, "files" | "onFiles">): JSX.Element {
  return (
    <ul class="files">
      {files.map((file) => (
        <li key={file.name}>
          <code>{file.name}</code>
          <button aria-label={`Remove ${file.name}`} onClick={() => onFiles(files.filter((other) => other !== file))}>
            ×
          </button>
        </li>
      ))}
    </ul>
  );
}
