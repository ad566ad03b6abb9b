import { conjuncts, literal } from "../../expr/expr.ts";
import { keepsUnmatched } from "../join-types.ts";
import { type JoinPlan, outputOf, type Plan, type UnionPlan } from "../plan.ts";
import { noRows, outputIds, passOn } from "../rewrite.ts";
import { type Rule, rule } from "../rule.ts";

export const dropEmptyInput: Rule = rule(
  "Replaces a part of the plan that can give no rows with an empty table.",
  (plan) => {
    const givesNothing =
      plan.kind === "filter"
        ? conjuncts(plan.predicate).some((term) => term.kind === "literal" && term.value !== true)
        : plan.kind === "limit" && plan.limit === 0;
    return givesNothing ? noRows(plan) : undefined;
  },
);

function isEmpty(plan: Plan): boolean {
  return plan.kind === "values" && plan.rows.length === 0;
}

/** An aggregate without groups stays, as it has a row even for no input. */
export const propagateEmptyInput: Rule = rule(
  "Drops the operators and joins that an empty input leaves nothing to do.",
  (plan) => {
    switch (plan.kind) {
      case "join":
        return withEmptySide(plan);
      case "union":
        return withoutEmptyInputs(plan);
      case "aggregate":
        return isEmpty(plan.input) && plan.groups.length > 0 ? noRows(plan) : undefined;
      case "filter":
      case "project":
      case "sort":
      case "limit":
      case "window":
      case "unnest":
      case "with":
        return isEmpty(plan.input) ? noRows(plan) : undefined;
      default:
        return undefined;
    }
  },
);

/** The other side's rows come out unmatched, or not at all. */
function withEmptySide(join: JoinPlan): Plan | undefined {
  if (!isEmpty(join.left) && !isEmpty(join.right)) return undefined;
  const side = isEmpty(join.left) ? "right" : "left";
  const input = join[side];
  if (isEmpty(input) || !keepsUnmatched(join, side)) return noRows(join);
  const bindings = outputOf(join).map((column) =>
    outputIds(input).has(column.id)
      ? passOn(column)
      : { column, expr: literal(column.id === join.mark?.id ? false : null, column.type) },
  );
  return { kind: "project", input, bindings, span: join.span };
}

function withoutEmptyInputs(union: UnionPlan): Plan | undefined {
  const inputs = union.inputs.filter((input) => !isEmpty(input));
  if (inputs.length === union.inputs.length) return undefined;
  const [input, second] = inputs;
  if (!input || second) return input ? { ...union, inputs } : noRows(union);
  const bindings = outputOf(input).map((expr, i) => ({ column: union.columns[i]!, expr }));
  return { kind: "project", input, bindings, span: union.span };
}
