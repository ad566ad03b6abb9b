import { type ColumnRef, type Expr, exprKey, isVolatile, mapArgs, newColumn, someExpr } from "../../expr/expr.ts";
import { printExpr } from "../../expr/print.ts";
import type { StructType } from "../../types/nested-type.ts";
import { type Binding, inputsOf, outputOf, type Plan, type ScanPlan } from "../plan.ts";
import { exprsOf, mapExprs, mapInputs, outputIds } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";
import { packedFields } from "../simplify-nested.ts";

/** The nodes that yield every column that their inputs are given, or that drop a whole side's. */
const PASSES_COLUMNS: ReadonlySet<Plan["kind"]> = new Set(["filter", "join", "sort", "limit", "unnest"]);

/** The field gets a column of its own, so filters on it can move, and the struct can be pruned. */
export const readFieldsAtSource: Rule = rule(
  "Reads a field from where its struct is made or stored, so that a struct that is only taken apart is never built.",
  (original) => {
    if (original.kind !== "project" && original.kind !== "aggregate" && !PASSES_COLUMNS.has(original.kind))
      return undefined;
    if (!exprsOf(original).some((expr) => someExpr(expr, isFieldRead))) return undefined;
    let plan: Plan = original;
    const replace = (part: Expr): Expr => {
      const expr = mapArgs(part, replace);
      const [struct, position] = expr.kind === "call" ? [expr.args[0], expr.fn.extracts] : [];
      if (position === undefined || struct?.kind !== "column") return expr;
      const name = `${struct.name}.${(struct.type as StructType).fields[position]!.name || position + 1}`;
      const exposed = exposeBeneath(plan, struct, position, name);
      plan = exposed?.plan ?? plan;
      return exposed ? { ...exposed.field, span: expr.span } : expr;
    };
    const [written, rewritten] = [exprsOf(original), mapExprs(original, replace)];
    if (exprsOf(rewritten).every((expr, i) => expr === written[i])) return undefined;
    const inputs = [...inputsOf(plan)];
    return mapInputs(rewritten, () => inputs.shift()!);
  },
);

function isFieldRead(expr: Expr): boolean {
  return expr.kind === "call" && expr.fn.extracts !== undefined;
}

/** A plan that yields a field of a struct as a column too. */
interface Exposed {
  readonly plan: Plan;
  readonly field: ColumnRef;
}

function exposeBeneath(plan: Plan, struct: ColumnRef, position: number, name: string): Exposed | undefined {
  const source = inputsOf(plan).find((input) => outputIds(input).has(struct.id));
  const exposed = source && expose(source, struct, position, name);
  return exposed && { ...exposed, plan: mapInputs(plan, (input) => (input === source ? exposed.plan : input)) };
}

/** Undefined unless `struct` is made in the plan, or is scanned from fields that are stored apart. */
function expose(plan: Plan, struct: ColumnRef, position: number, name: string): Exposed | undefined {
  if (PASSES_COLUMNS.has(plan.kind)) return exposeBeneath(plan, struct, position, name);
  if (plan.kind === "scan") return exposeInScan(plan, struct, position, name);
  if (plan.kind !== "project") return undefined;
  const { expr: source } = plan.bindings.find(({ column }) => column.id === struct.id)!;
  const beneath = source.kind === "column" ? exposeBeneath(plan, source, position, name) : undefined;
  const expr = beneath?.field ?? packedFields(source)?.[position];
  if (!expr || isVolatile(expr)) return undefined;
  const known = plan.bindings.find((binding) => exprKey(binding.expr) === exprKey(expr));
  if (known) return { plan, field: known.column };
  const field = newColumn(name, expr.type);
  const input = beneath ? inputsOf(beneath.plan)[0]! : plan.input;
  return { plan: { ...plan, input, bindings: [...plan.bindings, { column: field, expr }] }, field };
}

function exposeInScan(plan: ScanPlan, struct: ColumnRef, field: number, name: string): Exposed | undefined {
  const position = plan.relation.fieldOf?.(plan.columns.find(({ column }) => column.id === struct.id)!.position, field);
  if (position === undefined) return undefined;
  const known = plan.columns.find((each) => each.position === position);
  if (known) return { plan, field: known.column };
  const column = newColumn(name, (struct.type as StructType).fields[field]!.type);
  return { plan: { ...plan, columns: [...plan.columns, { column, position }] }, field: column };
}

/** `GROUP BY (a, b)` groups by `a` and `b`, which may index an array, and makes the struct once a group. */
export const groupByFields: Rule = rule(
  "Groups by the fields of a struct instead of the struct, which is then made once a group.",
  (plan) => {
    const isPacked = ({ expr }: Binding): boolean => expr.kind === "call" && Boolean(packedFields(expr)?.length);
    if (plan.kind !== "aggregate" || !plan.groups.some(isPacked)) return undefined;
    const groups = plan.groups.filter((group) => !isPacked(group));
    const asGroup = (expr: Expr): Expr => {
      groups.push({ column: newColumn(printExpr(expr), expr.type), expr });
      return groups.at(-1)!.column;
    };
    const structs = new Map(
      plan.groups.filter(isPacked).map(({ column, expr }) => [column.id, mapArgs(expr, asGroup)]),
    );
    const bindings = outputOf(plan).map((column) => ({ column, expr: structs.get(column.id) ?? column }));
    return { kind: "project", input: { ...plan, groups }, bindings, span: plan.span };
  },
);
