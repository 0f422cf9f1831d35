// Writes and reads sharded DynamoDB keys, as `hotshard code` laid them out. It needs ES2022.
//
//   const client = DynamoDBDocumentClient.from(new DynamoDBClient({ ...CLIENT_CONFIG }));
//   const table = new ShardedTable(client, DEPLOYED_NAME, NAME_IN_TABLES);
//   await table.put(item);
//   await table.get(key);
//   await table.update(key, { total: 12 });
//   await table.delete(key);
//   const { items, cursor } = await table.page(partitionKey, { limit: 20, descending: true, cursor: earlier });
//
// Keys go in and come out without their suffixes. Where a Shard has a `field` and no `source`, pass
// that field's value in `fields`: a put needs it, and a read without it asks every shard.
// Where a Shard has `only`, name your hot keys in the constructor's last argument: `{ [attribute]: [key, ...] }`.

import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import {
  DeleteCommand,
  type DynamoDBDocumentClient,
  GetCommand,
  NumberValue,
  PutCommand,
  QueryCommand,
  type QueryCommandOutput,
  UpdateCommand,
} from "@aws-sdk/lib-dynamodb";

export type Item = Record<string, unknown>;
export type Fields = Readonly<Record<string, unknown>>;
export type HotKeys = Readonly<Record<string, readonly string[]>>;
export type SortTest = ["<" | "<=" | ">" | ">=" | "begins_with", unknown] | ["between", unknown, unknown];

/** The suffix on one attribute. */
export interface Shard {
  attribute: string;
  function: "random" | "hash" | "modulo" | "code-points" | "value";
  /** 0 where the value itself is the suffix. */
  count: number;
  first: number;
  separator: string;
  /** If given, only keys like these and `hotKeys` take a suffix. `*` is any text. */
  only?: string[];
  /** The default for those that you give; null where you must give them. */
  hotKeys?: string[] | null;
  /** The name of the value that it is computed from. */
  field?: string;
  /** The attribute that holds that value, and the text around it. */
  source?: [string, string, string];
  /** Each shard is asked for twice its share of a limit at a time. */
  shortPages?: boolean;
  /** Values, and the suffixes that the simulation gave them. */
  vectors?: [string, number][];
}

/** One table's suffixes, and the partition key and sort key of the table (undefined) and of each index. */
export interface Layout {
  shards: Shard[];
  keys: Map<string | undefined, [string[], string[]]>;
}

export const TABLES = new Map<string, Layout>([]);

/** For `new DynamoDBClient`. Every shard is asked at once, and the SDK otherwise makes all but 50 requests wait. */
export const CLIENT_CONFIG = {
  requestHandler: { httpAgent: { maxSockets: Infinity }, httpsAgent: { maxSockets: Infinity } },
};

export interface QueryOptions {
  index?: string | undefined;
  sort?: SortTest | undefined;
  limit?: number | undefined;
  pageSize?: number | undefined;
  descending?: boolean | undefined;
  consistent?: boolean | undefined;
  fields?: Fields | undefined;
}

export interface PageOptions extends QueryOptions {
  limit: number;
  cursor?: string | null | undefined;
}

export interface Page {
  items: Item[];
  /** Undefined once a page is not full. */
  cursor: string | undefined;
}

export interface UpdateOptions {
  add?: Item | undefined;
  remove?: readonly string[] | undefined;
  mustExist?: boolean | undefined;
  fields?: Fields | undefined;
}

export class ShardedTable {
  readonly #client: DynamoDBDocumentClient;
  readonly #tableName: string;
  readonly #keys: Layout["keys"];
  readonly #shards: Suffix[];

  /** `tableName` is the deployed table's, and `name` its entry in TABLES. All its users need the same `hotKeys`. */
  constructor(client: DynamoDBDocumentClient, tableName: string, name: string = tableName, hotKeys: HotKeys = {}) {
    const { shards, keys } = TABLES.get(name) ?? fail(`TABLES has no ${name}`);
    for (const attribute of Object.keys(hotKeys)) {
      if (!shards.some((shard) => shard.attribute === attribute && shard.only)) {
        fail(`${attribute} can have no hot keys: only a Shard with \`only\` takes them`);
      }
    }
    this.#client = client;
    this.#tableName = tableName;
    this.#keys = keys;
    this.#shards = shards.map((shard) => new Suffix(shard, own(hotKeys, shard.attribute)));
  }

