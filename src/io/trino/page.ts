// What Trino's client protocol answers with.

export interface TypeSignature {
  readonly rawType: string;
  readonly arguments: readonly (
    | { readonly kind: "LONG"; readonly value: number }
    | { readonly kind: "TYPE"; readonly value: TypeSignature }
    | { readonly kind: "NAMED_TYPE"; readonly value: RowField }
  )[];
}

export interface RowField {
  readonly fieldName?: { readonly name: string };
  readonly typeSignature: TypeSignature;
}

export interface TrinoColumn {
  readonly name: string;
  readonly typeSignature: TypeSignature;
}

export interface Failure {
  readonly message?: string;
  readonly cause?: Failure;
}

/** An array of arrays, which stays text so that generated code can read it. */
export interface Rows {
  readonly json: Uint8Array;
  readonly count: number;
}

export interface Page {
  readonly id: string;
  readonly nextUri?: string;
  readonly columns?: readonly TrinoColumn[];
  readonly rows: Rows | undefined;
  readonly updateCount?: number;
  readonly stats: {
    readonly state: string;
    readonly totalSplits?: number;
    readonly completedSplits?: number;
    readonly processedRows?: number;
    readonly elapsedTimeMillis?: number;
  };
  readonly error?: { readonly message: string; readonly errorName: string; readonly failureInfo?: Failure };
}

const [QUOTE, BACKSLASH, OPENER, CLOSER] = [0x22, 0x5c, 0x7b, 0x7d];
/** With it, a bracket is the same as a brace. */
const BRACE_BIT = 0x20;
const BEFORE_ROWS = /"data"\s*:\s*$/;
const KEY_BYTES = 32;

const decoder = new TextDecoder();

export function parsePage(body: Uint8Array): Page {
  const { from, to, count } = findRows(body);
  const rest = `${decoder.decode(body.subarray(0, from))}${to > from ? "null" : ""}${decoder.decode(body.subarray(to))}`;
  const page = JSON.parse(rest) as (Partial<Page> & { data?: unknown }) | null;
  if (typeof page?.stats?.state !== "string" || page.data) throw new SyntaxError();
  return { ...(page as Page), rows: count > 0 ? { json: body.subarray(from, to), count } : undefined };
}

export function valuesOf({ json }: Rows): unknown[][] {
  return JSON.parse(decoder.decode(json)) as unknown[][];
}

/** Where the page's member `data` lies, and how many arrays are in it. */
function findRows(body: Uint8Array): { from: number; to: number; count: number } {
  let [depth, from, count] = [0, 0, 0];
  for (let at = 0; at < body.length; at++) {
    const byte = body[at]!;
    if (byte === QUOTE) {
      for (at++; at < body.length && body[at] !== QUOTE; at++) if (body[at] === BACKSLASH) at++;
    } else if ((byte | BRACE_BIT) === OPENER) {
      if (++depth === 3) count++;
      else if (depth === 2) [from, count] = [at, 0];
    } else if ((byte | BRACE_BIT) === CLOSER && --depth === 1) {
      const key = decoder.decode(body.subarray(Math.max(0, from - KEY_BYTES), from));
      if (byte !== CLOSER && BEFORE_ROWS.test(key)) return { from, to: at + 1, count };
    }
  }
  return { from: 0, to: 0, count: 0 };
}
