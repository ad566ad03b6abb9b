import { argsOf, type ColumnRef, type Expr, exprKey, isVolatile, mapArgs, newColumn } from "../../expr/expr.ts";
import { hasValidity, widthOf } from "../../storage/layout.ts";
import { layoutOf, loadDatum, type Packed, type Place, storeDatum } from "../../storage/staged/datum.ts";
import type { Span } from "../../types/diagnostic.ts";
import { lanesFor, placeIn } from "./columns.ts";
import { throughDictionary } from "./dictionary.ts";
import { asCodes, labelsOf } from "./labels.ts";
import { primitiveName } from "./names.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Row } from "./row.ts";

/**
 * Adds the primitives that should run before the one that computes `expr`, and returns what is left for that one. A
 * function of a dictionary column is computed once an entry; with fusion off, each operand is computed into a vector.
 */
export function prepare(pipeline: Pipeline, expr: Expr): Expr {
  return prepareWithin(pipeline, expr, false);
}

/** A `guarded` expression is needed for only some of the rows, so it is not moved out if it can fail on the others. */
function prepareWithin(pipeline: Pipeline, expr: Expr, guarded: boolean): Expr {
  if (!("args" in expr)) return expr;
  const known = pipeline.computed.get(exprKey(expr)) ?? throughDictionary(pipeline, expr, guarded ? "harmless" : "any");
  if (known) return known;
  return mapArgs(expr, (arg, position) => {
    const argGuarded = guarded || (expr.kind !== "call" && position > 0);
    const prepared = prepareWithin(pipeline, arg, argGuarded);
    const isShared = arg.kind === "call" && arg.fn.isShared;
    const isFused = (pipeline.context.settings.fusion && !isShared) || argsOf(prepared).length === 0;
    return isFused || (argGuarded && pipeline.traitsOf(prepared)!.canFail)
      ? prepared
      : intoVector(pipeline, prepared, arg);
  });
}

/** Prepares an input of a sink, which with fusion off computes nothing itself. */
export function prepareInput(pipeline: Pipeline, expr: Expr): Expr {
  return pipeline.context.settings.fusion && !labelsOf(expr) ? prepare(pipeline, expr) : materialise(pipeline, expr);
}

/** An equal expression that is only a read or a constant, for a value that several primitives use. */
export function materialise(pipeline: Pipeline, expr: Expr): Expr {
  const definition = expr.kind === "column" ? pipeline.columns.get(expr.id) : undefined;
  if (definition && "expr" in definition) return materialise(pipeline, definition.expr);
  const prepared = prepare(pipeline, expr);
  return "args" in prepared ? intoVector(pipeline, prepared, expr) : prepared;
}

function intoVector(pipeline: Pipeline, expr: Expr, original: Expr): ColumnRef {
  const name = primitiveName("map", [expr]);
  const column = newColumn(name, expr.type);
  const codes = asCodes(pipeline, expr);
  if (codes) computeVector(pipeline, column, name, expr.span, codes);
  else computeVector(pipeline, column, name, expr.span, (row) => row.packed(expr), pipeline.layoutOf(expr));
  if (!isVolatile(original)) pipeline.computed.set(exprKey(original), column);
  return column;
}

/** Adds a primitive that fills a vector, and makes that readable as `column`. */
export function computeVector(
  pipeline: Pipeline,
  column: ColumnRef,
  name: string,
  span: Span | undefined,
  compute: (row: Row) => Packed,
  layout = layoutOf(pipeline.rehearse(compute)!.datum),
): void {
  const { rows } = pipeline;
  const arrays = { data: pipeline.vector(widthOf(layout)), validity: hasValidity(layout) ? pipeline.vector(1) : 0 };
  const placeOf = (row: Row): Place =>
    placeIn(row.stage, layout, (array, bytes) => row.item(arrays[array], bytes, rows));
  pipeline.addLoop(name, { span, lanes: lanesFor(layout) }, (row) =>
    storeDatum(layout, placeOf(row), compute(row), row.lanes),
  );
  pipeline.define(column, { layout, read: (row) => loadDatum(layout, placeOf(row), row.lanes) });
}