  /** Attributes with their suffixes, for a batch or a transaction. */
  stored(item: Item, fields: Fields = {}): Item {
    return this.#suffixed(item, item, fields);
  }

  /** An item's key with its suffix. If that takes a search, it is undefined where there is no such item. */
  async storedKey(key: Item, fields: Fields = {}): Promise<Item | undefined> {
    return (await this.#storedKeys(key, fields))[0];
  }

  /** Under a random suffix on the table's key, a second put of one key may store a second item. */
  async put(item: Item, fields: Fields = {}): Promise<void> {
    await this.#client.send(new PutCommand({ TableName: this.#tableName, Item: this.stored(item, fields) }));
  }

  async get(key: Item, fields: Fields = {}, consistent = false): Promise<Item | undefined> {
    const item = (await this.#getEach(this.#keysToRead(key, fields), consistent)).find(Boolean);
    return item && this.#unsharded(item, key, fields);
  }

  /** Sets `values`, and returns the new item. One that is not there is created or, with `mustExist`, is undefined. */
  async update(key: Item, values: Item = {}, options: UpdateOptions = {}): Promise<Item | undefined> {
    const { remove = [], mustExist = false, fields = {} } = options;
    const [set, add] = [defined(values), defined(options.add ?? {})];
    if (Object.keys({ ...set, ...add }).length + listed(remove).length === 0) fail("the update changes nothing");
    const [whole, found] = [{ ...key, ...set }, await this.storedKey(key, fields)];
    if (!found && mustExist) return undefined;
    const target = found ?? this.#suffixed(key, whole, fields);
    for (const suffix of this.#shards) {
      const [attribute, source] = [suffix.shard.attribute, suffix.shard.source?.[0]];
      if (source === undefined || remove.includes(attribute)) continue;
      if (has(add, source) || (has(set, source) && !has(whole, attribute))) {
        fail(`${source} decides the suffix of ${attribute}: set both, or remove ${attribute}`);
      }
      const isMovable = has(set, source) && has(key, attribute);
      if (isMovable && suffix.keyFor(key[attribute], suffix.valueIn(set, {})) !== target[attribute]) {
        fail(`this ${source} would move the item to another shard: put it there, and delete it`);
      }
    }

    const names: string[] = [];
    const operands: Item = {};
    const named = (name: string): string => `#${names.push(name)}`;
    const action = (sign: string) => ([name, value]: [string, unknown]) => {
      const text = `${named(name)}${sign}:${names.length}`;
      operands[`:${names.length}`] = value;
      return text;
    };
    const clauses = Object.entries({
      SET: Object.entries(this.#suffixed(set, whole, fields)).map(action(" = ")),
      ADD: Object.entries(add).map(action(" ")),
      REMOVE: remove.map(named),
    });
    const command = new UpdateCommand({
      TableName: this.#tableName,
      Key: target,
      ReturnValues: "ALL_NEW",
      UpdateExpression: clauses.flatMap(([verb, parts]) => (parts.length ? [verb, parts.join(", ")] : [])).join(" "),
      ConditionExpression: mustExist ? `attribute_exists(${named(Object.keys(key)[0] ?? "")})` : undefined,
      ExpressionAttributeNames: Object.fromEntries(names.map((name, n) => [`#${n + 1}`, name])),
      ExpressionAttributeValues: Object.keys(operands).length ? operands : undefined,
    });
    try {
      return this.#unsharded((await this.#client.send(command)).Attributes ?? {}, key, fields);
    } catch (error) {
      if ((error as Error).name === "ConditionalCheckFailedException") return undefined;
      throw error;
    }
  }

  /** Deletes every copy that a random suffix has left. */
  async delete(key: Item, fields: Fields = {}): Promise<void> {
    const keys = await this.#storedKeys(key, fields);
    await Promise.all(keys.map((Key) => this.#client.send(new DeleteCommand({ TableName: this.#tableName, Key }))));
  }

  /** The first `limit` items of all shards, in order. `key` has the attributes that must be equal. */
  async query(key: Item, options: QueryOptions = {}): Promise<Item[]> {
    const found = await read(this.#query(key, options), options, []);
    return found.map(({ item }) => this.#unsharded(item, key, options.fields ?? {}));
  }

  /** As `query`, from where the page that gave `cursor` ended. */
  async page(key: Item, options: PageOptions): Promise<Page> {
    const { cursor, limit, fields = {} } = options;
    const query = this.#query(key, options);
    const marks = cursor === undefined || cursor === null ? [] : marksIn(query, cursor);
    const found = await read(query, options, marks);
    return {
      items: found.map(({ item }) => this.#unsharded(item, key, fields)),
      cursor: found.length > 0 && found.length >= limit ? cursorAfter(query, [...marks, ...found]) : undefined,
    };
  }

  #query(key: Item, { index, sort, descending = false, consistent = false, fields = {} }: QueryOptions): Query {
    const [partitionKey, sortKey] = this.#keys.get(index) ?? fail(`the table has no index ${index}`);
    const equal = [...partitionKey, ...sortKey].filter((name) => has(key, name));
    const order = sortKey.filter((name) => !has(key, name));
    if (equal.length < Object.keys(key).length || partitionKey.some((name) => !has(key, name))) {
      fail(`the key must have ${JSON.stringify(partitionKey)}, and nothing else but ${JSON.stringify(sortKey)}`);
    }
    const tests = equal.map((_, n) => `#k${n} = :k${n}`);
    const names = Object.fromEntries(equal.map((name, n) => [`#k${n}`, name]));
    if (sort) {
      const spelt = { begins_with: "begins_with(#s, :s0)", between: "#s BETWEEN :s0 AND :s1" };
      tests.push(own(spelt, sort[0]) ?? `#s ${sort[0]} :s0`);
      names["#s"] = order[0] ?? fail("there is no sort key left for `sort` to test");
    }
    const bounds = (sort ?? []).slice(1).map((bound, n) => [`:s${n}`, bound]);
    const ask: Query["ask"] = (stored, size, start) =>
      this.#client.send(
        new QueryCommand({
          TableName: this.#tableName,
          IndexName: index,
          KeyConditionExpression: tests.join(" AND "),
          ExpressionAttributeNames: names,
          ExpressionAttributeValues: Object.fromEntries([...equal.map((it, n) => [`:k${n}`, stored[it]]), ...bounds]),
          ScanIndexForward: !descending,
          ConsistentRead: consistent,
          Limit: size,
          ExclusiveStartKey: start,
        }),
      );
    const keys = this.#keysToRead(key, fields);
    const asked = [index, Number(descending), keys.length, ...equal.map((name) => keys[0]?.[name]), ...(sort ?? [])];
    const text = asked.map((value) => bytesOf(value)?.toString("latin1") ?? "").join("\0");
    const tableKey = this.#keys.get(undefined)?.flat() ?? [];
    return {
      ask,
      keys,
      order,
      place: [...order, ...tableKey.filter((name) => !equal.includes(name) && !order.includes(name))],
      direction: descending ? -1 : 1,
      shortPages: this.#shards.some(({ shard }) => shard.shortPages && has(key, shard.attribute)),
      digest: createHash("md5").update(text, "latin1").digest("hex").slice(0, 8),
    };
  }

  #changed(item: Item, change: (suffix: Suffix, attribute: string) => unknown): Item {
    const present = this.#shards.filter(({ shard }) => has(item, shard.attribute));
    const changed = present.map((suffix) => [suffix.shard.attribute, change(suffix, suffix.shard.attribute)]);
    return { ...item, ...(Object.fromEntries(changed) as Item) };
  }

  #suffixed(attributes: Item, whole: Item, fields: Fields): Item {
    return this.#changed(attributes, (suffix, name) => suffix.keyFor(attributes[name], suffix.valueIn(whole, fields)));
  }

  #unsharded(item: Item, key: Item, fields: Fields): Item {
    const bare = (suffix: Suffix, name: string) => suffix.unsharded(item[name] as string, suffix.valueIn(item, fields));
    return this.#changed(item, (suffix, name) => own(key, name) ?? bare(suffix, name));
  }

  #keysToRead(key: Item, fields: Fields): Item[] {
    let keys = [key];
    for (const suffix of this.#shards.filter(({ shard }) => has(key, shard.attribute))) {
      const choices = suffix.keysToRead(key[suffix.shard.attribute], suffix.valueIn(key, fields));
      keys = keys.flatMap((other) => choices.map((choice) => ({ ...other, [suffix.shard.attribute]: choice })));
    }
    return keys;
  }

  async #storedKeys(key: Item, fields: Fields): Promise<Item[]> {
    const keys = this.#keysToRead(key, fields);
    if (keys.length === 1) return keys;
    const items = await this.#getEach(keys, true);
    return keys.filter((_, n) => items[n]);
  }

  async #getEach(keys: Item[], consistent: boolean): Promise<(Item | undefined)[]> {
    const ask = (Key: Item) =>
      this.#client.send(new GetCommand({ TableName: this.#tableName, Key, ConsistentRead: consistent }));
    return (await Promise.all(keys.map(ask))).map((answer) => answer.Item);
  }
}

