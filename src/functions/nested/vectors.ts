import type { Value } from "../../jit/value.ts";
import { present } from "../../storage/staged/datum.ts";
import { buildList } from "../../storage/staged/nested.ts";
import type { Text } from "../../storage/staged/text.ts";
import { arrayType, listType } from "../../types/nested-type.ts";
import { DOUBLE, FLOAT, type SqlType } from "../../types/sql-type.ts";
import type { ScalarDefinition } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { floatElement } from "../numeric/numbers.ts";
import { strict } from "../overload.ts";
import { listOf } from "./support.ts";

const HAS_NULL = "A vector cannot hold NULL.";

interface Measure {
  readonly names: readonly string[];
  readonly operator?: string;
  readonly doc: string;
  /** For [3, 4] and [3, 0]. */
  readonly result: string;
  /** What is summed over the pairs of elements, one after another as DuckDB does, which decides the last digits. */
  terms(x: Value, y: Value): Value[];
  finish(sums: readonly Value[]): Value;
  readonly needsElements?: boolean;
}

const product = (x: Value, y: Value): Value[] => [x.mul(y)];
const cosineTerms = (x: Value, y: Value): Value[] => [x.mul(y), x.mul(x), y.mul(y)];
const cosine = ([dot, xx, yy]: readonly Value[]): Value => dot!.div(xx!.mul(yy!).unary("sqrt")).min(1).max(-1);

const MEASURES: readonly Measure[] = [
  {
    names: ["distance"],
    operator: "<->",
    doc: "The Euclidean distance",
    result: "4.0",
    terms: (x, y) => product(x.sub(y), x.sub(y)),
    finish: ([sum]) => sum!.unary("sqrt"),
  },
  {
    names: ["inner_product", "dot_product"],
    doc: "The inner product",
    result: "9.0",
    terms: product,
    finish: ([sum]) => sum!,
  },
  {
    names: ["negative_inner_product", "negative_dot_product"],
    doc: "The negated inner product",
    result: "-9.0",
    terms: product,
    finish: ([sum]) => sum!.neg(),
  },
  {
    names: ["cosine_similarity"],
    doc: "The cosine similarity",
    result: "0.6",
    terms: cosineTerms,
    finish: cosine,
    needsElements: true,
  },
  {
    names: ["cosine_distance"],
    operator: "<=>",
    doc: "One minus the cosine similarity",
    result: "0.4",
    terms: cosineTerms,
    finish: (sums) => cosine(sums).neg().add(1),
    needsElements: true,
  },
];

function measure(k: Kernel, how: Measure, type: SqlType, left: Text, right: Text): Value {
  const { b } = k;
  const [xs, ys] = [listOf(left), listOf(right)];
  k.fail(xs.length.ne(ys.length), "invalid-input", "The two vectors must have the same length.");
  const zero = b.constant(floatElement(type), 0);
  const sums = how.terms(zero, zero).map(() => b.variable(zero));
  const isFull = b.variable(b.bool(true));
  xs.forEach((x, index) => {
    const y = ys.at(index);
    isFull.set(isFull.get().and(x.valid).and(y.valid));
    how.terms(x.value as Value, y.value as Value).forEach((term, i) => sums[i]!.set(sums[i]!.get().add(term)));
  });
  k.fail(isFull.get().not(), "invalid-input", HAS_NULL);
  if (how.needsElements) k.nullWhen(xs.length.eq(0));
  return how.finish(sums.map((sum) => sum.get()));
}

function definitionOf(how: Measure): ScalarDefinition {
  const [name, ...aliases] = ["list", "array"].flatMap((kind) => how.names.map((each) => `${kind}_${each}`));
  return {
    name: name!,
    aliases: how.operator ? [...aliases, how.operator] : aliases,
    signatures: ["(DOUBLE[], DOUBLE[]) → DOUBLE", "(FLOAT[], FLOAT[]) → FLOAT"],
    doc: `${how.doc} of two vectors.`,
    example: { sql: `${name}([3, 4], [3, 0])`, result: how.result },
    overloads: () =>
      [DOUBLE, FLOAT].map((type) =>
        strict([listType(type), listType(type)], type, (k, x: Text, y: Text) => measure(k, how, type, x, y)),
      ),
  };
}

function crossProduct(k: Kernel, type: SqlType, left: Text, right: Text): Text {
  const [x, y] = [left, right].map((vector) =>
    [0, 1, 2].map((i) => {
      const { value, valid } = listOf(vector).at(k.b.i32(i));
      k.fail(valid.not(), "invalid-input", HAS_NULL);
      return value as Value;
    }),
  ) as [Value[], Value[]];
  const minor = (i: number, j: number): Value => x[i]!.mul(y[j]!).sub(x[j]!.mul(y[i]!));
  return buildList(
    k,
    arrayType(type, 3),
    [minor(1, 2), minor(2, 0), minor(0, 1)].map((value) => present(k.b, value)),
  );
}

export const VECTORS: readonly ScalarDefinition[] = [
  ...MEASURES.map(definitionOf),
  {
    name: "array_cross_product",
    signatures: ["(DOUBLE[3], DOUBLE[3]) → DOUBLE[3]"],
    doc: "The cross product of two arrays of three numbers.",
    example: { sql: "array_cross_product(array_value(1, 0, 0), array_value(0, 1, 0))", result: "[0.0, 0.0, 1.0]" },
    overloads: () =>
      [DOUBLE, FLOAT].map((element) => {
        const type = arrayType(element, 3);
        return strict([type, type], type, (k, x: Text, y: Text) => crossProduct(k, element, x, y));
      }),
  },
];
