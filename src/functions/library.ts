import { IS_OTHER_BIN } from "./aggregate/bins.ts";
import type { ScalarDefinition } from "./definition.ts";
import { JSON_BUILDING } from "./json/building.ts";
import { JSON_EDITING } from "./json/editing.ts";
import { JSON_EXTRACTION } from "./json/extraction.ts";
import { JSON_INSPECTION } from "./json/inspection.ts";
import { NESTED_GROUPS } from "./nested/index.ts";
import { ARITHMETIC } from "./scalar/arithmetic.ts";
import { BIT_STRINGS } from "./scalar/bit-strings.ts";
import { BITS } from "./scalar/bits.ts";
import { BLOBS } from "./scalar/blobs.ts";
import { CLOCK } from "./scalar/clock.ts";
import { COMPARISONS } from "./scalar/comparison.ts";
import { DATE_FORMATS } from "./scalar/date-formats.ts";
import { DATE_MAKERS } from "./scalar/date-makers.ts";
import { DATE_PARTS } from "./scalar/date-parts.ts";
import { DATE_SPANS } from "./scalar/date-spans.ts";
import { DATE_TICKS } from "./scalar/date-ticks.ts";
import { DATE_UNITS } from "./scalar/date-units.ts";
import { ENUMS } from "./scalar/enums.ts";
import { HASH } from "./scalar/hash.ts";
import { LIKES } from "./scalar/like.ts";
import { MATHS } from "./scalar/maths.ts";
import { NUMBER_THEORY } from "./scalar/number-theory.ts";
import { REGEXP_LISTS } from "./scalar/regexp-lists.ts";
import { REGEXPS } from "./scalar/regexp.ts";
import { ROUNDING } from "./scalar/rounding.ts";
import { TEXT_BUILDERS } from "./scalar/text-builders.ts";
import { TEXT_CASES } from "./scalar/text-case.ts";
import { TEXT_CODES } from "./scalar/text-codes.ts";
import { TEXT_DISTANCES } from "./scalar/text-distances.ts";
import { TEXT_FORMATS } from "./scalar/text-formats.ts";
import { TEXT_PATHS } from "./scalar/text-paths.ts";
import { TEXT_SEARCHES } from "./scalar/text-search.ts";
import { TEXT_SIZES } from "./scalar/text-sizes.ts";
import { TEXT_SLICES } from "./scalar/text-slices.ts";
import { TEXT_SPLITS } from "./scalar/text-splits.ts";
import { TEXT_UNICODE } from "./scalar/text-unicode.ts";
import { TIME_BUCKET } from "./scalar/time-bucket.ts";
import { TRANSLATE } from "./scalar/translate.ts";
import { TYPE_TOOLS } from "./scalar/type-tools.ts";
import { UTILITIES } from "./scalar/utilities.ts";
import { UUIDS } from "./scalar/uuids.ts";

export { AGGREGATES } from "./aggregate/index.ts";
export { WINDOW_FUNCTIONS } from "./window/windows.ts";

/** Every scalar function, under the heading that the reference page gives it. */
export const SCALAR_GROUPS: Readonly<Record<string, readonly ScalarDefinition[]>> = {
  Arithmetic: ARITHMETIC,
  Comparison: COMPARISONS,
  Maths: [...ROUNDING, ...MATHS, ...NUMBER_THEORY],
  Bits: BITS,
  Text: [...TEXT_SLICES, ...TEXT_SEARCHES, ...TEXT_BUILDERS, TRANSLATE, ...TEXT_SPLITS, ...TEXT_CASES, ...TEXT_UNICODE],
  "Formats and codes": [...TEXT_FORMATS, ...TEXT_SIZES, ...TEXT_CODES],
  Similarity: TEXT_DISTANCES,
  Paths: TEXT_PATHS,
  Patterns: [...LIKES, ...REGEXPS, ...REGEXP_LISTS],
  "Dates and times": [
    ...DATE_PARTS,
    ...DATE_TICKS,
    ...DATE_UNITS,
    TIME_BUCKET,
    ...DATE_SPANS,
    ...DATE_MAKERS,
    ...DATE_FORMATS,
    ...CLOCK,
  ],
  "Binary data": [...BLOBS, ...BIT_STRINGS, ...UUIDS],
  Types: [...ENUMS, ...TYPE_TOOLS],
  ...NESTED_GROUPS,
  JSON: [...JSON_EXTRACTION, ...JSON_BUILDING, ...JSON_INSPECTION, ...JSON_EDITING],
  Utilities: [...UTILITIES, HASH, IS_OTHER_BIN],
};
