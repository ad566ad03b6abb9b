import { argsOf, type Call, type ColumnId, type Expr } from "../../expr/expr.ts";
import type { Closure } from "../../expr/lambda.ts";
import { isNested } from "../../types/nested-type.ts";
import { onlyChild, type Parts, partsOfChild, uniteParts } from "../../types/parts.ts";
import { inputsOf, outputOf, type Plan } from "../plan.ts";
import { exprsOf, mapInputs, nodesOf } from "../rewrite.ts";
import { type QueryRule, queryRule } from "../rule.ts";

type Reads = Map<ColumnId, Parts | undefined>;

const [KEY, VALUE] = [0, 1];
const LAMBDA_PARAMETER = -1;

/** These take their inputs' columns by position, or hand them to nodes elsewhere. */
const HIDES_READERS: ReadonlySet<Plan["kind"]> = new Set(["union", "with", "recursive", "computed-limit"]);

/** A value keeps its type, and is NULL where nothing looks. */
export const skipUnreadParts: QueryRule = queryRule(
  "Reads only the parts of a file's lists and maps that the query looks at.",
  ({ plan, columns }) => {
    if (!hasNestedScan(plan)) return plan;
    const reads: Reads = new Map(columns.map(({ id }) => [id, "all"]));
    noteReadsFromTheTop(reads, plan);
    return narrowScans(reads, plan);
  },
);

function hasNestedScan(plan: Plan): boolean {
  return nodesOf(plan).some(
    (node) =>
      node.kind === "scan" && node.relation.narrowed && node.columns.some(({ column }) => isNested(column.type)),
  );
}

function noteReadsFromTheTop(reads: Reads, plan: Plan): void {
  if (plan.kind === "project")
    for (const { column, expr } of plan.bindings) noteReads(reads, expr, reads.get(column.id));
  else if (plan.kind === "unnest")
    for (const { column, expr } of plan.lists) noteReads(reads, expr, [reads.get(column.id)]);
  else {
    const hidden = HIDES_READERS.has(plan.kind) ? inputsOf(plan).flatMap(outputOf) : [];
    for (const expr of [...exprsOf(plan), ...hidden]) noteReads(reads, expr, "all");
  }
  for (const input of inputsOf(plan)) noteReadsFromTheTop(reads, input);
}

/** Notes what has to be read of columns, for some parts of an expression's value. */
function noteReads(reads: Reads, expr: Expr, wanted: Parts = []): void {
  if (expr.kind === "column") reads.set(expr.id, uniteParts(reads.get(expr.id), wanted));
  for (const [i, arg] of argsOf(expr).entries())
    noteReads(reads, arg, i === 0 && expr.kind === "call" && isNested(arg.type) ? partsOfSubject(expr, wanted) : "all");
}

/** What a call reads of its first argument. */
function partsOfSubject({ fn, args }: Call, wanted: Parts): Parts | undefined {
  const ofElement = partsOfChild(wanted, 0);
  const readByLambda = (ofResult: Parts | undefined): Parts | undefined => {
    const reads: Reads = new Map();
    noteReads(reads, (fn.lambda as Closure).body, ofResult);
    return reads.get(LAMBDA_PARAMETER);
  };
  if (fn.extracts !== undefined) return onlyChild(fn.extracts, wanted);
  switch (fn.name) {
    case "is_null":
    case "is_not_null":
    case "cardinality":
    case "array_length":
      return args.length === 1 ? [] : "all";
    case "list_extract":
      return [wanted];
    case "list_slice":
    case "map_entries":
      return wanted;
    case "list_transform":
      return [readByLambda(ofElement)];
    case "list_filter":
      return uniteParts(wanted, [readByLambda("all")]);
    case "map_keys":
    case "map_contains":
      return [onlyChild(KEY, "all")];
    case "map_values":
      return [onlyChild(VALUE, ofElement)];
    case "map_extract_value":
      return [["all", wanted]];
    default:
      return "all";
  }
}

function narrowScans(reads: Reads, plan: Plan): Plan {
  if (plan.kind !== "scan") return mapInputs(plan, (input) => narrowScans(reads, input));
  const columns = plan.columns.map((each) => {
    const parts = reads.get(each.column.id) ?? [];
    const position = parts !== "all" && isNested(each.column.type) && plan.relation.narrowed?.(each.position, parts);
    return position ? { ...each, position } : each;
  });
  return columns.every((each, i) => each === plan.columns[i]) ? plan : { ...plan, columns };
}
