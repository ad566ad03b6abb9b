import { defineRoutine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BOOLEAN, VARCHAR } from "../../types/sql-type.ts";
import type { Argument, ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { find, findRare, hasAt, startsCharacter } from "../text/strings.ts";
import { oneOf } from "../text/bytes.ts";
import { emitLower, lowerCase } from "./text-case.ts";

const ANY_RUN = "%".charCodeAt(0);
const ANY_CHARACTER = "_".charCodeAt(0);
const NO_ESCAPE = -1;

/** A constant pattern with more pieces than this takes the general matcher, which keeps its code short. */
const MAX_PIECES = 16;

/** On a mismatch, only the latest `%` takes one more character: an earlier one could gain nothing by it. */
const matchLike = defineRoutine(
  "match_like",
  ["ptr", "i32", "ptr", "i32", "i32"],
  ["bool"],
  (b, text, length, pattern, patternLength, escape) => {
    const [at, next] = [b.variable(b.i32(0)), b.variable(b.i32(0))];
    const [runEnd, afterRun] = [b.variable(b.i32(0)), b.variable(b.i32(-1))];
    const symbolAt = (index: Value): Value => pattern.add(index).load("u8").to("i32");
    const pastCharacter = (start: Value): Value => {
      const end = b.variable(start.add(1));
      b.while(
        () =>
          end
            .get()
            .lt(length)
            .and(startsCharacter(text.add(end.get()).load("i8")).not()),
        () => end.set(end.get().add(1)),
      );
      return end.get();
    };
    /** The first place from `start` that has the literals, up to two, which follow the latest `%`. */
    const nextCandidate = (start: Value): Value => {
      const [first, second] = [0, 1].map((i) => afterRun.get().add(i)) as [Value, Value];
      const isLiteral = (index: Value): Value =>
        index.lt(patternLength).and(oneOf("%_")(pattern.add(index).load("u8")).or(symbolAt(index).eq(escape)).not());
      const found = b.variable(start);
      b.if(isLiteral(first), () => {
        const size = isLiteral(second).to("i32").add(1);
        found.set(find({ data: text, length }, { data: pattern.add(first), length: size }, start));
        b.if(found.get().lt(0), () => b.return(b.bool(false)));
      });
      return found.get();
    };
    b.loop(({ repeat }) => {
      const hasText = at.get().lt(length);
      b.if(next.get().lt(patternLength), () => {
        const isEscaped = symbolAt(next.get()).eq(escape);
        const index = next.get().add(isEscaped.to("i32"));
        const is = (wildcard: number): Value => symbolAt(index).eq(wildcard).and(isEscaped.not());
        const advance = (to: Value): void => {
          at.set(to);
          next.set(index.add(1));
          repeat();
        };
        b.if(is(ANY_RUN), () => {
          afterRun.set(index.add(1));
          runEnd.set(nextCandidate(at.get()));
          advance(runEnd.get());
        });
        b.if(hasText.not(), () => b.return(b.bool(false)));
        b.if(is(ANY_CHARACTER), () => advance(pastCharacter(at.get())));
        b.if(symbolAt(index).eq(text.add(at.get()).load("u8").to("i32")), () => advance(at.get().add(1)));
      });
      b.if(hasText.not().or(afterRun.get().eq(patternLength)), () => b.return(b.bool(true)));
      b.if(afterRun.get().lt(0), () => b.return(b.bool(false)));
      runEnd.set(nextCandidate(pastCharacter(runEnd.get())));
      at.set(runEnd.get());
      next.set(afterRun.get());
    });
    return [b.bool(false)];
  },
);

function matchAnyPattern(k: Kernel, text: Text, pattern: Text, escape?: Text): Value {
  const { b } = k;
  const byte = escape ? b.select(escape.length.eq(0), NO_ESCAPE, escape.data.load("u8").to("i32")) : b.i32(NO_ESCAPE);
  if (escape) {
    k.fail(escape.length.gt(1), "invalid-input", "The escape of LIKE must be empty or one ASCII character.");
    const dangles = b.variable(b.bool(false));
    b.for(0, pattern.length, (at) =>
      dangles.set(pattern.data.add(at).load("u8").to("i32").eq(byte).and(dangles.get().not())),
    );
    k.fail(dangles.get(), "invalid-input", "A LIKE pattern must not end with its escape character.");
  }
  return matchLike(b, text.data, text.length, pattern.data, pattern.length, byte)[0];
}

/** Matches literal pieces with a `%` between each two: the ends in place, and the rest by searching from the left. */
function matchPieces(k: Kernel, text: Text, pieces: readonly string[]): Value {
  const { b } = k;
  const [prefix, ...middle] = pieces.map((piece) => k.text(piece)) as [Text, ...Text[]];
  const suffix = middle.pop();
  if (!suffix) return text.equals(prefix);
  const matches = b.variable(b.bool(false));
  b.block((exit) => {
    const end = text.length.sub(suffix.length);
    exit(end.lt(prefix.length));
    exit(
      hasAt(text, prefix, b.i32(0))
        .and(hasAt(text, suffix, end))
        .not(),
    );
    let from = prefix.length;
    for (const piece of middle) {
      const at = findRare(text, piece, from, end);
      exit(at.lt(0));
      from = at.add(piece.length);
    }
    matches.set(b.bool(true));
  });
  return matches.get();
}

/** The literal pieces of a constant pattern, if `%` is its only wildcard and it uses no escape. */
function piecesOf([, pattern, escape]: readonly Argument[], fold: (text: string) => string): string[] | undefined {
  if (typeof pattern?.constant !== "string") return undefined;
  const text = fold(pattern.constant);
  const escapes = (by: unknown): boolean => typeof by !== "string" || !/^[ -~]$/.test(by) || text.includes(fold(by));
  if (text.includes("_") || (escape && escapes(escape.constant))) return undefined;
  const pieces = text.split(/%+/);
  return pieces.length <= MAX_PIECES ? pieces : undefined;
}

function liking(
  ignoresCase: boolean,
  params: readonly (typeof VARCHAR)[],
  answer = (matches: Value): Value => matches,
): ScalarDefinition["overloads"] {
  const fold = (k: Kernel, text: Text): Text => (ignoresCase ? emitLower(k, text) : text);
  return (args) => {
    const pieces = piecesOf(args, ignoresCase ? lowerCase : String);
    const emit = (k: Kernel, text: Text, ...[pattern, escape]: Text[]): Value =>
      pieces
        ? matchPieces(k, fold(k, text), pieces)
        : matchAnyPattern(k, fold(k, text), fold(k, pattern!), escape && fold(k, escape));
    return [strict(params, BOOLEAN, (k, text: Text, ...others: Text[]) => answer(emit(k, text, ...others)))];
  };
}

export const LIKES: readonly ScalarDefinition[] = [
  {
    name: "like",
    doc: "Whether a whole string fits a pattern, where `%` is any run of characters and `_` is any one.",
    example: { sql: "'workbench' LIKE 'w_rk%'", result: "true" },
    overloads: liking(false, [VARCHAR, VARCHAR]),
  },
  {
    name: "ilike",
    doc: "LIKE that ignores case.",
    example: { sql: "'Workbench' ILIKE '%BENCH'", result: "true" },
    overloads: liking(true, [VARCHAR, VARCHAR]),
  },
  {
    name: "like_escape",
    doc: "LIKE with a character that makes the next one literal.",
    example: { sql: "'50%' LIKE '%!%' ESCAPE '!'", result: "true" },
    overloads: liking(false, [VARCHAR, VARCHAR, VARCHAR]),
  },
  {
    name: "ilike_escape",
    doc: "ILIKE with a character that makes the next one literal.",
    example: { sql: "'A_b' ILIKE 'a!_B' ESCAPE '!'", result: "true" },
    overloads: liking(true, [VARCHAR, VARCHAR, VARCHAR]),
  },
  ...[false, true].map((ignoresCase): ScalarDefinition => {
    const name = ignoresCase ? "ilike_escape" : "like_escape";
    return {
      name: `not_${name}`,
      doc: `The opposite of \`${name}\`.`,
      example: { sql: `not_${name}('50', '%!%', '!')`, result: "true" },
      overloads: liking(ignoresCase, [VARCHAR, VARCHAR, VARCHAR], (matches) => matches.not()),
    };
  }),
];