/** Throws unless each computed suffix is the one that the simulation gave. */
export function check(): void {
  for (const shard of [...TABLES.values()].flatMap((layout) => layout.shards)) {
    for (const [value, suffix] of shard.vectors ?? []) {
      if (new Suffix(shard, []).of(Buffer.from(value)) !== suffix) {
        fail(`the suffix of ${shard.attribute} for ${value} should be ${suffix}`);
      }
    }
  }
}

/** A Shard, with the application's hot keys. */
class Suffix {
  readonly shard: Shard;
  readonly #pattern: RegExp;

  constructor(shard: Shard, given: readonly string[] | undefined) {
    const { attribute, only = ["*"], hotKeys = [] } = shard;
    const hot = given ?? hotKeys ?? fail(`name the keys to shard: { ${JSON.stringify(attribute)}: [...] }`);
    const spell = (pattern: string) => pattern.replace(/[\\.^$+?()[\]{}|]/g, "\\$&").replaceAll("*", ".*");
    this.shard = shard;
    this.#pattern = new RegExp(`^(?:${[...only, ...listed(hot)].map(spell).join("|")})$`, "s");
  }

  valueIn(item: Item, fields: Fields): Buffer | undefined {
    const { field, source } = this.shard;
    if (field !== undefined && has(fields, field)) return bytesOf(fields[field]);
    const whole = source && bytesOf(own(item, source[0]));
    if (!source || !whole) return undefined;
    const [before, after] = [Buffer.from(source[1]), Buffer.from(source[2])];
    const value = whole.subarray(before.length, Math.max(0, whole.length - after.length));
    return whole.equals(Buffer.concat([before, value, after])) ? value : undefined;
  }

