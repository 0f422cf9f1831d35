// Where the cursor is in a TOML text. The text is half typed, so a parser would refuse it.

export interface Place {
  /** The table whose key is being typed, or the key whose value is. */
  path: string[];
  wants: "key" | "value" | "nothing";
}

/** A comment, a string of any kind whether or not it ends, a bare word, or a mark. */
const TOKEN = /#.*|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[\w-]+|[\n[\]{}=,]/g;

interface Level {
  path: string[];
  isList: boolean;
}

/** `before` is the text up to the start of the word at the cursor. */
export function placeAfter(before: string): Place {
  let heading: string[] = [];
  let key: string[] = [];
  let state: "key" | "heading" | "value" = "key";
  let isInComment = false;
  const levels: Level[] = [];
  const path = (): string[] => [...(levels.at(-1)?.path ?? (state === "heading" ? [] : heading)), ...key];
  const nextEntry = (): void => {
    [key, state] = [[], levels.at(-1)?.isList ? "value" : "key"];
  };
  for (const [token] of before.matchAll(TOKEN)) {
    isInComment = token.startsWith("#");
    if (token === "[" && state !== "value") {
      state = "heading";
    } else if (token === "]" && state === "heading") {
      [heading, key, state] = [key, [], "key"];
    } else if (token === "[" || token === "{") {
      levels.push({ path: path(), isList: token === "[" });
      nextEntry();
    } else if (token === "]" || token === "}") {
      levels.pop();
    } else if (token === "=") {
      state = "value";
    } else if (token === "," || token === "\n") {
      nextEntry();
    } else if (state !== "value" && !isInComment) {
      key.push(token.replaceAll(/^["']|["']$/g, ""));
    }
  }
  return { path: path(), wants: isInComment ? "nothing" : state === "value" ? "value" : "key" };
}
