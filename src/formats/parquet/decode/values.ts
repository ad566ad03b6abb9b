import type { Heap } from "../../../storage/memory/heap.ts";
import type { Address } from "../../../storage/memory/memory.ts";
import { copyBytes, fillBytes } from "../../../storage/memory/runtime.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import { check } from "../../binary/errors.ts";
import { decodeDeltas } from "../kernels/delta.ts";
import { convertExact } from "../kernels/exact.ts";
import { convertHalves, convertIntervals, interleaveStreams } from "../kernels/fixed.ts";
import { decodeRuns, unpackBooleans } from "../kernels/runs.ts";
import { isUtf8, joinedSize, joinStrings, makeViews, type StringParts, viewSuffixes } from "../kernels/text.ts";
import type { Encoding } from "./pages.ts";
import type { ScannedLeaf } from "../source.ts";
import type { Extent, Workspace } from "../../binary/workspace.ts";

const TOO_FEW = "a page holds fewer values than its header says";
const BAD_LENGTHS = "a page's strings have impossible lengths";
const NOT_UTF8 = "a string is not valid UTF-8";

function isText({ layout }: ScannedLeaf): boolean {
  return layout.kind === "text" || layout.kind === "dictionary";
}

/** Whether the decoded values are views into the page, which must then last as long as they do. */
export function pointsIntoPage(column: ScannedLeaf, encoding: Encoding): boolean {
  return isText(column) && column.physical === "BYTE_ARRAY" && ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY"].includes(encoding);
}

/** The bytes that follow a four-byte length. */
export function afterLength(heap: Heap, { from, to }: Extent): Extent {
  const end = from + 4 + heap.view.getUint32(from, true);
  check(end <= to, "a page's runs are longer than the page");
  return { from: from + 4, to: end };
}

/** Writes `count` values, none of them NULL or a dictionary's code, to `out` in the column's layout. */
export function decodeValues(
  space: Workspace,
  column: ScannedLeaf,
  encoding: Encoding,
  input: Extent,
  count: number,
  out: Address,
): void {
  const { heap } = space;
  const { physical, layout, width, conversion } = column;
  if (physical === "BOOLEAN" && encoding === "RLE") return decodeRuns(heap, 1, afterLength(heap, input), count, out);
  if (encoding !== "PLAIN" && pointsIntoPage(column, encoding)) return viewInPlace(space, column, input, count, out);
  const plain = encoding === "PLAIN" ? input : toPlain(space, column, encoding, input, count);
  check((physical === "BOOLEAN" ? count / 8 : count * width) <= plain.to - plain.from, TOO_FEW);
  if (isText(column)) decodeText(space, column, plain, count, out);
  else if (layout.kind === "exact") convertExact(heap, column, layout, plain, count, out);
  else if (physical === "BOOLEAN") unpackBooleans(heap, plain.from, count, out);
  else if (conversion === "interval") convertIntervals(heap, plain.from, count, out);
  else if (conversion === "half") convertHalves(heap, plain.from, count, out);
  else copyBytes(heap, out, plain.from, count * width);
}

function decodeText(
  space: Workspace,
  { width, conversion }: ScannedLeaf,
  plain: Extent,
  count: number,
  out: Address,
): void {
  const { heap } = space;
  let strings = plain;
  if (width > 0) {
    const lengths = space.buffer("lengths", 4 * count);
    heap.words.fill(width, lengths >>> 2, (lengths >>> 2) + count);
    strings = join(space, { prefixes: noPrefixes(space, count), lengths, suffixes: plain, count }, 0, true);
  }
  const end = makeViews(heap, strings, count, out);
  check(end, "a string runs past the end of its page");
  check(conversion !== "utf8" || isUtf8(heap, { from: strings.from, to: end }), NOT_UTF8);
}

/** DELTA_LENGTH_BYTE_ARRAY has all the lengths, and then all the bytes. */
function viewInPlace(space: Workspace, { conversion }: ScannedLeaf, input: Extent, count: number, out: Address): void {
  const { heap } = space;
  const parts = partsOf(space, input, count, false);
  const bytes = joinedSize(heap, parts);
  check(bytes >= 0, BAD_LENGTHS);
  const splitsNoCharacter = viewSuffixes(heap, parts, out);
  if (conversion !== "utf8") return;
  // The lengths take four bytes or more, and are done with.
  const text = { from: parts.suffixes.from - 4, to: parts.suffixes.from + bytes };
  fillBytes(heap, text.from, 0, 4);
  check(splitsNoCharacter && isUtf8(heap, text), NOT_UTF8);
}

/** Rewrites values as PLAIN, so that each type is converted in one place. */
function toPlain(space: Workspace, column: ScannedLeaf, encoding: Encoding, input: Extent, count: number): Extent {
  const { heap } = space;
  const { physical, width } = column;
  const isInteger = physical === "INT32" || physical === "INT64";
  if ((encoding === "DELTA_BINARY_PACKED" && isInteger) || (encoding === "BYTE_STREAM_SPLIT" && width > 0)) {
    check(encoding === "DELTA_BINARY_PACKED" || count * width === input.to - input.from, TOO_FEW);
    const from = space.buffer("plain", count * width);
    if (encoding === "BYTE_STREAM_SPLIT") interleaveStreams(heap, width, input.from, count, from);
    else decodeDeltas(heap, width, input, count, from);
    return { from, to: from + count * width };
  }
  const sharesPrefixes = encoding === "DELTA_BYTE_ARRAY";
  if (!physical.endsWith("BYTE_ARRAY") || !(sharesPrefixes || encoding === "DELTA_LENGTH_BYTE_ARRAY")) {
    throw unsupported(`Parquet's ${encoding} encoding of the ${physical} column "${column.name}"`);
  }
  return join(space, partsOf(space, input, count, sharesPrefixes), width, isText(column) && !width);
}

function partsOf(space: Workspace, input: Extent, count: number, sharesPrefixes: boolean): StringParts {
  const [prefixes, lengths] = [noPrefixes(space, count), space.buffer("lengths", 4 * count)];
  let { from } = input;
  if (sharesPrefixes) from = decodeDeltas(space.heap, 4, input, count, prefixes);
  from = decodeDeltas(space.heap, 4, { from, to: input.to }, count, lengths);
  return { prefixes, lengths, suffixes: { from, to: input.to }, count };
}

function noPrefixes(space: Workspace, count: number): Address {
  const prefixes = space.buffer("prefixes", 4 * count);
  fillBytes(space.heap, prefixes, 0, 4 * count);
  return prefixes;
}

/** PLAIN strings: each after its length, unless they have a fixed `width`. */
function join(space: Workspace, parts: StringParts, width: number, lasts: boolean): Extent {
  const bytes = joinedSize(space.heap, parts);
  check(bytes >= 0 && (!width || bytes === width * parts.count), BAD_LENGTHS);
  const size = width ? bytes : bytes + 4 * parts.count;
  const from = lasts ? space.lasting(size) : space.buffer("plain", size);
  joinStrings(space.heap, parts, !width, from);
  return { from, to: from + size };
}
