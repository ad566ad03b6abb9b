/** Characters that are read between turns of the event loop. */
const SLICE = 2 ** 19;

const [QUOTE, DOUBLE_QUOTE, BACKSLASH, COMMA, COLON, EQUALS] = Array.from(`'"\\,:=`, (each) => each.charCodeAt(0));
const DEPTH_CHANGES = new Int8Array(128);
for (const opener of "[{(") DEPTH_CHANGES[opener.charCodeAt(0)] = 1;
for (const closer of "]})") DEPTH_CHANGES[closer.charCodeAt(0)] = -1;

/** A value as it is written: JSON, or the text of a list, struct or map. */
export interface ValueText {
  readonly text: string;
  readonly isJson: boolean;
}

export interface Child extends ValueText {
  readonly key: string;
}

/** One level of a value. Children stay text, so every digit and every repeated key is kept. */
export interface Branch {
  readonly count: number;
  child(index: number): Child;
}

export function looksLikeJson(text: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*(["[\]{]|-?\d|true|false|null))/.test(text);
}

export function mayBranch({ text }: ValueText): boolean {
  return /^\s*[[{(](?!\s*[\]})]\s*$)/.test(text);
}

function unquoted(text: string): string {
  if (text.startsWith("'")) return text.slice(1, -1).replaceAll(/\\(.)/gs, "$1");
  try {
    return text.startsWith('"') ? (JSON.parse(text) as string) : text;
  } catch {
    return text;
  }
}

/** Notes where the children of the outermost brackets start, and where their keys end. */
class Splitter {
  readonly starts = [1];
  readonly keyEnds: number[] = [];
  at = 1;
  depth = 1;
  private quote = 0;

  read(text: string, until: number): void {
    const { starts, keyEnds } = this;
    let { at, depth, quote } = this;
    for (; at < until && depth > 0; at++) {
      const code = text.charCodeAt(at);
      if (quote) {
        if (code === BACKSLASH) at++;
        else if (code === quote) quote = 0;
      } else if (code === QUOTE || code === DOUBLE_QUOTE) quote = code;
      else if (depth === 1 && code === COMMA) starts.push(at + 1);
      else if (depth === 1 && (code === COLON || code === EQUALS)) keyEnds[starts.length - 1] ??= at;
      else if (code < DEPTH_CHANGES.length) depth += DEPTH_CHANGES[code]!;
    }
    Object.assign(this, { at, depth, quote });
  }
}

/** Undefined unless its first bracket closes at its end. A long text is read a slice at a time. */
export async function branchOf(value: ValueText, signal?: AbortSignal): Promise<Branch | undefined> {
  const text = value.text.trim();
  const splitter = new Splitter();
  for (;;) {
    splitter.read(text, Math.min(splitter.at + SLICE, text.length));
    if (splitter.depth === 0 || splitter.at >= text.length || signal?.aborted) break;
    await new Promise((resolve) => setTimeout(resolve));
  }
  const { starts, keyEnds, depth, at } = splitter;
  if (depth > 0 || at < text.length) return undefined;
  return {
    // A tuple of one field ends in a comma.
    count: starts.length - (text.slice(starts.at(-1), -1).trim() ? 0 : 1),
    child(index) {
      const start = starts[index]!;
      const end = (starts[index + 1] ?? text.length) - 1;
      const keyEnd = text.startsWith("{") ? keyEnds[index] : undefined;
      // SQL counts from 1, and a JSON path from 0.
      const key = keyEnd ? unquoted(text.slice(start, keyEnd).trim()) : String(value.isJson ? index : index + 1);
      const own = text.slice(keyEnd ? keyEnd + 1 : start, end).trim();
      const holdsJson = own.startsWith("'") && looksLikeJson(own.slice(1));
      return { key, text: holdsJson ? unquoted(own) : own, isJson: value.isJson || holdsJson };
    },
  };
}
