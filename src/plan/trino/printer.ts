import { canFail } from "../../expr/can-fail.ts";
import { type ColumnId, type ColumnRef, type Expr } from "../../expr/expr.ts";
import { isFloat } from "../../types/sql-type.ts";
import type { Cluster } from "../cluster.ts";
import {
  type AggregatePlan,
  type Binding,
  type GroupingSetsPlan,
  type JoinPlan,
  outputOf,
  type Plan,
  type ScanPlan,
  type SharedTable,
  type UnionPlan,
  type ValuesPlan,
  type WithPlan,
} from "../plan.ts";
import { outputIds, termsOf, usesOnly } from "../rewrite.ts";
import { dependsOnOrder, printAggregate, printWindowCall } from "./aggregates.ts";
import {
  printExpr,
  printKey,
  printMatch,
  printOrder,
  printTerms,
  type SqlColumn,
  type SqlColumns,
} from "./expressions.ts";
import { TrinoRows } from "./rows.ts";
import { namesOf, nested, parenthesised, type Select, writeSelect } from "./select.ts";
import { bounded, ifPortable, NOT_PORTABLE, requirePortable } from "./text.ts";

type Entry = readonly [ColumnId, SqlColumn];

function entry({ id, name }: ColumnRef, sql: string): Entry {
  return [id, { name, sql }];
}

function entryOfBinding({ column, expr }: Binding, sqlColumns: SqlColumns): Entry {
  if (expr.kind !== "column") return entry(column, printExpr(expr, sqlColumns));
  const sqlColumn = sqlColumns.get(expr.id);
  requirePortable(sqlColumn);
  return [column.id, { ...sqlColumn, name: column.name }];
}

function traitsOf(selects: readonly Select[]): Pick<Select, "isRemote" | "mayVary"> {
  return { isRemote: selects.some(({ isRemote }) => isRemote), mayVary: selects.some(({ mayVary }) => mayVary) };
}

/** Writes the parts of a plan that one cluster can run as SELECTs. */
export class Printer {
  private readonly cluster: Cluster;
  private readonly printed = new Map<Plan, Select | undefined>();
  private readonly definitions = new Map<SharedTable, Select>();
  private aliases = 0;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  /** Undefined unless all of it means the same there. */
  selectOf(plan: Plan): Select | undefined {
    if (!this.printed.has(plan))
      this.printed.set(
        plan,
        ifPortable(() => {
          const select = this.print(plan);
          bounded(
            writeSelect(
              select,
              Array.from(select.sqlColumns.values(), ({ sql }) => sql),
            ),
          );
          return select;
        }),
      );
    return this.printed.get(plan);
  }

  /** Trino computes a WITH query anew for each reader, so it has to give the same rows each time. */
  define({ table, definition }: WithPlan): void {
    const select = this.selectOf(definition);
    if (select && !select.mayVary && !select.orderBy) this.definitions.set(table, select);
  }

  private input(plan: Plan): Select {
    const select = this.selectOf(plan);
    requirePortable(select);
    return select;
  }

  private alias(): string {
    return `t${++this.aliases}`;
  }

  /** With nothing computed in its list, so that any clause can be added. The order of the rows is lost. */
  private plain(select: Select): Select {
    if (select.limit || select.computes) return nested(select, this.alias());
    return { ...select, orderBy: undefined };
  }

  /** For an operator that keeps the order of its rows, which a subquery would not. */
  private unordered(select: Select): Select {
    requirePortable(!select.orderBy);
    return this.plain(select);
  }

  private filtered(select: Select, terms: readonly Expr[]): Select {
    if (terms.length === 0) return select;
    const input = this.unordered(select);
    return { ...input, where: [...input.where, ...printTerms(terms, input.sqlColumns)] };
  }

