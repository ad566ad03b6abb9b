import { Builder } from "../jit/builder.ts";
import { Exact } from "../jit/exact.ts";
import { finishShared, moduleOf } from "../jit/memo.ts";
import { Value } from "../jit/value.ts";
import { type Datum, loadDatum, type Packed, storeDatum } from "../storage/staged/datum.ts";
import { Heap } from "../storage/memory/heap.ts";
import { layoutOfType, VIEW_BYTES } from "../storage/layout.ts";
import { createMemory } from "../storage/memory/memory.ts";
import { readValue, writeValue } from "../storage/values.ts";
import { QueryError, toDiagnostic } from "../types/diagnostic.ts";
import { isNested } from "../types/nested-type.ts";
import { type SqlType, typeName } from "../types/sql-type.ts";
import type { SqlValue } from "../types/value.ts";
import { getOrCreateLru } from "../types/collections.ts";
import { link, type Program } from "./callbacks.ts";
import { Emitter } from "./emitter.ts";
import { argsOf, type ColumnRef, type Expr, literal, type Literal, mapArgs, newColumn } from "./expr.ts";
import { Frame } from "./frame.ts";
import { Stage } from "./stage.ts";
import { ZoneUnknown } from "./call-kernel.ts";
import { tryParseValue } from "../types/text/parse.ts";
import { isJson } from "../types/sql-type.ts";
import { needsZone, withZone } from "../types/time/time-zone.ts";

/** A larger list is computed when the query runs, in far less time than JavaScript would take to hold it. */
const MAX_FOLDED_BYTES = 2 ** 20;
const SCRATCH_LIMIT = 256 * 2 ** 20;

/** Planning has a small memory of its own, so that it needs no database. */
let scratch: Heap | undefined;

function scratchHeap(): Heap {
  if (!scratch) {
    scratch = new Heap(createMemory(false));
    scratch.limit = SCRATCH_LIMIT;
  }
  return scratch;
}

/** The value of an expression that names no column, by the code that execution would run. */
export function evaluate(expr: Expr, zone: string | undefined, mostBytes = Infinity): SqlValue {
  if (expr.kind === "literal") return expr.value;
  const parsed = zone === undefined ? undefined : parsedLiteral(expr, zone);
  if (parsed !== undefined) return parsed;
  const [only, other] = argsOf(expr);
  const isCast = expr.kind === "call" && expr.fn.name === "cast" && only?.kind === "literal";
  const castName = isCast ? `${typeName(only.type)} ${typeName(expr.type)}` : "";
  const known = casts.get(castName);
  if (known) return withSpan(expr, () => known(mostBytes, (only as Literal).value));
  const { stage, datum } = staged(expr, zone);
  const { value, valid } = datum;
  if (!stage.canFail && valid.constant !== undefined) {
    if (!valid.constant) return null;
    if (value instanceof Exact && value.constant !== undefined) return value.constant;
    if (value instanceof Value && value.constant !== undefined)
      return value.element === "bool" ? value.constant === 1 : value.constant;
  }
  if (expr.kind !== "call" || only?.kind !== "literal" || other || needsZone(expr.type) || needsZone(only.type))
    return compile(expr.type, { stage, datum })(mostBytes);
  // With its argument in the frame, one module serves every item of a list that is cast.
  const open = { ...expr, args: [newColumn("argument", only.type)], span: undefined };
  const build = (): Evaluator => compile(expr.type, staged(open, zone, { value: null }));
  return withSpan(expr, () => (isCast ? getOrCreateLru(casts, castName, build) : build())(mostBytes, only.value));
}

type Evaluator = (mostBytes: number, argument?: SqlValue) => SqlValue;

/** By their two types. They are kept so that a long list of values is not staged a value at a time. */
const casts = new Map<string, Evaluator>();

function withSpan({ span }: Expr, work: () => SqlValue): SqlValue {
  try {
    return work();
  } catch (error) {
    throw error instanceof QueryError ? new QueryError(toDiagnostic(error, span)) : error;
  }
}

