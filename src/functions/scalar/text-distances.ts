import type { Routine } from "../../jit/routine.ts";
import type { Value } from "../../jit/value.ts";
import type { Text } from "../../storage/staged/text.ts";
import { BIGINT, DOUBLE, VARCHAR } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { asLength } from "../text/strings.ts";
import { BYTES_PER_BYTE, damerau, hamming, jaccard, jaro, levenshtein, TABLE_BYTES } from "../text/distances.ts";

/** A row cannot be cancelled halfway, so its matrix may have no more cells than take a few seconds. */
const MAX_CELLS = { levenshtein: 2n ** 35n, damerau_levenshtein: 2n ** 30n };
const MAX_BYTES = 2 ** 26;

const WINKLER = { threshold: 0.7, longestPrefix: 4, weight: 0.1 };

type Measure<Result extends "i32" | "f64"> = Routine<readonly ["ptr", "ptr", "i32", "ptr", "i32"], readonly [Result]>;

function measured<Result extends "i32" | "f64">(
  k: Kernel,
  measure: Measure<Result>,
  of: Result,
  x: Text,
  y: Text,
): Value {
  const { b } = k;
  const longer = x.length.max(y.length);
  k.fail(longer.gt(MAX_BYTES), "limit-exceeded", "Strings of over 64 MiB cannot be compared for similarity.");
  const result = b.variable(b.constant(of, 0));
  b.if(k.matters, () => {
    const memory = k.scratch(longer.add(4).mul(BYTES_PER_BYTE).add(TABLE_BYTES));
    result.set(measure(b, memory, x.data, x.length, y.data, y.length)[0]);
  });
  return result.get();
}

function editDistance(name: keyof typeof MAX_CELLS, measure: Measure<"i32">): ScalarDefinition["overloads"] {
  const message = `The product of the lengths of ${name}'s strings may be at most ${MAX_CELLS[name].toLocaleString("en")}.`;
  return () => [
    strict([VARCHAR, VARCHAR], BIGINT, (k, x: Text, y: Text) => {
      k.fail(asLength(x.length).mul(asLength(y.length)).gt(MAX_CELLS[name]), "limit-exceeded", message);
      return asLength(measured(k, measure, "i32", x, y));
    }),
  ];
}

function failOnEmpty(k: Kernel, name: string, x: Text, y: Text): void {
  k.fail(x.length.eq(0).or(y.length.eq(0)), "invalid-input", `${name} cannot compare an empty string.`);
}

function favourPrefix(similarity: Value, x: Text, y: Text): Value {
  const alike = x.head.xor(y.head).shr(32).unary("ctz").shr(3).to("i32");
  const prefix = alike.min(WINKLER.longestPrefix).min(x.length).min(y.length);
  const bonus = prefix.to("f64").mul(WINKLER.weight).mul(similarity.neg().add(1));
  return similarity.b.select(similarity.gt(WINKLER.threshold), similarity.add(bonus), similarity);
}

function jaroSimilarity(adjust: typeof favourPrefix): ScalarDefinition["overloads"] {
  const emit = (k: Kernel, x: Text, y: Text, ...[cutoff]: Value[]): Value => {
    const similarity = adjust(measured(k, jaro, "f64", x, y), x, y);
    return cutoff ? k.b.select(similarity.ge(cutoff), similarity, 0) : similarity;
  };
  return () => [strict([VARCHAR, VARCHAR], DOUBLE, emit), strict([VARCHAR, VARCHAR, DOUBLE], DOUBLE, emit)];
}

export const TEXT_DISTANCES: readonly ScalarDefinition[] = [
  {
    name: "levenshtein",
    aliases: ["editdist3"],
    doc: "The fewest bytes to insert, delete or replace to turn one string into the other.",
    example: { sql: "levenshtein('kitten', 'sitting')", result: "3" },
    overloads: editDistance("levenshtein", levenshtein),
  },
  {
    name: "damerau_levenshtein",
    doc: "As `levenshtein`, where swapping two neighbours is one step too.",
    example: { sql: "damerau_levenshtein('form', 'from')", result: "1" },
    overloads: editDistance("damerau_levenshtein", damerau),
  },
  {
    name: "hamming",
    aliases: ["mismatches"],
    doc: "The number of bytes that differ between two strings of one length.",
    example: { sql: "hamming('lane', 'line')", result: "1" },
    overloads: () => [
      strict([VARCHAR, VARCHAR], BIGINT, (k, x: Text, y: Text) => {
        k.fail(x.length.ne(y.length), "invalid-input", "hamming needs strings of the same length.");
        failOnEmpty(k, "hamming", x, y);
        return asLength(measured(k, hamming, "i32", x, y));
      }),
    ],
  },
  {
    name: "jaccard",
    doc: "Of the different bytes in either string, the share that is in both.",
    example: { sql: "jaccard('lane', 'line')", result: "0.6" },
    overloads: () => [
      strict([VARCHAR, VARCHAR], DOUBLE, (k, x: Text, y: Text) => {
        failOnEmpty(k, "jaccard", x, y);
        return measured(k, jaccard, "f64", x, y);
      }),
    ],
  },
  {
    name: "jaro_similarity",
    doc: "The Jaro similarity, from 0 to 1. It is 0 if it is below an optional cutoff.",
    example: { sql: "round(jaro_similarity('martha', 'marhta'), 4)", result: "0.9444" },
    overloads: jaroSimilarity((similarity) => similarity),
  },
  {
    name: "jaro_winkler_similarity",
    doc: "As `jaro_similarity`, but higher for strings that start alike.",
    example: { sql: "round(jaro_winkler_similarity('martha', 'marhta'), 4)", result: "0.9611" },
    overloads: jaroSimilarity(favourPrefix),
  },
];
