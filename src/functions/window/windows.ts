import { Exact } from "../../jit/exact.ts";
import type { Value } from "../../jit/value.ts";
import { type Datum, present, selectDatum } from "../../storage/staged/datum.ts";
import { BIGINT, DOUBLE, type SqlType } from "../../types/sql-type.ts";
import type { Argument, Definition, Signature } from "../definition.ts";
import { FILL } from "./fill.ts";
import type { Kernel } from "../kernel.ts";

/** The rows that a window function sees from the current row, in its order. IGNORE NULLS takes some away. */
export interface WindowRows {
  readonly size: Exact;
  /** How many come before the current row. */
  before(): Exact;
  /** The same, with the current row if it is one of them. */
  through(): Exact;
  /** How many sort before the current row's peers, and how many sort no later than they. */
  beforePeers(): Exact;
  throughPeers(): Exact;
  /** How many groups of peers come before the current row's. */
  groupsBefore(): Exact;
  /** An argument's value in one of the rows, counted from 0. NULL if there is no such row. */
  valueAt(index: Exact, argument?: number): Datum;
}

export interface WindowOverload extends Signature {
  /** It sees the rows of the frame. Any other sees the whole partition, unless the call has an ORDER BY of its own. */
  readonly seesFrame?: boolean;
  /** It asks about peers, or for `groupsBefore` too, which only the window's own order can give. */
  readonly compares?: "peers" | "groups" | undefined;
  /** It takes IGNORE NULLS. */
  readonly canIgnoreNulls?: boolean;
  /** Its one ORDER BY key is one more argument, after its parameters. `overloads` is told of it too. */
  readonly readsKey?: boolean;
  /** It sees only the rows whose arguments pass this. */
  takes?(this: void, ...args: Datum[]): Value;
  /** `args` are those of the current row. */
  emit(k: Kernel, rows: WindowRows, ...args: Datum[]): Datum;
}

export type BoundWindow = WindowOverload & { readonly name: string };
export type WindowDefinition = Definition<WindowOverload>;

function ranking(
  compares: WindowOverload["compares"],
  countBefore: (rows: WindowRows) => Exact,
): WindowDefinition["overloads"] {
  const emit = (k: Kernel, rows: WindowRows): Datum => present(k.b, countBefore(rows).add(1));
  return () => [{ params: [], returns: BIGINT, compares, emit }];
}

/** It is zero where the whole is. */
function share(terms: (rows: WindowRows) => [part: Exact, whole: Exact]): WindowDefinition["overloads"] {
  const emit = (k: Kernel, rows: WindowRows): Datum => {
    const [part, whole] = terms(rows);
    return present(k.b, k.b.select(whole.gt(0), part.toFloat("f64").div(whole.toFloat("f64")), 0));
  };
  return () => [{ params: [], returns: DOUBLE, compares: "peers", emit }];
}

function emitTile(k: Kernel, rows: WindowRows, wanted: Datum<Exact>): Datum {
  const { size } = rows;
  k.fail(wanted.valid.and(wanted.value.le(0)), "invalid-input", "The argument of ntile must be greater than zero.");
  const tiles = wanted.value.min(size).max(1);
  const index = rows.before().min(size.sub(1)).max(0);
  const [small, largeTiles] = [size.div(tiles), size.rem(tiles)];
  const isInLarge = index.lt(largeTiles.mul(small.add(1)));
  const tile = Exact.select(isInLarge, index.div(small.add(1)), index.sub(largeTiles).div(small));
  return { value: tile.add(1).assume({ min: 1n, max: tiles.range.max }), valid: wanted.valid.and(size.gt(0)) };
}

function neighbour(direction: 1 | -1): WindowDefinition["overloads"] {
  const emit = (k: Kernel, rows: WindowRows, ...[own, offset, fallback]: Datum[]): Datum => {
    const steps = ((offset?.value as Exact | undefined) ?? Exact.constant(k.b, 1)).mul(direction);
    const index = Exact.select(steps.gt(0), rows.through().sub(1), rows.before()).add(steps);
    const found = rows.valueAt(index);
    const other = fallback ? selectDatum(index.ge(0).and(index.lt(rows.size)), found, fallback) : found;
    const { value, valid } = selectDatum(steps.eq(0), own!, other);
    return { value, valid: offset ? valid.and(offset.valid) : valid };
  };
  return (args) =>
    typeOfFirst(args).flatMap((type) =>
      [[type], [type, BIGINT], [type, BIGINT, type]].map((params) => ({
        params,
        returns: type,
        castsAny: params.length === 3,
        canIgnoreNulls: true,
        emit,
      })),
    );
}