  private print(plan: Plan): Select {
    switch (plan.kind) {
      case "scan":
        return this.filtered(this.scan(plan), termsOf(plan.filter));
      case "values":
        return this.values(plan);
      case "filter":
        return this.filtered(this.input(plan.input), termsOf(plan.predicate));
      case "project": {
        const given = this.input(plan.input);
        const computes = plan.bindings.some(({ expr }) => expr.kind !== "column");
        const input = computes && given.computes ? this.unordered(given) : given;
        const sqlColumns = new Map(plan.bindings.map((binding) => entryOfBinding(binding, input.sqlColumns)));
        return { ...input, sqlColumns, computes: computes || input.computes };
      }
      case "aggregate":
      case "grouping-sets":
        return this.aggregate(plan);
      case "window": {
        const input = this.unordered(this.input(plan.input));
        const calls = plan.calls.map((call) => entry(call.column, printWindowCall(plan, call, input.sqlColumns)));
        return { ...input, sqlColumns: new Map([...input.sqlColumns, ...calls]), computes: true, mayVary: true };
      }
      case "sort": {
        const input = this.plain(this.input(plan.input));
        const sorted = { ...input, orderBy: printOrder(plan.keys, input.sqlColumns) };
        return plan.top === undefined ? sorted : this.limited(sorted, plan.top, 0);
      }
      case "limit": {
        const { input: sort, limit, offset } = plan;
        // A top-N has only the rows that its limit needs.
        const isOwnTop = sort.kind === "sort" && (sort.top ?? 0) >= limit + offset;
        const input = this.input(isOwnTop ? { ...sort, top: undefined } : sort);
        return this.limited(input.limit ? this.unordered(input) : input, limit, offset);
      }
      case "join":
        return this.join(plan);
      case "union":
        return this.union(plan);
      case "with":
        this.define(plan);
        return this.input(plan.input);
      case "shared": {
        const definition = this.definitions.get(plan.table);
        requirePortable(definition);
        return nested(
          definition,
          this.alias(),
          plan.bindings.map((binding) => entryOfBinding(binding, definition.sqlColumns)),
        );
      }
      default:
        throw NOT_PORTABLE;
    }
  }

  private scan({ origin: { remote }, columns }: ScanPlan): Select {
    requirePortable(remote instanceof TrinoRows && remote.cluster === this.cluster);
    const [alias, { select: own }] = [this.alias(), remote];
    const select = typeof own === "function" ? own(alias) : own;
    const sqlColumns = columns.map(({ column, position }): Entry => [column.id, select.sqlColumns.get(position)!]);

    requirePortable(!select.orderBy);
    return select === own ? nested(select, alias, sqlColumns) : { ...select, sqlColumns: new Map(sqlColumns) };
  }

  private values({ columns, rows }: ValuesPlan): Select {
    const none = columns.map(({ type }): Expr => ({ kind: "literal", value: null, type }));
    const tuples = (rows.length > 0 ? rows : [none]).map(
      (row) => `ROW(${row.map((expr) => printExpr(expr, new Map())).join(", ") || "true"})`,
    );
    return this.derived(`VALUES ${tuples.join(", ")}`, columns, {
      where: rows.length > 0 ? [] : ["false"],
      ...traitsOf([]),
    });
  }

  private derived(sql: string, columns: readonly ColumnRef[], rest: Omit<Select, "sqlColumns" | "from">): Select {
    const [alias, names] = [this.alias(), namesOf(columns)];
    const sqlColumns = new Map(columns.map((column, i) => entry(column, `${alias}.${names[i]}`)));
    return { ...rest, sqlColumns, from: `${parenthesised(sql)} ${alias}(${names.join(", ") || "c"})` };
  }

  private union({ inputs, columns }: UnionPlan): Select {
    const selects = inputs.map((input) => this.input(input));
    const operands = selects.map((select, i) => {
      requirePortable(!select.orderBy);
      const sql = writeSelect(
        select,
        outputOf(inputs[i]!).map((column) => printExpr(column, select.sqlColumns)),
      );
      return select.limit ? parenthesised(sql) : sql;
    });
    return this.derived(operands.join("\nUNION ALL\n"), columns, { where: [], ...traitsOf(selects) });
  }

  private limited(select: Select, limit: number, offset: number): Select {
    requirePortable(offset + (limit < Infinity ? limit : 0) < 2 ** 31);
    const clauses = [offset > 0 && `OFFSET ${offset}`, `LIMIT ${limit < Infinity ? limit : "ALL"}`];
    return { ...select, limit: clauses.filter(Boolean).join(" "), mayVary: true };
  }

  private aggregate(plan: AggregatePlan | GroupingSetsPlan): Select {
    const { groups, calls } = plan;
    const given = this.input(plan.input);
    let input = calls.some(({ fn }) => fn.name === "any_value") ? this.unordered(given) : this.plain(given);
    let keys = groups.map(({ expr }) => printKey(expr, input.sqlColumns));
    let [groupBy, groupings]: [string, Entry[]] = [keys.join(", "), []];
    if (plan.kind === "grouping-sets") {
      // Its keys must be columns, and other ones than its calls read. Negative ids are no column's.
      const own = groups.map(({ column }, i): Entry => [-1 - i, { name: column.name, sql: keys[i]! }]);
      input = nested(input, this.alias(), [...input.sqlColumns, ...own]);
      keys = own.map(([id]) => input.sqlColumns.get(id)!.sql);
      const listed = (set: readonly number[]): string => `(${set.map((group) => keys[group]).join(", ")})`;
      requirePortable(groups.every((_, group) => plan.sets.some((set) => set.includes(group))));
      groupBy = `GROUPING SETS (${plan.sets.map(listed).join(", ")})`;
      groupings = plan.groupings.map(({ column, of }) => entry(column, `CAST(grouping${listed(of)} AS bigint)`));
    }
    const sqlColumns = new Map([
      ...groups.map(({ column }, i) => entry(column, keys[i]!)),
      ...calls.map((call) => entry(call.column, printAggregate(call, input.sqlColumns))),
      ...groupings,
    ]);
    return { ...input, sqlColumns, groupBy, computes: true, mayVary: input.mayVary || calls.some(dependsOnOrder) };
  }

