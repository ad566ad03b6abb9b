import type { Exact } from "../../jit/exact.ts";
import { Text } from "../../storage/staged/text.ts";
import { PART_SPELLINGS } from "../../types/time/date-parts.ts";
import { positionAmong } from "../casts/enums.ts";
import type { Kernel } from "../kernel.ts";
import { integerTable } from "../numeric/numbers.ts";
import { type Bytes, oneOf } from "../text/bytes.ts";

/** Every spelling is shorter than this. */
const LANES = 16;

/** The place among `parts` of the one that is spelled so, in any case, or -1. */
export function partNamed(k: Kernel, { data, length }: Bytes, parts: readonly string[]): Exact {
  const [given, lowered] = [data.load("u8", 0, LANES), k.cache(LANES)];
  lowered.store(k.b.select(oneOf("A-Z")(given), given.or(0x20), given));
  const position = positionAmong(k, Text.of(lowered, length.min(LANES)), [...PART_SPELLINGS.keys()]);
  const places = Array.from(PART_SPELLINGS.values(), (part) => BigInt(parts.indexOf(part)));
  return integerTable(k, [-1n, ...places])(position.add(1).to("u32"));
}
