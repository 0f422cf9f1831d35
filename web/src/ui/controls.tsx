// The controls. Each shows what the text says, and moves by editing the text.
import type { JSX } from "preact";
import { useId, useRef } from "preact/hooks";
import type { Change, Outline, Settings } from "../calls";
import * as resources from "../resources";
import type { Direction, Resource } from "../resources";
import type { Session } from "../session";
import { OWN_STRATEGY } from "../workspace";
import { Choice } from "./parts";

const LOADS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10];
const SHARD_COUNTS = [1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 100, 128, 150, 200, 256, 512, 1000];
const CAPACITIES = [
  5, 10, 25, 50, 100, 250, 500, 750, 1e3, 1500, 2e3, 3e3, 4e3, 5e3, 6e3, 8e3, 1e4, 15e3, 2e4, 3e4, 4e4,
];
const WARM_UNITS = { write: [0, 6e3, 8e3, 12e3, 16e3, 24e3, 32e3, 4e4], read: [0, 18e3, 24e3, 32e3, 4e4] };
const UNITS = { write: "WCU", read: "RCU" };
const AGES = new Map([
  ["0s", "New"],
  ["1h", "1 hour"],
  ["1d", "1 day"],
  ["7d", "1 week"],
  ["30d", "30 days"],
  ["90d", "90 days"],
  ["180d", "180 days"],
  ["365d", "1 year"],
]);

const figure = (value: number): string => value.toLocaleString("en-US");

interface SliderProps<Value> {
  session: Session;
  label: string;
  value: Value;
  stops: Value[];
  words: (value: Value) => string;
  onMove: (value: Value) => void;
}