/** The cast's own parser, called directly, spares staging a zone's table for each timestamp in a query. */
function parsedLiteral(expr: Expr, zone: string): SqlValue | undefined {
  const [text] = argsOf(expr);
  const isCast = expr.kind === "call" && expr.fn.name === "cast" && text?.type.id === "VARCHAR" && !isJson(text.type);
  const isKnown = isCast && text.kind === "literal" && typeof text.value === "string";
  return isKnown ? tryParseValue(text.value, withZone(expr.type, zone)) : undefined;
}

interface Staging {
  readonly stage: Stage;
  readonly datum: Datum;
  /** Holds the value of the one column that the expression may name. */
  readonly argument?: { value: SqlValue } | undefined;
}

function staged(expr: Expr, zone: string | undefined, argument?: Staging["argument"]): Staging {
  const b = new Builder();
  const stage = new Stage(b, new Frame(zone), b.param("ptr"));
  const readColumn = ({ name, type }: ColumnRef): Packed => {
    if (!argument) throw new Error(`A constant names the column ${name}`);
    const layout = layoutOfType(type, true);
    const slot = stage.frame.reserve(VIEW_BYTES + 1, (heap, at, arena) =>
      writeValue(heap, layout, { data: at, validity: at + VIEW_BYTES }, 0, argument.value, (bytes) =>
        heap.allocate(arena, bytes),
      ),
    );
    return loadDatum(layout, stage.place(slot));
  };
  return { stage, argument, datum: new Emitter(stage, b.bool(true), readColumn).datum(expr) };
}

const programs = new WeakMap<WebAssembly.Module, Program>();

function compile(type: SqlType, { stage, datum, argument }: Staging): Evaluator {
  const layout = layoutOfType(type, true);
  const slot = stage.frame.reserve(VIEW_BYTES + 1);
  storeDatum(layout, stage.place(slot), datum);
  const heap = scratchHeap();
  const { module } = moduleOf(finishShared(stage.b, "run"), false);
  if (!programs.has(module)) programs.set(module, link(heap, module));
  return (mostBytes, value = null) => {
    if (argument) argument.value = value;
    const arena = heap.createArena();
    try {
      const frame = stage.frame.instantiate(heap, arena, arena, 0);
      programs.get(module)!(stage.frame, frame);
      if (isNested(type) && heap.word(frame + slot) > mostBytes)
        throw new QueryError({ code: "limit-exceeded", message: "The value is too large for a constant." });
      return readValue(heap, type, layout, { data: frame + slot, validity: frame + slot + VIEW_BYTES }, 0);
    } finally {
      heap.release(arena);
    }
  };
}

const [settled, settledInZone] = [new WeakSet<Expr>(), new WeakSet<Expr>()];

/**
 * Replaces constant parts by their values. A part that fails stays, to fail only if a row reaches it. So does one that
 * needs the time zone, until a caller knows that.
 */
export function foldConstants(expr: Expr, zone?: string, mostBytes = MAX_FOLDED_BYTES): Expr {
  const done = zone ? settledInZone : settled;
  if (!("args" in expr) || (done.has(expr) && mostBytes === MAX_FOLDED_BYTES)) return expr;
  const folded = mapArgs(expr, (arg) => foldConstants(arg, zone, mostBytes));
  done.add(folded);
  if (
    (expr.kind === "call" && (expr.fn.volatile || expr.fn.parameter !== undefined)) ||
    argsOf(folded).some((arg) => arg.kind !== "literal")
  )
    return folded;
  if (folded.kind === "call" && folded.fn.packs)
    return literal(
      folded.args.map((each) => evaluate(each, zone)),
      expr.type,
      expr.span,
    );
  try {
    return literal(evaluate(folded, zone, mostBytes), expr.type, expr.span);
  } catch (error) {
    if (error instanceof QueryError || error instanceof ZoneUnknown) return folded;
    throw error;
  }
}
