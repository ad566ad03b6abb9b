import { quoteExcerpt } from "../../types/text/parse.ts";
import { invalidInput } from "../../types/diagnostic.ts";

/** A step of a JSON Pointer may have both a key and an index, and takes whichever fits. */
export interface Step {
  readonly key?: string | undefined;
  /** A negative one counts back from the end, and `Infinity` is the place after the last element. */
  readonly index?: number | undefined;
  /** Takes every member or every element, or with `"**"` the value itself and all that is inside it. */
  readonly every?: "{" | "[" | "**";
}

export type Path = readonly Step[];

const STEP = /(\.\*\*|\.\.(?=\[)|\.(?=\.))|\.(?:"((?:[^"\\]|\\.)+)"|([^."[][^.[]*))|\[(?:(\*)|(#)|#?(-\d+)|(\d+))\]/sy;

function keyStep(key: string): Step {
  return key === "*" ? { every: "{" } : { key };
}

function parseJsonPath(text: string): Path {
  const steps: Step[] = [];
  for (STEP.lastIndex = 1; STEP.lastIndex < text.length;) {
    const [whole, descent, inQuotes, bare, star, end, back, index] = STEP.exec(text) ?? [];
    if (whole === undefined) throw invalidInput(`${quoteExcerpt(text)} is not a JSON path.`);
    if (descent) steps.push({ every: "**" });
    else if (star) steps.push({ every: "[" });
    else if (inQuotes ?? bare) steps.push(keyStep(bare ?? inQuotes!.replaceAll(/\\(["\\])/g, "$1")));
    else steps.push({ index: end ? Infinity : Number(back ?? index) });
  }
  return steps;
}

function pointerStep(token: string): Step {
  const index = token === "-" ? Infinity : /^(0|[1-9]\d*)$/.test(token) ? Number(token) : undefined;
  return { key: token.replaceAll("~1", "/").replaceAll("~0", "~"), index };
}

/** Reads a JSONPath, which starts with `$`, a JSON Pointer, or the name of one member. */
export function parsePath(text: string): Path {
  if (text.startsWith("$")) return parseJsonPath(text);
  return text === "" || text.startsWith("/") ? text.split("/").slice(1).map(pointerStep) : [keyStep(text)];
}

export function hasWildcard(path: Path): boolean {
  return path.some(({ every }) => every !== undefined);
}

let latest: { text: string; path: Path } | undefined;

/** For where a path must lead to one value. It is asked for each row, and most rows repeat the one before. */
export function parsePlainPath(text: string): Path {
  if (text === latest?.text) return latest.path;
  const path = parsePath(text);
  if (hasWildcard(path)) throw invalidInput(`The JSON path ${quoteExcerpt(text)} cannot have a wildcard here.`);
  latest = { text, path };
  return path;
}
