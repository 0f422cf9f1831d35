// Tables and global indexes as the controls see them, and the changes that each control makes.
import type { Change, ResourceSettings, Settings, Shard, Throughput } from "./calls";

const FIRST_SHARD_COUNT = 20;
const FIRST_CAPACITY: Throughput = { write: 4000, read: 4000 };

export interface Resource {
  name: string;
  path: string[];
  own: ResourceSettings;
  tableName: string;
  table: ResourceSettings;
}

export type Direction = keyof Throughput;

export function resourcesOf(settings: Settings): Resource[] {
  return Object.entries(settings.tables ?? {}).flatMap(([tableName, table]) => {
    const path = ["tables", tableName];
    const indexes = Object.entries(table.indexes ?? {}).filter(([, own]) => own.kind !== "local");
    return [
      { name: tableName, path, own: table },
      ...indexes.map(([name, own]) => ({ name: `${tableName}/${name}`, path: [...path, "indexes", name], own })),
    ].map((resource) => ({ ...resource, tableName, table }));
  });
}

export function shardOf({ own }: Resource): Shard | undefined {
  return [own.shard ?? []].flat()[0];
}

/** Undefined on demand. */
export function capacityOf({ own, table }: Resource): Throughput | undefined {
  const capacity = own.capacity ?? table.capacity;
  return typeof capacity === "object" ? capacity : undefined;
}

export function withShard(resource: Resource, shard: Shard | undefined): Change[] {
  return [[[...resource.path, "shard"], shard ?? null]];
}

export function withSuffix(resource: Resource, settings: Settings, suffix: Shard["suffix"] | "none"): Change[] {
  if (suffix === "none") return withShard(resource, undefined);
  const { from: _from, function: _function, ...kept } = shardOf(resource) ?? { count: undefined };
  const fields = Object.entries(settings.fields ?? {});
  const field = (fields.find(([, { kind }]) => kind === "uuid") ?? fields[0])?.[0];
  const from = suffix === "computed" && !resource.own.sort_key ? field : undefined;
  return withShard(resource, { ...kept, suffix, count: kept.count ?? FIRST_SHARD_COUNT, from });
}

export function withShardCount(resource: Resource, count: number): Change[] {
  const shard = shardOf(resource) ?? { suffix: resource.own.sort_key ? "computed" : "random" };
  const suffixFunction = shard.function === "value" ? undefined : shard.function;
  return withShard(resource, count > 1 ? { ...shard, count, function: suffixFunction } : undefined);
}

/** A table and its indexes are billed in one way, so each loses the settings of the other way. */
export function withMode({ tableName }: Resource, settings: Settings, isProvisioned: boolean): Change[] {
  const family = resourcesOf(settings).filter((resource) => resource.tableName === tableName);
  const keys = isProvisioned ? ["capacity", "max"] : ["capacity", "autoscale"];
  const removals = family.flatMap(({ path }) => keys.map((key): Change => [[...path, key], null]));
  return [...removals, [["tables", tableName, "capacity"], isProvisioned ? FIRST_CAPACITY : "on-demand"]];
}

/** Provisioned capacity or, on demand, warm throughput, where 0 is none. */
export function withThroughput(resource: Resource, direction: Direction, units: number): Change[] {
  const capacity = capacityOf(resource);
  if (capacity) return [[[...resource.path, "capacity"], { ...capacity, [direction]: units }]];
  const warm = { ...resource.own.warm, [direction]: units || undefined };
  const removals = ["warm", "already_warm"].map((key): Change => [[...resource.path, key], null]);
  return warm.write || warm.read ? [[[...resource.path, "warm"], warm]] : removals;
}
