import { type ColumnId, columnsOf, type Expr, exprKey, substitute } from "../expr/expr.ts";
import { isPadded, keepsUnmatched } from "./join-types.ts";
import { type JoinPlan, outputOf, type Plan, type ScanPlan } from "./plan.ts";
import { isEqualOnlyToItself, isHarmless, sizeOf } from "./predicates.ts";
import { definitionsOf, exprsOf, outputIds, passOn, usesOnly } from "./rewrite.ts";
import { statisticsIn } from "./statistics.ts";

/** A scan whose rows matter to a join above only where `expr` has one of the values that the join has stored. */
export interface FilterTarget {
  readonly scan: ScanPlan;
  readonly expr: Expr;
  /** The join itself is the next thing that looks at the rows, and by this key alone. */
  readonly isDirect: boolean;
}

/** The expression is computed for each row of the scan, and once more by the join. */
const MAX_TERMS = 12;

/** The scans that a key of the join's left input comes from. The join must drop the left rows that have no match. */
export function filterTargets(join: JoinPlan, key: Expr): FilterTarget[] {
  return follow(join.left, key, [join]);
}

/** `path` is the nodes above, from the join down. */
function follow(plan: Plan, expr: Expr, path: readonly Plan[]): FilterTarget[] {
  if (columnsOf(expr).size === 0 || sizeOf(expr, MAX_TERMS) > MAX_TERMS) return [];
  const below = [...path, plan];
  const through = (input: Plan, definitions: ReadonlyMap<ColumnId, Expr>): FilterTarget[] =>
    usesOnly(expr, definitions) ? follow(input, substitute(expr, definitions), below) : [];
  switch (plan.kind) {
    case "scan": {
      const isDirect = (path[0] as JoinPlan).keys.length === 1 && path.slice(1).every(({ kind }) => kind === "project");
      return isHarmless(expr, statisticsIn(plan)) ? [{ scan: plan, expr, isDirect }] : [];
    }
    case "project":
      return through(plan.input, definitionsOf(plan.bindings));
    case "aggregate":
      return through(plan.input, definitionsOf(plan.groups.filter((group) => isEqualOnlyToItself(group.expr.type))));
    case "window": {
      const keys = plan.partition
        .filter((key) => key.kind === "column")
        .filter(({ type }) => isEqualOnlyToItself(type));
      return through(plan.input, definitionsOf(keys.map(passOn)));
    }
    case "union":
      return plan.inputs.flatMap((input) =>
        through(input, new Map(outputOf(input).map((column, i) => [plan.columns[i]!.id, column]))),
      );
    case "join":
      return throughJoin(plan, expr, below);
    case "sort":
      return plan.top === undefined ? follow(plan.input, expr, below) : [];
    case "filter":
    case "unnest":
    case "with":
      return usesOnly(expr, outputIds(plan.input)) ? follow(plan.input, expr, below) : [];
    default:
      return [];
  }
}

/** Where `expr` is a key of this join too, the other side's rows with other values match only rows that do not matter. */
function throughJoin(join: JoinPlan, expr: Expr, path: readonly Plan[]): FilterTarget[] {
  const [own, other] = usesOnly(expr, outputIds(join.left))
    ? (["left", "right"] as const)
    : (["right", "left"] as const);
  if (!usesOnly(expr, outputIds(join[own])) || isPadded(join, own)) return [];
  const partner =
    isEqualOnlyToItself(expr.type) && join.keys.find((key) => exprKey(key[own]) === exprKey(expr))?.[other];
  // Rows that lose their match may then come out unmatched, and must raise no error on their way to being dropped.
  const mayCross = partner && (!keepsUnmatched(join, own) || path.flatMap(exprsOf).every((each) => isHarmless(each)));
  return [...follow(join[own], expr, path), ...(mayCross ? follow(join[other], partner, path) : [])];
}
