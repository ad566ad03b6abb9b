import { newColumn } from "../../../expr/expr.ts";
import type { Query } from "../../../plan/plan.ts";
import { invalidQuery, typeMismatch } from "../../../types/diagnostic.ts";
import { isListOrArray } from "../../../types/nested-type.ts";
import { BIGINT, INTERVAL, typeName } from "../../../types/sql-type.ts";
import { tryParseValue } from "../../../types/text/parse.ts";
import { stepsByCalendar } from "../../../types/time/time-zone.ts";
import type { IntervalValue } from "../../../types/value.ts";
import type { Expression, FunctionTable } from "../ast.ts";
import { call, item, selectQuery } from "../nodes.ts";
import { bindConstantIn, bindQueryIn } from "./binder.ts";
import type { Environment } from "./environment.ts";

function readsColumns(node: unknown): boolean {
  return (
    typeof node === "object" &&
    node !== null &&
    (("kind" in node && (node.kind === "name" || node.kind === "subquery")) || Object.values(node).some(readsColumns))
  );
}

function isCalendarStep(step: Expression | undefined, environment: Environment): boolean {
  if (!step) return false;
  const { type, value } = bindConstantIn(step, environment);
  const interval = typeof value === "string" ? tryParseValue(value, INTERVAL) : type.id === "INTERVAL" && value;
  return Boolean(interval) && stepsByCalendar(interval as IntervalValue, environment.context.settings.TimeZone);
}

/** `FROM unnest(list)`, or a range that is uneven, numbered or differs from row to row. Both may read the tables to their left. */
export async function bindUnnestTable(node: FunctionTable, environment: Environment): Promise<Query | undefined> {
  const { name, args, hasOrdinality, span } = node;
  const isRange =
    (name === "range" || name === "generate_series") &&
    (hasOrdinality || readsColumns(args) || isCalendarStep(args[2], environment));
  if (name !== "unnest" && !isRange) return undefined;
  if (node.named.length > 0 || (!isRange && args.length !== 1))
    throw invalidQuery("UNNEST in FROM takes one list and no options.", span);
  const expression = isRange ? call(name, args, span) : args[0]!;
  const { plan: input, columns: selected } = await bindQueryIn(
    selectQuery([item(expression, "list")], span),
    environment,
  );
  const list = selected[0]!;

  if (!isListOrArray(list.type)) throw typeMismatch(`UNNEST in FROM takes a list, not ${typeName(list.type)}.`, span);
  const column = newColumn(name, list.type.element);
  const ordinality = hasOrdinality ? newColumn("ordinality", BIGINT) : undefined;
  const columns = ordinality ? [column, ordinality] : [column];
  return { plan: { kind: "unnest", input, lists: [{ column, expr: list }], ordinality, span }, columns };
}
