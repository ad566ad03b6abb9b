import { canFail } from "../../expr/can-fail.ts";
import {
  argsOf,
  type ColumnId,
  type ColumnRef,
  columnsOf,
  conjuncts,
  type Expr,
  literal,
  newColumn,
  substitute,
} from "../../expr/expr.ts";
import { type Span, unsupported } from "../../types/diagnostic.ts";
import { BIGINT } from "../../types/sql-type.ts";
import { asUnion } from "../grouping-sets.ts";
import {
  type AggregatePlan,
  type Binding,
  type FilterPlan,
  type GroupingSetsPlan,
  isRowByRow,
  type JoinPlan,
  type LimitPlan,
  notesMatches,
  outputOf,
  type Plan,
  type Query,
  type RecursivePlan,
  type SharedTable,
  type WithPlan,
} from "../plan.ts";
import { isCallOf, isEqualOnlyToItself } from "../predicates.ts";
import { conditionOf, exprsOf, filtered, mapExprs, nodesOf, passOn, termsOf } from "../rewrite.ts";
import { mapReaders, readShared } from "../shared.ts";
import { numberRows } from "../window.ts";
import { callOf, extended, joinOf, withEmptyGroups } from "./build.ts";
import { outerColumnsOf, replaceOuterColumns } from "./correlation.ts";

/** The rows that a subquery gives for every value of the outer columns, each with that value in `keys`. */
export interface Keyed {
  readonly plan: Plan;
  readonly keys: readonly ColumnRef[];
  /** No row has a NULL key. */
  readonly isStrict: boolean;
}

/** The terms that join rows which were computed for the same value of the outer columns. */
export function matching(a: Omit<Keyed, "plan">, b: Omit<Keyed, "plan">): Expr[] {
  return a.keys.map((key, i) => callOf(a.isStrict || b.isStrict ? "=" : "is_not_distinct_from", key, b.keys[i]!));
}

/** Nodes that cost too much to run for values that no outer row has. */
const COSTLY: readonly Plan["kind"][] = ["window", "limit", "sort", "unnest", "recursive"];

/**
 * The distinct values of the outer columns that a subquery reads. `push` joins the subquery to them, and moves that
 * join down until nothing beneath it depends on them: Neumann and Kemper, "Unnesting Arbitrary Queries".
 */
export class Domain {
  readonly #columns: readonly ColumnRef[];
  readonly #read: () => Query;
  readonly #span: Span | undefined;
  /** Whether the subquery may be run for more values than the domain has. */
  readonly #mayExceed: boolean;

  constructor(subquery: Plan, columns: readonly ColumnRef[], read: () => Query, span: Span | undefined) {
    this.#columns = columns;
    this.#read = read;
    this.#span = span;
    this.#mayExceed = nodesOf(subquery).every(
      (node) => !(COSTLY.includes(node.kind) && this.#depends(node)) && !exprsOf(node).some(canFail),
    );
  }

  push(plan: Plan): Keyed {
    if (!this.#depends(plan) || plan.kind === "scan" || plan.kind === "values" || plan.kind === "shared") {
      const domain = this.#values();
      return { ...domain, plan: joinOf("inner", plan, domain.plan, [], this.#span) };
    }
    switch (plan.kind) {
      case "filter":
        return this.#withoutDomain(plan) ?? this.#above(plan.input, () => plan);
      case "sort":
      case "unnest":
        return this.#above(plan.input, () => plan);
      case "project":
        return this.#above(plan.input, (keys) => ({ ...plan, bindings: [...plan.bindings, ...keys.map(passOn)] }));
      case "window":
        return this.#above(plan.input, (keys) => ({ ...plan, partition: [...keys, ...plan.partition] }));
      case "aggregate":
        return plan.groups.length > 0 ? this.grouped(plan) : this.#ungrouped(plan);
      case "grouping-sets":
        return this.push(this.#asUnion(plan));
      case "limit":
        return this.#limit(plan);
      case "computed-limit":
        throw unsupported(
          "A sample, or a LIMIT that is not a constant number of rows, in a correlated subquery",
          plan.span,
        );
      case "join":
        return this.#join(plan);
      case "union": {
        const keys = this.#newKeys();
        const inputs = plan.inputs.map((input) => this.#branch(input));
        return { plan: { ...plan, inputs, columns: [...plan.columns, ...keys] }, keys, isStrict: false };
      }
      case "with":
        return this.#with(plan);
      case "recursive":
        return this.#recursive(plan);
    }
  }

  /** Has no row for a value whose input is empty, even if the aggregate has no groups. */
  grouped(plan: AggregatePlan): Keyed {
    const keys = this.#newKeys();
    const grouped = this.#above(plan.input, (inputKeys) => ({
      ...plan,
      groups: [...plan.groups, ...bind(keys, inputKeys)],
    }));
    return { ...grouped, keys };
  }

  #depends(plan: Plan): boolean {
    return this.#columns.some(({ id }) => outerColumnsOf(plan).has(id));
  }

