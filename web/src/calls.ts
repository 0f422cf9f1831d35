// What the simulator can be asked, and what it answers. The other side is simulator/src/calls.rs.

export const JOBS = ["compare", "run", "headroom", "advise", "design"] as const;
export type Job = (typeof JOBS)[number];
export type Language = "python" | "typescript" | "cloudformation" | "terraform";

export interface Source {
  name: string;
  text: string;
}

export interface Fault {
  message: string;
  file?: string | null;
  line?: number | null;
  path?: string | null;
  fix?: string | null;
}

export interface Generated {
  text: string;
  notes: string[];
}

export interface Example extends Source {
  isModel: boolean;
  title: string | null;
  question: string | null;
}

/** The part of JSON Schema that hotshard's schemas use. */
export interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  description?: string;
  type?: string | string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
}

export interface Library {
  examples: Example[];
  starter: string;
  schemas: { scenario: Schema; model: Schema };
}

export interface Throughput {
  write?: number;
  read?: number;
}

export interface Shard {
  suffix: "random" | "computed";
  count?: number;
  from?: string;
  function?: string;
}

export interface ResourceSettings {
  kind?: string;
  sort_key?: unknown;
  capacity?: "on-demand" | Throughput;
  warm?: Throughput;
  autoscale?: unknown;
  shard?: Shard | Shard[];
  indexes?: Record<string, ResourceSettings>;
}

/** Those that the controls read. */
export interface Settings {
  name?: string;
  scale?: number;
  age?: string;
  tables?: Record<string, ResourceSettings>;
  fields?: Record<string, { kind?: string }>;
}

export interface Outline {
  isModel: boolean;
  question: string | null;
  setsLimits: boolean;
  strategies: string[];
  strategy: string;
  settings: Settings;
}

export interface Plan {
  name: string;
  paste: string;
  changes: { summary: string }[];
}

export interface Answer {
  html: string;
  json: string;
  verdict: string | null;
  notes: string[];
  /** What gave way first. */
  blamed: string | null;
  strategies: string[];
  plans: Plan[];
  designs: Source[];
  /** The limit that ended its only run. */
  stop: Fault | null;
}

/** A setting's path and its new value, or null to remove it. */
export type Change = [string[], unknown];

interface OfStrategy {
  source: Source;
  strategy: string;
}

/** Each call's request and answer. Those that edit give the new text. */
export interface Calls {
  library: [object, Library];
  init: [{ names: string[]; flags: Record<string, string> }, Generated];
  outline: [OfStrategy, Outline];
  check: [{ source: Source }, string[]];
  set: [{ source: Source; key: string; value: unknown }, string];
  vary: [OfStrategy & { name: string; changes: Change[] }, string];
  paste: [{ source: Source; name: string; paste: string }, string];
  code: [OfStrategy & { language: Language }, Generated];
  work: [OfStrategy & { job: Job }, Answer];
  change: [OfStrategy & { before: { json: string; strategy: string } }, string];
}

export interface Progress {
  stage: string;
  shareDone: number;
}

export interface ToWorker {
  module: WebAssembly.Module;
  request: string;
  files: File[];
}

/** A worker that is spent has crashed, or holds much memory, which WebAssembly cannot give back. */
export type FromWorker = { progress: Progress } | { answer?: unknown; error?: Fault; isSpent: boolean };
