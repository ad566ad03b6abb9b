import type { RE2JS } from "re2js";
import { bytesOfValue } from "../../storage/values.ts";
import { ASCII_END } from "./alphabet.ts";
import { re2 } from "./library.ts";

/** Code points, as the places where membership changes: `[48, 58]` is the digits. */
export type CharacterSet = readonly number[];

/** The bits of an assertion, as re2js numbers them. */
export const ASSERTS = { lineStart: 1, lineEnd: 2, textStart: 4, textEnd: 8, boundary: 16, noBoundary: 32 };

/** A group starts in slot `2 * group` and ends in the next. A split prefers its first branch. */
export type Instruction =
  | { readonly kind: "character"; readonly set: CharacterSet; readonly next: number }
  | { readonly kind: "split"; readonly branches: readonly number[] }
  | { readonly kind: "capture"; readonly slot: number; readonly next: number }
  | { readonly kind: "assert"; readonly bits: number; readonly next: number }
  | { readonly kind: "match" };

export interface Program {
  readonly instructions: readonly Instruction[];
  readonly start: number;
  /** For a program that searches: the bytes that a match can have in its first place, its second, and so on. */
  readonly prefix: readonly CharacterSet[];
}

/** re2js does not publish this form, so a test pins what is read of it. */
interface Compiled {
  readonly inst: readonly { op: number; out: number; arg: number; runes: ArrayLike<number> }[];
  readonly start: number;
}

const OPS = { alt: 1, capture: 3, empty: 4, fail: 5, match: 6, nop: 7, rune: 8, oneRune: 9, any: 10, anyInLine: 11 };
const IGNORES_CASE = 1;

function compiledOf(regexp: RE2JS): Compiled {
  return regexp.re2().prog as Compiled;
}

function setOfRanges(ranges: ArrayLike<number>): CharacterSet {
  return Array.from(ranges, (point, i) => point + (i % 2));
}

/** re2js spells out the cases of a letter only in a class, so this asks for the class of all other characters. */
function casesOf(point: number): CharacterSet {
  const { inst, start } = compiledOf(re2.get().RE2JS.compile(`(?i)[^\\x{${point.toString(16)}}]`));
  return setOfRanges(inst[start]!.runes).slice(1, -1);
}

function instructionOf({ op, out: next, arg, runes }: Compiled["inst"][number]): Instruction {
  switch (op) {
    case OPS.alt:
      return { kind: "split", branches: [next, arg] };
    case OPS.nop:
      return { kind: "split", branches: [next] };
    case OPS.fail:
      return { kind: "split", branches: [] };
    case OPS.capture:
      return { kind: "capture", slot: arg, next };
    case OPS.empty:
      return { kind: "assert", bits: arg, next };
    case OPS.match:
      return { kind: "match" };
    case OPS.rune:
    case OPS.oneRune:
    case OPS.any:
    case OPS.anyInLine: {
      if (runes.length !== 1) return { kind: "character", set: setOfRanges(runes), next };
      const point = runes[0]!;
      return { kind: "character", set: arg & IGNORES_CASE ? casesOf(point) : [point, point + 1], next };
    }
    default:
      throw new Error(`re2js compiled the unknown instruction ${op}`);
  }
}

/** A set of more ranges than this takes too long to test. */
const MAX_BYTE_RANGES = 4;

function prefixFrom(instructions: readonly Instruction[], at: number): CharacterSet[] {
  const step = instructions[at]!;
  if (step.kind === "capture" || (step.kind === "assert" && step.bits !== ASSERTS.textStart))
    return prefixFrom(instructions, step.next);
  if (step.kind !== "character") return [];
  const { set, next } = step;
  if (set.length === 2 && set[1] === set[0]! + 1) {
    const bytes = Array.from(bytesOfValue(String.fromCodePoint(set[0]!)), (byte) => [byte, byte + 1]);
    return [...bytes, ...prefixFrom(instructions, next)];
  }
  const isOneByte = set.length % 2 === 0 && set.length <= 2 * MAX_BYTE_RANGES && set.at(-1)! <= ASCII_END;
  return isOneByte ? [set, ...prefixFrom(instructions, next)] : [];
}

/** The program that finds the leftmost match, or with `isWhole` a match of all the text. The match is group 0. */
export function programOf(regexp: RE2JS, isWhole: boolean): Program {
  const compiled = compiledOf(regexp);
  const instructions = compiled.inst.map(instructionOf);
  const add = (instruction: Instruction): number => instructions.push(instruction) - 1;
  const last = instructions.findIndex(({ kind }) => kind === "match");
  const close = add({ kind: "capture", slot: 1, next: add({ kind: "match" }) });
  instructions[last] = { kind: "assert", bits: isWhole ? ASSERTS.textEnd : 0, next: close };
  const open = add({ kind: "capture", slot: 0, next: compiled.start });
  if (isWhole) return { instructions, start: open, prefix: [] };
  const skip = add({ kind: "character", set: [0], next: instructions.length + 1 });
  return {
    instructions,
    start: add({ kind: "split", branches: [open, skip] }),
    prefix: prefixFrom(instructions, open),
  };
}