  of(value: Buffer): number {
    const { attribute, field, first } = this.shard;
    const count = BigInt(this.shard.count);
    let number: bigint;
    if (this.shard.function === "hash") {
      number = createHash("md5").update(value).digest().readBigUInt64BE(0);
    } else if (this.shard.function === "code-points") {
      number = Array.from(textOf(value)).reduce((product, c) => product * BigInt(c.codePointAt(0) ?? 0), 1n);
    } else if (/^-?\d+$/.test(value.toString())) {
      number = BigInt(value.toString());
    } else {
      fail(`the suffix of ${attribute} needs ${field} to be a whole number`);
    }
    return first + Number(((number % count) + count) % count);
  }

  /** The key to write to. */
  keyFor(given: unknown, value: Buffer | undefined): string {
    const { attribute, count, field, first, separator } = this.shard;
    const key = this.#checked(given);
    if (!this.#pattern.test(key)) return key;
    if (this.shard.function === "random") return `${key}${separator}${first + Math.floor(Math.random() * count)}`;
    const known = value ?? fail(`the suffix of ${attribute} needs ${field}, as a string, number or binary`);
    return `${key}${separator}${count ? this.of(known) : textOf(known)}`;
  }

  /** One key where the suffix can be worked out, and otherwise every shard's. */
  keysToRead(given: unknown, value: Buffer | undefined): string[] {
    const { count, first, separator } = this.shard;
    const key = this.#checked(given);
    if (!this.#pattern.test(key) || !count || value) return [this.keyFor(key, value)];
    return Array.from({ length: count }, (_, n) => `${key}${separator}${first + n}`);
  }

  /** A stored key without its suffix, where the two can be told apart. */
  unsharded(stored: string, value: Buffer | undefined): string {
    const { count, first, separator } = this.shard;
    const suffix = count ? stored.slice(stored.lastIndexOf(separator) + separator.length) : value?.toString();
    if (suffix === undefined || !stored.endsWith(separator + suffix)) return stored;
    const key = stored.slice(0, stored.length - separator.length - suffix.length);
    const isNumber = /\D/.test(separator) && /^(0|[1-9]\d*)$/.test(suffix);
    const isShard = isNumber && +suffix >= first && +suffix < first + count;
    return key && (isShard || !count) && this.#pattern.test(key) ? key : stored;
  }

  /** Throws for a key that a suffix would disguise, or that is a shard of another. */
  #checked(key: unknown): string {
    if (typeof key !== "string" || !key) {
      fail(`${this.shard.attribute} must be a string that is not empty; leave it out if it has no value`);
    }
    if (!this.#pattern.test(key) && this.unsharded(key, undefined) !== key) {
      fail(`this ${this.shard.attribute} is also a shard of a hot key; make it a hot key too`);
    }
    return key;
  }
}

/**
 * One query of several shards.
 *
 * A cursor holds marks: for each of the last two sort keys that were returned, each shard's last item with it. Such a
 * shard goes on after its own mark, so no tie is lost. Any other has no item with either, and goes on from the first.
 */
interface Query {
  ask: (stored: Item, size: number | undefined, start: Item | undefined) => Promise<QueryCommandOutput>;
  /** One for each shard. */
  keys: Item[];
  /** The attributes that the merge sorts by. */
  order: string[];
  /** Those, and the rest of what tells an item from the others of its shard. */
  place: string[];
  direction: 1 | -1;
  shortPages: boolean;
  /** Tells this query's cursors from another's. */
  digest: string;
}

/** An item as it is stored, and the position of its shard among those that a query asks. */
interface Found {
  shard: number;
  item: Item;
  /** Its sort key, in a form that `<` orders as DynamoDB does: a number exactly, and text by its UTF-8 bytes. */
  rank: (bigint | string)[];
}

function foundIn(query: Query, shard: number, item: Item): Found {
  const rank = query.order.map((name) => scaled(item[name]) ?? bytesOf(item[name])?.toString("latin1") ?? "");
  return { shard, item, rank };
}

function compare(query: Query, a: Found, b: Found): number {
  const at = a.rank.findIndex((value, n) => value !== b.rank[n]);
  return at < 0 ? 0 : (a.rank[at] ?? "") < (b.rank[at] ?? "") ? -query.direction : query.direction;
}

async function read(query: Query, { limit = Infinity, pageSize }: QueryOptions, marks: Found[]): Promise<Found[]> {
  const share = query.shortPages ? Math.min(limit, Math.ceil((2 * limit) / query.keys.length)) : limit;
  const size = pageSize || (share > 0 && share < Infinity ? share : undefined);
  const [first, last] = [marks[0], marks.at(-1)];
  const earlier = first && last && compare(query, first, last) ? first.item : undefined;
  const ownMarks = new Map(marks.map(({ shard, item }) => [shard, item]));
  const shards = query.keys.map((stored, shard) => {
    const mark = ownMarks.get(shard) ?? earlier;
    return { stored, shard, unused: [] as Found[], start: mark && { ...mark, ...stored }, hasMore: true };
  });
  type Reading = (typeof shards)[number];

  // With a limit, a shard's next page is asked for only once its last has been used.
  const readOn = async (reading: Reading): Promise<void> => {
    while (reading.hasMore && (reading.unused.length === 0 || limit === Infinity)) {
      const page = await query.ask(reading.stored, size, reading.start);
      for (const item of page.Items ?? []) reading.unused.push(foundIn(query, reading.shard, item));
      reading.start = page.LastEvaluatedKey;
      reading.hasMore = reading.start !== undefined;
    }
    reading.unused.reverse();
  };
  // Each shard's next item, with the first in order last.
  const heads: [Found, Reading][] = [];
  const advance = (reading: Reading): void => {
    const next = reading.unused.pop();
    if (!next) return;
    let [low, high] = [0, heads.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const [other] = heads[middle] as [Found, Reading];
      if ((compare(query, next, other) || next.shard - other.shard) < 0) low = middle + 1;
      else high = middle;
    }
    heads.splice(low, 0, [next, reading]);
  };

  await Promise.all(shards.map(readOn));
  shards.forEach(advance);
  const merged: Found[] = [];
  for (let head = heads.pop(); head && merged.length < limit; head = heads.pop()) {
    const [found, reading] = head;
    // One that is before the last mark was written since the last page, and would now be out of order.
    if (!last || compare(query, found, last) >= 0) merged.push(found);
    if (reading.unused.length === 0 && merged.length < limit) await readOn(reading);
    advance(reading);
  }
  return merged;
}

function cursorAfter(query: Query, returned: Found[]): string {
  const ties: Map<number, Item>[] = [];
  returned.forEach((found, n) => {
    const before = returned[n - 1];
    if (!before || compare(query, before, found)) ties.push(new Map());
    ties.at(-1)?.set(found.shard, found.item);
  });
  const mark = ([shard, item]: [number, Item]) => [shard, ...query.place.map((name) => tagged(item[name]))];
  const marks = ties.slice(-2).flatMap((tied) => Array.from(tied, mark));
  return Buffer.from(JSON.stringify([query.digest, ...marks])).toString("base64url");
}

function marksIn(query: Query, cursor: string): Found[] {
  const mark = ([shard, ...values]: [number, ...string[]]) =>
    foundIn(query, shard, Object.fromEntries(query.place.map((name, n) => [name, untagged(values[n] ?? "")])));
  try {
    const text = Buffer.from(cursor, "base64url").toString();
    const [digest, ...marks] = JSON.parse(text) as [string, ...[number, ...string[]][]];
    if (digest === query.digest && marks.length > 0) return marks.map(mark);
  } catch {
    // It is refused below, as another query's cursor is.
  }
  fail("the cursor is not from this query");
}

function tagged(value: unknown): string {
  const tag = typeof value === "string" ? "S" : scaled(value) === undefined ? "B" : "N";
  return `${tag}${bytesOf(value)?.toString(tag === "B" ? "base64" : "utf8")}`;
}

function untagged(text: string): unknown {
  const rest = text.slice(1);
  const readers = { S: () => rest, N: () => NumberValue.from(rest), B: () => Buffer.from(rest, "base64") };
  return (own<() => unknown>(readers, text.charAt(0)) ?? fail("no such type"))();
}

/** No number in DynamoDB has a digit this many places from its point. */
const MOST_PLACES = 168;

/** A number times 10 ** MOST_PLACES, exactly; undefined for anything else. */
function scaled(value: unknown): bigint | undefined {
  if (typeof value !== "number" && typeof value !== "bigint" && !(value instanceof NumberValue)) return undefined;
  const parts = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*?)0*)?(?:e([+-]?\d+))?$/i.exec(String(value));
  if (!parts) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = parts;
  const zeros = MOST_PLACES + Number(exponent) - fraction.length;
  return zeros >= 0 && zeros <= 2 * MOST_PLACES ? BigInt(`${sign}0${whole}${fraction}${"0".repeat(zeros)}`) : undefined;
}