function Slider<Value>({ session, label, value, stops, words, onMove }: SliderProps<Value>): JSX.Element {
  const id = useId();
  // Until the text has caught up, the thumb stays where it was put.
  const put = useRef<Value | undefined>(undefined);
  if (!session.isEditing) put.current = undefined;
  const shown = put.current ?? value;
  // A value that was typed becomes a stop too.
  const typed = useRef<Value[]>([]);
  if (!stops.includes(value)) typed.current = [value];
  const all = [...new Set([...stops, ...typed.current])];
  if (typeof value === "number") all.sort((a, b) => Number(a) - Number(b));
  const move = (at: number): void => {
    put.current = all[at] ?? value;
    onMove(put.current);
  };
  return (
    <div class="slider">
      <label for={id}>{label}</label>
      <span aria-hidden="true">{words(shown)}</span>
      <input
        id={id}
        type="range"
        max={all.length - 1}
        value={all.indexOf(shown)}
        aria-valuetext={words(shown)}
        onInput={(event) => move(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: string[];
  /** What the empty option says. */
  blank?: string;
  onChoose: (value: string) => void;
}

function Select({ label, value, options, blank, onChoose }: SelectProps): JSX.Element {
  const id = useId();
  return (
    <div class="select">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
        {[...new Set([...options, value])].map((option) => (
          <option key={option} value={option}>
            {option || blank}
          </option>
        ))}
      </select>
    </div>
  );
}

interface DesignProps {
  session: Session;
  settings: Settings;
  resource: Resource;
  vary: (control: string, changes: (resource: Resource, settings: Settings) => Change[]) => void;
}

function Sharding({ session, settings, resource, vary }: DesignProps): JSX.Element {
  const shard = resources.shardOf(resource);
  if (Array.isArray(resource.own.shard) && resource.own.shard.length > 1) {
    return <p class="small">This key has several suffixes. Change them in the text.</p>;
  }
  const computeFrom = (field: string): void =>
    vary("from", (it) => resources.withShard(it, { suffix: "computed", ...shard, from: field || undefined }));
  return (
    <>
      <Slider
        session={session}
        label="Shards"
        value={shard ? (shard.count ?? Infinity) : 1}
        stops={SHARD_COUNTS}
        words={(count) => (count === Infinity ? "One for each value" : count > 1 ? figure(count) : "Not sharded")}
        onMove={(count) =>
          vary("count", (it) =>
            count === Infinity
              ? resources.withShard(it, { suffix: "computed", from: shard?.from, function: "value" })
              : resources.withShardCount(it, count),
          )
        }
      />
      <Choice
        label="Suffix"
        value={shard?.suffix ?? "none"}
        options={[
          ["none", "None"],
          ["random", "Random"],
          ["computed", "Computed"],
        ]}
        onChoose={(suffix) => vary("suffix", (it, now) => resources.withSuffix(it, now, suffix))}
      />
      {shard?.suffix === "computed" && (
        <Select
          label="Computed from"
          value={shard.from ?? ""}
          options={[...(resource.own.sort_key ? [""] : []), ...Object.keys(settings.fields ?? {})]}
          blank="the sort key"
          onChoose={computeFrom}
        />
      )}
    </>
  );
}

function Capacity({ session, resource, vary }: DesignProps): JSX.Element {
  const capacity = resources.capacityOf(resource);
  const slider = (direction: Direction): JSX.Element => (
    <Slider
      key={`${direction} ${Boolean(capacity)}`}
      session={session}
      label={capacity ? `Provisioned ${direction}s` : `Warm ${direction}s`}
      value={(capacity ?? resource.own.warm)?.[direction] ?? 0}
      stops={capacity ? CAPACITIES : WARM_UNITS[direction]}
      words={(units) => (units ? `${figure(units)} ${UNITS[direction]}` : capacity ? "Not set" : "Not pre-warmed")}
      onMove={(units) => vary(direction, (it) => resources.withThroughput(it, direction, units))}
    />
  );
  return (
    <>
      <hr />
      <Choice
        label="Capacity"
        value={capacity ? "provisioned" : "on-demand"}
        options={[
          ["on-demand", "On demand"],
          ["provisioned", "Provisioned"],
        ]}
        onChoose={(mode) => vary("mode", (it, now) => resources.withMode(it, now, mode === "provisioned"))}
      />
      {slider("write")}
      {slider("read")}
      {resource.own.autoscale !== undefined && <p class="small">Auto scaling starts from these, within its bounds.</p>}
    </>
  );
}

function Design({ session, outline }: { session: Session; outline: Outline }): JSX.Element | null {
  const all = resources.resourcesOf(outline.settings);
  const resource = all.find(({ name }) => name === session.resource) ?? all[0];
  if (!resource) return null;
  const vary: DesignProps["vary"] = (control, changes) => {
    session.resource = resource.name;
    void session.move(control, (now) => ({
      changes: changes(resources.resourcesOf(now).find(({ name }) => name === resource.name) ?? resource, now),
    }));
  };
  const props = { session, settings: outline.settings, resource, vary };
  const strategies = [...outline.strategies, ...(session.shown.compare?.strategies ?? [])];
  return (
    <div class="group">
      <h2>Design</h2>
      <Select
        label="Strategy"
        value={session.workspace.draft.strategy}
        options={outline.strategies.length > 1 ? outline.strategies : strategies}
        onChoose={(strategy) => session.choose(strategy)}
      />
      {all.length > 1 && (
        <Select
          label="Table or index"
          value={resource.name}
          options={all.map(({ name }) => name)}
          onChoose={(name) => session.focusOn(name)}
        />
      )}
      <Sharding key={`sharding ${resource.name}`} {...props} />
      <Capacity key={`capacity ${resource.name}`} {...props} />
      {!outline.strategy.startsWith(OWN_STRATEGY) && (
        <p class="small">
          These change a copy of <code>{outline.strategy}</code>, which joins the comparison.
        </p>
      )}
    </div>
  );
}

/** The lines that the controls have written. */
function Written({ before, now }: { before: string; now: string }): JSX.Element | null {
  const tables = (text: string): string[][] => `\n${text}`.split(/\n(?=\[)/).map((table) => table.split("\n"));
  const old = new Map(tables(before).map(([heading, ...lines]) => [heading, new Set(lines)]));
  const written = tables(now).flatMap(([heading, ...lines]) => {
    const added = lines.filter((line) => line && !line.startsWith("#") && !old.get(heading)?.has(line));
    return added.length > 0 || !old.has(heading) ? [heading, ...added] : [];
  });
  const text = written.join("\n").trim();
  if (!text) return null;
  return (
    <div class="group">
      <h2>Written in the text</h2>
      <pre>{text}</pre>
    </div>
  );
}

export function Controls({ session, onCode }: { session: Session; onCode: () => void }): JSX.Element {
  const { outline, isOutlineCurrent, draft } = session.workspace;
  if (!outline) return <p class="small group">The controls appear once the text can be read.</p>;
  const set = (key: string) => (value: unknown) => void session.move(key, () => ({ key, value }));
  return (
    <fieldset class="controls" aria-label="Controls" disabled={!isOutlineCurrent || session.isHeld}>
      <div class="group">
        <h2>Conditions</h2>
        <Slider
          session={session}
          label="Load"
          value={outline.settings.scale ?? 1}
          stops={LOADS}
          words={(scale) => `${scale}× every rate`}
          onMove={set("scale")}
        />
        {!outline.isModel && (
          <Slider
            session={session}
            label="Table's age"
            value={outline.settings.age ?? "0s"}
            stops={[...AGES.keys()]}
            words={(age) => AGES.get(age) ?? age}
            onMove={set("age")}
          />
        )}
      </div>
      {outline.isModel ? (
        <p class="small group">A model has no keys yet. Open one of its designs to change shards and capacity.</p>
      ) : (
        <Design session={session} outline={outline} />
      )}
      {session.baseline && <Written before={session.baseline.text} now={draft.text} />}
      {!outline.isModel && (
        <div class="group">
          <button onClick={onCode}>Code for this design</button>
        </div>
      )}
    </fieldset>
  );
}
