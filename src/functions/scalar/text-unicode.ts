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
import { eachGrapheme, graphemesOf } from "../text/graphemes.ts";
import { writeText } from "../text/writer.ts";
import { left, right, substring } from "./text-slices.ts";

/** The first byte of U+0300. No character before that one combines with another. */
const FIRST_COMBINING = 0xcc;
/** Nor do those that start with these bytes, which are most of Cyrillic and of Chinese. */
const startsPlainLetter = oneOf("\xcf-\xd1\xe4-\xe9");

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
function slicing(host: HostFunction, bounds: readonly SqlType[], plain: StrictOverload["emit"]): StrictOverload {
  const [params, returns] = [[VARCHAR, ...bounds], VARCHAR];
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

function emitLength(k: Kernel, text: Text): Exact {
  const { b } = k;
  const [count, isCounted] = [b.variable(characterCount(text).to("i32")), b.variable(b.bool(true))];
  b.if(k.matters.and(mayCluster(text)), () => {
    count.set(b.i32(0));
    isCounted.set(eachGrapheme(k, text, () => count.set(count.get().add(1))));
  });
  const signature = { params: [VARCHAR], returns: BIGINT };
  return withSlowPath(k, asLength(count.get()), isCounted.get().not(), [countGraphemes, signature, text]);
}

function emitReverse(k: Kernel, text: Text): Text {
  const { b } = k;
  const isReversed = b.variable(b.bool(true));
  const reversed = writeText(k, asLength(text.length), (out) => {
    out.skip(text.length);
    const before = (offset: Value): Value => out.end.get().add(offset.neg());
    const mirror = (from: Value, to: Value): void =>
      b.for(from, to, (i) => before(to).add(i.sub(from)).store(byteAt(text, i)));
    const mirrorCharacters = (): void => {
      const at = b.variable(b.i32(0));
      b.while(
        () => at.get().lt(text.length),
        ({ repeat }) => {
          const [from, first] = [at.get(), byteAt(text, at.get())];
          at.set(from.add(1));
          before(at.get()).store(first);
          repeat(beyondAscii(first).not());
          at.set(from.add(characterBytes(first)));
          mirror(from, at.get());
        },
      );
    };
    b.if(mayCluster(text), () => isReversed.set(eachGrapheme(k, text, mirror)), mirrorCharacters);
  });
  const signature = { params: [VARCHAR], returns: VARCHAR };
  return withSlowPath(k, reversed, isReversed.get().not(), [reverseGraphemes, signature, text]);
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
    overloads: () => [strict([VARCHAR], BIGINT, emitLength)],
  },
  {
    name: "left_grapheme",
    doc: "As `left`, counting graphemes.",
    example: { sql: "left_grapheme('🇳🇱🇧🇪', 1)", result: "🇳🇱" },
    overloads: () => [slicing(leftGraphemes, [BIGINT], left)],
  },
  {
    name: "right_grapheme",
    doc: "As `right`, counting graphemes.",
    example: { sql: "right_grapheme('🇳🇱🇧🇪', 1)", result: "🇧🇪" },
    overloads: () => [slicing(rightGraphemes, [BIGINT], right)],
  },
  {
    name: "substring_grapheme",
    doc: "As `substring`, counting graphemes.",
    example: { sql: "substring_grapheme('a🇳🇱b', 2, 1)", result: "🇳🇱" },
    overloads: () => [[BIGINT], [BIGINT, BIGINT]].map((bounds) => slicing(sliceGraphemes, bounds, substring)),
  },
  {
    name: "reverse",
    doc: "Reverses a string, and keeps each accent with its letter.",
    example: { sql: "reverse('café')", result: "éfac" },
    overloads: () => [strict([VARCHAR], VARCHAR, emitReverse)],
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