/** What a suffix is computed from; undefined for what cannot be a key. A number has the form that DynamoDB returns. */
function bytesOf(value: unknown): Buffer | undefined {
  // Half of a surrogate pair has no UTF-8.
  if (typeof value === "string") return /\p{Surrogate}/u.test(value) ? undefined : Buffer.from(value);
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  if (value instanceof ArrayBuffer) return Buffer.from(value);
  const number = scaled(value);
  if (number === undefined) return undefined;
  const digits = String(number < 0n ? -number : number).padStart(MOST_PLACES + 1, "0");
  const plain = `${digits.slice(0, -MOST_PLACES)}.${digits.slice(-MOST_PLACES)}`.replace(/\.?0*$/, "");
  return Buffer.from(number < 0n ? `-${plain}` : plain);
}

function textOf(bytes: Buffer): string {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}

function listed(names: readonly string[]): readonly string[] {
  return typeof names === "string" ? fail(`give a list, such as [${JSON.stringify(names)}]`) : names;
}

function defined(item: Item): Item {
  return Object.fromEntries(Object.entries(item).filter(([, value]) => value !== undefined));
}

function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

function has(record: Readonly<Item>, name: string): boolean {
  return own(record, name) !== undefined;
}

function fail(message: string): never {
  throw new Error(message);
}
