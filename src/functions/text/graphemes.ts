// Graphemes, by Unicode's rules. Generated code knows those for marks, emoji and flags, and the host knows them all.
import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { INTEGER } from "../../types/sql-type.ts";
import type { Kernel } from "../kernel.ts";
import { defineTotalHost } from "../overload.ts";
import { beyondAscii, byteAt, type Bytes, characterBytes, codePointAt } from "./bytes.ts";

/** A character is of the first kind that it fits. An `intricate` one is CR, or of a script that builds syllables. */
const KINDS = {
  joiner: /\u200d/,
  intricate: /[\r\u0904-\u11ff\ua960-\ua97f\ud7b0-\ud7ff\u{11003}-\u{16fff}]|(?!\p{Gr_Ext})[\p{M}\p{Cf}\p{Cn}]/u,
  mark: /[\p{Gr_Ext}\p{Emoji_Modifier}]/u,
  control: /[\p{Cc}\p{Zl}\p{Zp}]/u,
  halfFlag: /\p{RI}/u,
  picture: /\p{Extended_Pictographic}/u,
  plain: /(?:)/,
};
type Kind = keyof typeof KINDS;
const KIND_NAMES = Object.keys(KINDS) as Kind[];

/** A state is the kind that the grapheme so far acts as. It is `joiner` only after a picture. */
function step(state: Kind, kind: Kind): [next: Kind, joins: boolean] {
  if (kind === "mark" || kind === "joiner") {
    return [state !== "picture" ? "plain" : kind === "mark" ? "picture" : "joiner", state !== "control"];
  }
  if (kind === "halfFlag" && state === "halfFlag") return ["plain", true];
  return [kind, kind === "picture" && state === "joiner"];
}

/** For each state and kind: twice the next state, plus one if the character joins the grapheme. */
const STEPS = Uint8Array.from(
  KIND_NAMES.flatMap((state) => KIND_NAMES.map((kind) => step(state, kind))),
  ([next, joins]) => 2 * KIND_NAMES.indexOf(next) + Number(joins),
);

const kindOfPoint = defineTotalHost("grapheme_kind", (point: bigint) =>
  BigInt(Object.values(KINDS).findIndex((kind) => kind.test(String.fromCodePoint(Number(point))))),
);

const CACHED_POINTS = 4096;

/** Asks the host once for each character. An entry has the kind in its low byte, under the code point plus one. */
function kindOf(k: Kernel, point: Value): Value {
  const entry = k.cache(4 * CACHED_POINTS).at(point.and(CACHED_POINTS - 1), 4);
  const tag = point.add(1);
  k.b.if(entry.load("i32").shr(8).ne(tag).note("rare"), () => {
    const kind = k.callHost(kindOfPoint, { params: [INTEGER], returns: INTEGER }, [Exact.of(point)]) as Exact;
    entry.store(tag.shl(8).or(kind.to("i32")));
  });
  return entry.load("u8").to("i32");
}

/** Visits the bounds of each grapheme of a string that is not empty. Gives false if it needs `graphemesOf` instead. */
export function eachGrapheme(k: Kernel, text: Bytes, visit: (from: Value, to: Value) => void): Value {
  const { b } = k;
  const steps = k.data(STEPS);
  const [start, at] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
  const state = b.variable(b.i32(KIND_NAMES.indexOf("control")));
  b.while(
    () => at.get().lt(text.length),
    ({ exit }) => {
      const first = byteAt(text, at.get());
      const [point, size] = [b.variable(first.to("i32")), characterBytes(first)];
      b.if(beyondAscii(first), () => point.set(codePointAt(text.data.add(at.get()), size)));
      const kind = kindOf(k, point.get());
      exit(kind.eq(KIND_NAMES.indexOf("intricate")));
      const move = steps.add(state.get().mul(KIND_NAMES.length).add(kind)).load("u8").to("i32");
      b.if(move.and(1).eq(0).and(at.get().gt(0)), () => {
        visit(start.get(), at.get());
        start.set(at.get());
      });
      state.set(move.shr(1));
      at.set(at.get().add(size));
    },
  );
  visit(start.get(), at.get());
  return at.get().eq(text.length);
}

/** Marks, joiners, flags, and the scripts that build syllables. Any other character stands alone. */
const MAY_JOIN = /[\p{M}\p{Cf}\p{Sk}\p{Lm}\p{RI}\r\u0904-\u11ff\ua960-\ua97f\ud7b0-\ud7ff\u{11003}-\u{16fff}]/u;

let segmenter: Intl.Segmenter | undefined;

/** Segments a window at a time, as a step of the segmenter costs as much as the string is long. */
export function graphemesOf(text: string): string[] {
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