  #values(): Keyed {
    const { plan, columns } = this.#read();
    return { plan, keys: columns, isStrict: false };
  }

  #newKeys(): ColumnRef[] {
    return this.#columns.map(({ name, type }) => newColumn(name, type));
  }

  #replacements(keys: readonly ColumnRef[]): Map<ColumnId, Expr> {
    return new Map(this.#columns.map(({ id }, i) => [id, keys[i]!]));
  }

  /** Makes a node read `keys` in place of the outer columns. */
  #over(node: Plan, keys: readonly ColumnRef[]): Plan {
    const replacements = this.#replacements(keys);
    return mapExprs(node, (expr) => substitute(expr, replacements));
  }

  #above(input: Plan, node: (keys: readonly ColumnRef[]) => Extract<Plan, { input: Plan }>): Keyed {
    const keyed = this.push(input);
    return { ...keyed, plan: this.#over({ ...node(keyed.keys), input: keyed.plan }, keyed.keys) };
  }

  /** Where a filter equates each outer column with a value of its input, those values serve for the domain. */
  #withoutDomain({ input, predicate }: FilterPlan): Keyed | undefined {
    if (!this.#mayExceed || this.#depends(input)) return undefined;
    const terms = conjuncts(predicate);
    const isInner = (expr: Expr): boolean => !this.#columns.some(({ id }) => columnsOf(expr).has(id));
    const equations = terms
      .filter((term) => isCallOf(term, "=") || isCallOf(term, "is_not_distinct_from"))
      .flatMap((term) =>
        [argsOf(term), argsOf(term).toReversed()].map(([outer, inner]) => ({ term, outer: outer!, inner: inner! })),
      )
      .filter(({ inner }) => isEqualOnlyToItself(inner.type) && isInner(inner));
    const used = this.#columns.flatMap(
      ({ id }) => equations.find(({ outer }) => outer.kind === "column" && outer.id === id) ?? [],
    );
    if (used.length < this.#columns.length) return undefined;

    const keys = this.#newKeys();
    const present = used.filter(({ term }) => isCallOf(term, "=")).map(({ inner }) => callOf("is_not_null", inner));
    const others = terms.filter((term) => !used.some((equation) => equation.term === term));
    const keyed = extended(
      input,
      bind(
        keys,
        used.map(({ inner }) => inner),
      ),
      this.#span,
    );
    const replacements = this.#replacements(keys);
    const plan = filtered(keyed, [...present, ...others.map((term) => substitute(term, replacements))]);
    return { plan, keys, isStrict: present.length === keys.length };
  }

  /** Gives a row for every value of the domain, even one that no input row has. */
  #ungrouped(plan: AggregatePlan): Keyed {
    const domain = this.#values();
    const joined = withEmptyGroups(plan, domain.plan, (aggregate) => {
      const groups = this.grouped(aggregate);
      return joinOf("left", domain.plan, groups.plan, matching(domain, groups), this.#span);
    });
    return { ...domain, plan: joined };
  }

  #asUnion(plan: GroupingSetsPlan): WithPlan {
    const [table, columns] = [{ name: "grouped rows" }, outputOf(plan.input)];
    const reader = readShared(table, { plan: plan.input, columns }, plan.span, columns);
    return {
      kind: "with",
      table,
      definition: plan.input,
      input: asUnion({ ...plan, input: reader.plan }),
      span: plan.span,
    };
  }

  /** Numbers the rows of each value by themselves. Without a sort to take over, that keeps their order. */
  #limit({ input, limit, offset, span }: LimitPlan): Keyed {
    const [unsorted, order] = input.kind === "sort" ? [input.input, input.keys] : [input, []];
    const { plan, number } = numberRows(unsorted, [], order, span);
    const bound = (comparator: string, count: number): Expr =>
      callOf(comparator, number, literal(BigInt(count), BIGINT));
    const [skips, ends] = [offset > 0, offset + limit <= Number.MAX_SAFE_INTEGER];
    const skipped = Math.min(offset, Number.MAX_SAFE_INTEGER);
    return this.push(
      filtered(plan, [...(skips ? [bound(">", skipped)] : []), ...(ends ? [bound("<=", offset + limit)] : [])]),
    );
  }

  #join(plan: JoinPlan): Keyed {
    const { type, isDependent, condition } = plan;
    if (type === "inner" && condition && !isDependent)
      return this.push(filtered({ ...plan, condition: undefined }, [condition]));
    if (type === "inner" && !isDependent && !this.#depends(plan.left)) {
      const right = this.push(plan.right);
      return { ...right, plan: { ...plan, right: right.plan } };
    }
    const left = this.push(plan.left);
    // A subquery within the subquery now depends on the left rows alone, and is decorrelated in its own turn.
    if (isDependent || (type !== "full" && !this.#depends(plan.right))) {
      const right = replaceOuterColumns(plan.right, this.#replacements(left.keys));
      return { ...left, plan: this.#over({ ...plan, left: left.plan, right }, left.keys) };
    }
    const right = this.push(plan.right);
    const terms = [...matching(left, right), ...termsOf(condition)];
    const joined = this.#over(
      { ...plan, left: left.plan, right: right.plan, condition: conditionOf(terms) },
      left.keys,
    );
    if (type !== "full") return { ...left, plan: joined };
    const keys = this.#newKeys();
    const either = left.keys.map((key, i): Expr => ({ kind: "coalesce", args: [key, right.keys[i]!], type: key.type }));
    return { plan: extended(joined, bind(keys, either), this.#span), keys, isStrict: false };
  }

  /** An input of a union or recursion, with the keys as its last columns. */
  #branch(input: Plan): Plan {
    const { plan, keys } = this.push(input);
    const bindings = [...outputOf(input).map(passOn), ...bind(this.#newKeys(), keys)];
    return { kind: "project", input: plan, bindings, span: this.#span };
  }

  #with(plan: WithPlan): Keyed {
    if (!this.#depends(plan.definition)) return this.#above(plan.input, () => plan);
    const { plan: definition, keys } = this.push(plan.definition);
    return this.#above(this.#withKeyedReaders(plan.input, plan.table, definition, keys), () => ({
      ...plan,
      definition,
    }));
  }

  #recursive(plan: RecursivePlan): Keyed {
    const [keys, anchor] = [this.#newKeys(), this.#branch(plan.inputs[0])];
    const step = this.#branch(this.#withKeyedReaders(endingWhenEmpty(plan), plan.table, anchor, keys));
    return { plan: { ...plan, inputs: [anchor, step], columns: [...plan.columns, ...keys] }, keys, isStrict: false };
  }

  /** The table now has the rows of all values, so each reader asks for those of its own, as a subquery would. */
  #withKeyedReaders(plan: Plan, table: SharedTable, like: Plan, tableKeys: readonly ColumnRef[]): Plan {
    return mapReaders(table, plan, (reader) => {
      const keys = this.#newKeys();
      const bindings = [...reader.bindings, ...keys.map((column, i) => ({ column, expr: tableKeys[i]! }))];
      return filtered(
        { ...reader, bindings, like },
        matching({ keys, isStrict: false }, { keys: this.#columns, isStrict: false }),
      );
    });
  }
}

/** The step now runs until the last value's recursion ends, so it must give nothing for a value whose round was empty. */
function endingWhenEmpty({ table, inputs: [anchor, step], span }: RecursivePlan): Plan {
  const needsRows = (plan: Plan): boolean =>
    plan.kind === "shared"
      ? plan.table === table
      : plan.kind === "join"
        ? !notesMatches(plan) && (needsRows(plan.left) || (plan.type === "inner" && needsRows(plan.right)))
        : isRowByRow(plan) && needsRows(plan.input);
  if (needsRows(step)) return step;
  return joinOf("semi", step, readShared(table, { plan: anchor, columns: [] }, span).plan, [], span);
}

function bind(columns: readonly ColumnRef[], exprs: readonly Expr[]): Binding[] {
  return columns.map((column, i) => ({ column, expr: exprs[i]! }));
}
