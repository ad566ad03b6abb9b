import { type ColumnId, type Expr, exprKey, isVolatile } from "../expr/expr.ts";
import type { BoundAggregate, BoundScalar } from "../functions/definition.ts";
import { typeName } from "../types/sql-type.ts";
import { type AggregateCall, inputsOf, outputOf, type Plan, type ScanPlan, type SharedTable } from "./plan.ts";
import { exprsOf, nodesOf } from "./rewrite.ts";
import { isRepeatable } from "./subqueries/copy.ts";

/** The nodes whose rows follow from their fields and inputs alone. */
const COMPARABLE: readonly Plan["kind"][] = [
  "scan",
  "values",
  "shared",
  "unnest",
  "filter",
  "project",
  "aggregate",
  "grouping-sets",
  "join",
  "union",
  "window",
  "sort",
  "limit",
];

/** Fields that say how a node was written, or that its inputs' own fingerprints stand for. */
const IGNORED = new Set(["span", "topSpan", "input", "inputs"]);

/** Gives plans the same number just when they compute the same columns in the same way, whatever those are named. */
export class Fingerprints {
  readonly #ofPlan = new Map<Plan, number>();
  readonly #numbers = new Map<unknown, number>();
  readonly #definitions = new Map<SharedTable, Plan>();
  readonly #sourceOf: (scan: ScanPlan) => unknown;

  constructor(identify = sourceOf) {
    this.#sourceOf = identify;
  }

  /** From now on, the plan's shared tables are told by their definitions, where those always give the same rows. */
  define(plan: Plan): void {
    for (const node of nodesOf(plan))
      if (node.kind === "with" && isRepeatable(node.definition)) this.#definitions.set(node.table, node.definition);
  }

  /** What a first plan's number stands for, as text that can be kept. Undefined if a part of it is like no other. */
  spell(plan: Plan): string | undefined {
    this.define(plan);
    this.of(plan);
    const parts = [...this.#numbers.keys()];
    return parts.every((part) => typeof part === "string") ? JSON.stringify(parts) : undefined;
  }

  of(plan: Plan): number {
    if (plan.kind === "with" && this.#definitions.has(plan.table)) return this.of(plan.input);
    if (!this.#ofPlan.has(plan)) {
      const isComparable = COMPARABLE.includes(plan.kind) && !exprsOf(plan).some(isVolatile);
      this.#ofPlan.set(plan, this.#number(isComparable ? this.#describe(plan) : plan));
    }
    return this.#ofPlan.get(plan)!;
  }

  #number(thing: unknown): number {
    if (!this.#numbers.has(thing)) this.#numbers.set(thing, this.#numbers.size);
    return this.#numbers.get(thing)!;
  }

  #describe(plan: Plan): string {
    const inputs = inputsOf(plan);
    const positions = new Map<ColumnId, number>();
    for (const node of [...inputs, plan])
      for (const { id } of outputOf(node)) positions.set(id, positions.get(id) ?? positions.size);
    const describe = (value: unknown): string => {
      if (typeof value !== "object" || value === null) return String(value);
      if (Array.isArray(value)) return `[${value.map(describe).join()}]`;
      const part = value as Expr;
      if (part.kind === "column") return `#${positions.get(part.id)}`;
      if (part.kind === "literal") return exprKey(part);
      let text = "(";
      for (const [field, each] of Object.entries(value)) {
        if (each === undefined || IGNORED.has(field) || (plan.kind === "join" && inputs.includes(each))) continue;
        text += `${field} ${field === "fn" ? describeFunction(each) : field === "type" && each.id ? typeName(each) : describe(each)} `;
      }
      return `${text})`;
    };
    if (plan.kind === "scan")
      return `scan ${this.#number(this.#sourceOf(plan))} ${plan.columns.map(({ position }) => position).join()} ${describe(plan.filter)}`;
    if (plan.kind === "shared") {
      const definition = this.#definitions.get(plan.table);
      const ids = definition && outputOf(definition).map(({ id }) => id);
      const columns = plan.bindings.map(({ expr }) => ids?.indexOf(expr.id) ?? expr.id);
      return `shared ${definition ? this.of(definition) : this.#number(plan.table)} ${columns.join()}`;
    }
    if (plan.kind === "values") return `${plan.columns.map(({ type }) => typeName(type)).join()} ${describe(plan)}`;
    return `${inputs.map((input) => this.of(input)).join()} ${describe(plan)}`;
  }
}

/** The same for scans of the same rows. A table function makes a new relation at each call, so it is known by its arguments. */
export function sourceOf({ relation, origin: { kind, name, args = [], named } }: ScanPlan): unknown {
  if (kind !== "function") return relation;
  const options = [...(named ?? [])].map(([option, value]) => `${option} ${exprKey(value)}`);
  return `${name}(${[...args.map(exprKey), ...options].join()}) ${relation.rowCount}`;
}

function describeFunction({ name, identity = "", returns, modifiers }: BoundScalar & Partial<BoundAggregate>): string {
  return `${name}${identity} ${typeName(returns)} ${JSON.stringify(modifiers)}`;
}

/** Equal for calls over one input that give the same result. */
export function callKey({ fn, distinct, args }: Omit<AggregateCall, "column">): string {
  return `${fn.name} ${distinct} ${fn.identity} ${args.map(exprKey).join()}`;
}
