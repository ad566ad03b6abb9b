import type { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BIGINT, type SqlType, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition, StrictOverload } from "../definition.ts";
import type { HostFunction, Kernel } from "../kernel.ts";
import { defineTotalHost, strict, withSlowPath } from "../overload.ts";
import { asLength, characterCount } from "../text/strings.ts";
import { beyondAscii, byteAt, characterBytes, hasByte, oneOf } from "../text/bytes.ts";
import { mappingCharacters } from "../text/character-map.ts";
import { writeText } from "../text/writer.ts";
import { left, right, substring } from "./text-slices.ts";

/** The first byte of U+0300. No character before that one combines with another. */
const FIRST_COMBINING = 0xcc;
/** Nor do those that start with these bytes, which are most of Cyrillic and of Chinese. */
const startsPlainLetter = oneOf("\xcf-\xd1\xe4-\xe9");

/** Marks, joiners, flags, and the scripts that build syllables. Any other character stands alone. */
const MAY_JOIN = /[\p{M}\p{Cf}\p{Sk}\p{Lm}\p{RI}\r\u0904-\u11ff\ua960-\ua97f\ud7b0-\ud7ff\u{11003}-\u{16fff}]/u;

let segmenter: Intl.Segmenter | undefined;

/** Segments a window at a time, as a step of the segmenter costs as much as the string is long. */
function graphemesOf(text: string): string[] {
  if (!MAY_JOIN.test(text)) return Array.from(text);
  const WINDOW = 256;
  const graphemes: string[] = [];
  segmenter ??= new Intl.Segmenter();
  for (let at = 0, window = WINDOW; at < text.length;) {
    const found = Array.from(segmenter.segment(text.slice(at, at + window)), ({ segment }) => segment);
    // The last may be cut short, and if it is half a code point, so may the one before.
    const whole = at + window < text.length ? found.slice(0, -2) : found;
    for (const grapheme of whole) at += graphemes[graphemes.push(grapheme) - 1]!.length;
    window = whole.length > 0 ? WINDOW : 2 * window;
  }
  return graphemes;
}

function mayCombine(text: Text): Value {
  return hasByte(text, (bytes) => bytes.ge(FIRST_COMBINING).and(startsPlainLetter(bytes).not()));
}

/** As in DuckDB, CR LF is one grapheme only in a string that is not all ASCII. */
function mayCluster(text: Text): Value {
  const { b } = text.data;
  const result = b.variable(hasByte(text, beyondAscii));
  b.if(result.get(), () => result.set(mayCombine(text).or(hasByte(text, oneOf("\r")))));
  return result.get();
}

/** `plain` serves the strings whose graphemes are their characters. */
function onGraphemes(
  host: HostFunction,
  params: readonly SqlType[],
  returns: SqlType,
  plain: StrictOverload["emit"],
): StrictOverload {
  return strict(params, returns, (k, text: Text, ...others) =>
    withSlowPath(k, plain(k, text, ...others), mayCluster(text), [host, { params, returns }, text, ...others]),
  );
}

const countGraphemes = defineTotalHost("length_grapheme", (text: string) => BigInt(graphemesOf(text).length));
const reverseGraphemes = defineTotalHost("reverse", (text: string) => graphemesOf(text).reverse().join(""));

const leftGraphemes = defineTotalHost("left_grapheme", (text: string, count: bigint) =>
  graphemesOf(text).slice(0, Number(count)).join(""),
);

const rightGraphemes = defineTotalHost("right_grapheme", (text: string, count: bigint) =>
  count === 0n ? "" : graphemesOf(text).slice(-Number(count)).join(""),
);

const sliceGraphemes = defineTotalHost("substring_grapheme", (text: string, position: bigint, length?: bigint) => {
  const graphemes = graphemesOf(text);
  const start = Number(position) + (position < 0 ? graphemes.length : -1);
  const end = start + Number(length ?? Infinity);
  return graphemes.slice(Math.max(0, Math.min(start, end)), Math.max(0, start, end)).join("");
});

function reverseCharacters(k: Kernel, text: Text): Text {
  const { b } = k;
  return writeText(k, asLength(text.length), (out) => {
    const at = b.variable(b.i32(0));
    out.skip(text.length);
    b.while(
      () => at.get().lt(text.length),
      ({ repeat }) => {
        const [from, first] = [at.get(), byteAt(text, at.get())];
        const before = (offset: Value): Value => out.end.get().add(offset.neg());
        at.set(from.add(1));
        before(at.get()).store(first);
        repeat(beyondAscii(first).not());
        at.set(from.add(characterBytes(first)));
        b.for(from, at.get(), (i) => before(at.get()).add(i.sub(from)).store(byteAt(text, i)));
      },
    );
  });
}

const compose = defineTotalHost("nfc_normalize", (text: string) => text.normalize());

function emitNfc(k: Kernel, text: Text): Text {
  return withSlowPath(k, text, mayCombine(text), [compose, { params: [VARCHAR], returns: VARCHAR }, text]);
}

const emitStripAccents = mappingCharacters("strip_accents", (text) =>
  text.normalize("NFD").replaceAll(/\p{M}/gu, "").normalize(),
);

export const TEXT_UNICODE: readonly ScalarDefinition[] = [
  {
    name: "length_grapheme",
    doc: "The number of graphemes, which are what a reader takes for single characters.",
    example: { sql: "length_grapheme('e' || chr(769))", result: "1" },
    overloads: () => [onGraphemes(countGraphemes, [VARCHAR], BIGINT, (_, text: Text): Exact => characterCount(text))],
  },
  {
    name: "left_grapheme",
    doc: "As `left`, counting graphemes.",
    example: { sql: "left_grapheme('🇳🇱🇧🇪', 1)", result: "🇳🇱" },
    overloads: () => [onGraphemes(leftGraphemes, [VARCHAR, BIGINT], VARCHAR, left)],
  },
  {
    name: "right_grapheme",
    doc: "As `right`, counting graphemes.",
    example: { sql: "right_grapheme('🇳🇱🇧🇪', 1)", result: "🇧🇪" },
    overloads: () => [onGraphemes(rightGraphemes, [VARCHAR, BIGINT], VARCHAR, right)],
  },
  {
    name: "substring_grapheme",
    doc: "As `substring`, counting graphemes.",
    example: { sql: "substring_grapheme('a🇳🇱b', 2, 1)", result: "🇳🇱" },
    overloads: () =>
      [[BIGINT], [BIGINT, BIGINT]].map((bounds) =>
        onGraphemes(sliceGraphemes, [VARCHAR, ...bounds], VARCHAR, substring),
      ),
  },
  {
    name: "reverse",
    doc: "Reverses a string, and keeps each accent with its letter.",
    example: { sql: "reverse('café')", result: "éfac" },
    overloads: () => [onGraphemes(reverseGraphemes, [VARCHAR], VARCHAR, reverseCharacters)],
  },
  {
    name: "strip_accents",
    doc: "A string without its accents and other marks.",
    example: { sql: "strip_accents('crème brûlée')", result: "creme brulee" },
    overloads: () => [strict([VARCHAR], VARCHAR, emitStripAccents)],
  },
  {
    name: "nfc_normalize",
    doc: "Unicode's composed normal form.",
    example: { sql: "length(nfc_normalize('e' || chr(769)))", result: "1" },
    overloads: () => [strict([VARCHAR], VARCHAR, emitNfc)],
  },
];
