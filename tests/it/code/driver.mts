// Makes the calls in calls.json through each generated module, against a server on this machine.
import { readFileSync } from "node:fs";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocumentClient, NumberValue } from "@aws-sdk/lib-dynamodb";
import type * as Generated from "./shards0.mjs";

interface Call {
  method: "stored" | "put" | "get" | "storedKey" | "update" | "delete" | "query" | "page";
  item: Generated.Item;
  options: Generated.PageOptions & Generated.UpdateOptions & { values?: Generated.Item };
}
interface Case {
  module: string;
  table: string;
  name: string;
  hotKeys?: Generated.HotKeys;
  wrapNumbers?: boolean;
  calls: Call[];
}

function decoded(_: string, value: Record<string, string> | null): unknown {
  // A view into a larger buffer, as Node's own small buffers are.
  if (value?.B !== undefined) return Uint8Array.from([0, ...Buffer.from(value.B, "base64")]).subarray(1);
  if (value?.N !== undefined) return NumberValue.from(value.N);
  if (value?.bigint !== undefined) return BigInt(value.bigint);
  return value?.double === undefined ? value : Number(value.double);
}

function encoded(this: Generated.Item, name: string, value: unknown): unknown {
  const own = this[name];
  if (own instanceof Uint8Array) return { B: Buffer.from(own).toString("base64") };
  if (typeof own !== "bigint" && !(own instanceof NumberValue)) return value ?? null;
  return /^-?\d+$/.test(`${own}`) && Number.isSafeInteger(Number(own)) ? Number(own) : { N: `${own}` };
}

async function answers({ module, table, name, hotKeys, wrapNumbers = false, calls }: Case): Promise<unknown[]> {
  const generated = (await import(`./${module}.mjs`)) as typeof Generated;
  generated.check();
  const client = new DynamoDBClient({
    ...generated.CLIENT_CONFIG,
    endpoint: process.argv[2] ?? "",
    region: "us-east-1",
    credentials: { accessKeyId: "none", secretAccessKey: "none" },
  });
  let requests = 0;
  client.middlewareStack.add(
    (next) => (request) => {
      requests += 1;
      return next(request);
    },
    { step: "finalizeRequest" },
  );
  const documents = DynamoDBDocumentClient.from(client, { unmarshallOptions: { wrapNumbers } });
  let sharded: Generated.ShardedTable;
  try {
    sharded = new generated.ShardedTable(documents, table, name, hotKeys);
  } catch (error) {
    return [{ error: (error as Error).message }];
  }
  let cursor: string | undefined;
  const answer = async ({ method, item, options }: Call): Promise<unknown> => {
    if (method === "query") return sharded.query(item, options);
    if (method === "update") return sharded.update(item, options.values, options);
    if (method !== "page") return sharded[method](item, options.fields);
    const page = await sharded.page(item, options.cursor === "last" ? { ...options, cursor } : options);
    cursor = page.cursor;
    return page;
  };
  const ofCase: unknown[] = [];
  for (const call of calls) {
    requests = 0;
    const failed = (error: Error) => ({ error: error.message });
    ofCase.push(await answer(call).then((result) => ({ result, requests }), failed));
  }
  client.destroy();
  return ofCase;
}

const all: unknown[][] = [];
for (const each of JSON.parse(readFileSync("calls.json", "utf8"), decoded) as Case[]) all.push(await answers(each));
console.log(JSON.stringify(all, encoded));