  /** As an operand of JOIN, where it has no clause of its own. */
  private operand(plan: Plan, mayBeJoin: boolean): Select {
    const select = this.plain(this.input(plan));
    return select.where.length > 0 || (select.isJoin && !mayBeJoin) ? nested(select, this.alias()) : select;
  }

  private conditionOf({ keys, condition }: JoinPlan, sqlColumns: SqlColumns): string[] {
    const matches = keys.map(({ left, right, nullsEqual = false }) => printMatch(left, right, nullsEqual, sqlColumns));
    // The condition is only for rows that match, but Trino tries a term of one side on all of that side's rows.
    const guard = (sql: string): string => `if(${matches.join(" AND ")}, ${sql}, false)`;
    const terms = termsOf(condition);
    return [
      ...matches,
      ...printTerms(terms, sqlColumns).map((sql, i) => (keys.length > 0 && canFail(terms[i]!) ? guard(sql) : sql)),
    ];
  }

  private join(plan: JoinPlan): Select {
    const { type } = plan;
    if (/semi|anti|mark/.test(type)) return this.subquery(plan);
    // Without a mark or a nearest match, a single join is one that can have no second match.
    requirePortable(type !== "single" || !(plan.mark ?? plan.nearest));
    const left = this.operand(plan.left, true);
    const right = this.operand(plan.right, false);
    const sqlColumns = new Map([...left.sqlColumns, ...right.sqlColumns]);
    const on = this.conditionOf(plan, sqlColumns).join(" AND ");
    const word = type === "inner" ? (on ? "" : "CROSS ") : type === "single" ? "LEFT " : `${type.toUpperCase()} `;
    const from = `${left.from}\n${word}JOIN ${right.from}${on || type !== "inner" ? ` ON ${on || "true"}` : ""}`;
    return { sqlColumns, from, isJoin: true, where: [], ...traitsOf([left, right]) };
  }

  /** A join that only tests the rows of one side. */
  private subquery(plan: JoinPlan): Select {
    const { type, keys, condition, test, mark } = plan;
    const [shown, hidden] = type.startsWith("right") ? [plan.right, plan.left] : [plan.left, plan.right];
    const outer = this.plain(this.input(shown));
    const inner = this.operand(hidden, false);
    const sqlColumns = new Map([...outer.sqlColumns, ...inner.sqlColumns]);
    const exists = (...more: string[]): string =>
      `EXISTS ${parenthesised(writeSelect({ ...inner, where: [...this.conditionOf(plan, sqlColumns), ...more] }, []))}`;
    const printIn = (...sides: readonly Expr[]): string | undefined => {
      const [subject, item] = [shown, hidden].map((side) => sides.find((expr) => usesOnly(expr, outputIds(side))));
      if (condition || !subject || !item || subject === item || isFloat(item.type)) return undefined;
      return `(${printExpr(subject, sqlColumns)} IN ${parenthesised(writeSelect(inner, [printExpr(item, sqlColumns)]))})`;
    };
    const traits = traitsOf([outer, inner]);
    if (!type.endsWith("mark")) {
      const [key, second] = keys;
      const isIn = type.endsWith("semi") && key && !second && !key.nullsEqual;
      const term = (isIn && printIn(key.left, key.right)) || `${type.endsWith("anti") ? "NOT " : ""}${exists()}`;
      return { ...outer, ...traits, where: [...outer.where, term] };
    }
    let sql = test?.kind === "call" && test.fn.name === "=" && keys.length === 0 ? printIn(...test.args) : undefined;
    if (test && !sql) {
      requirePortable(!inner.mayVary);
      const holds = printExpr(test, sqlColumns);
      sql = `CASE WHEN ${exists(holds)} THEN true WHEN ${exists(`${holds} IS NULL`)} THEN NULL ELSE false END`;
    }
    return {
      ...outer,
      ...traits,
      sqlColumns: new Map([...outer.sqlColumns, entry(mark!, sql ?? exists())]),
      computes: true,
    };
  }
}