function ofFrame(more: readonly SqlType[], emit: WindowOverload["emit"]): WindowDefinition["overloads"] {
  return (args) =>
    typeOfFirst(args).map((type) => ({
      params: [type, ...more],
      returns: type,
      seesFrame: true,
      canIgnoreNulls: true,
      emit,
    }));
}

function typeOfFirst(args: readonly Argument[]): SqlType[] {
  return args.slice(0, 1).map(({ type }) => type);
}

/** The example's result is that of the row where `x` is 2, in a column `x` that holds 1, 2, 6 and NULL. */
export const WINDOW_FUNCTIONS: readonly WindowDefinition[] = [
  {
    name: "row_number",
    doc: "The row's place in its partition, from 1.",
    example: { sql: "row_number() OVER (ORDER BY x)", result: "2" },
    overloads: ranking(undefined, (rows) => rows.before()),
  },
  {
    name: "rank",
    doc: "The place of the first of the row's peers, so ties leave gaps.",
    example: { sql: "rank() OVER (ORDER BY x < 6 DESC)", result: "1" },
    overloads: ranking("peers", (rows) => rows.beforePeers()),
  },
  {
    name: "dense_rank",
    aliases: ["rank_dense"],
    doc: "The number of the row's group of peers, so ties leave no gaps.",
    example: { sql: "dense_rank() OVER (ORDER BY x < 6)", result: "2" },
    overloads: ranking("groups", (rows) => rows.groupsBefore()),
  },
  {
    name: "percent_rank",
    doc: "The share of the other rows that sort before this one.",
    example: { sql: "round(percent_rank() OVER (ORDER BY x), 2)", result: "0.33" },
    overloads: share((rows) => [rows.beforePeers(), rows.size.sub(1)]),
  },
  {
    name: "cume_dist",
    doc: "The share of the rows that sort no later than this one.",
    example: { sql: "cume_dist() OVER (ORDER BY x)", result: "0.5" },
    overloads: share((rows) => [rows.throughPeers(), rows.size]),
  },
  {
    name: "ntile",
    doc: "Deals the rows in order into n nearly equal tiles, and gives the number of this row's.",
    example: { sql: "ntile(2) OVER (ORDER BY x)", result: "1" },
    overloads: () => [{ params: [BIGINT], returns: BIGINT, emit: emitTile }],
  },
  {
    name: "lag",
    doc: "The value n rows earlier, or a default if there is no such row. Left out, they are 1 and NULL.",
    example: { sql: "lag(x) OVER (ORDER BY x)", result: "1" },
    overloads: neighbour(-1),
  },
  {
    name: "lead",
    doc: "The value n rows later, or a default if there is no such row. Left out, they are 1 and NULL.",
    example: { sql: "lead(x, 3, 0) OVER (ORDER BY x)", result: "0" },
    overloads: neighbour(1),
  },
  {
    name: "first_value",
    doc: "The value in the frame's first row.",
    example: { sql: "first_value(x) OVER (ORDER BY x DESC)", result: "6" },
    overloads: ofFrame([], (k, rows) => rows.valueAt(Exact.constant(k.b, 0))),
  },
  {
    name: "last_value",
    doc: "The value in the frame's last row.",
    example: { sql: "last_value(x ORDER BY x IGNORE NULLS) OVER ()", result: "6" },
    overloads: ofFrame([], (_, rows) => rows.valueAt(rows.size.sub(1))),
  },
  {
    name: "nth_value",
    doc: "The value in the frame's nth row, from 1.",
    example: { sql: "nth_value(x, 2) OVER (ORDER BY x)", result: "2" },
    overloads: ofFrame([BIGINT], (_, rows, _own, n: Datum<Exact>) =>
      rows.valueAt(Exact.select(n.valid, n.value, 0).sub(1)),
    ),
  },
  FILL,
];
