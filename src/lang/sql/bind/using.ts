import { type ColumnRef, type Expr, newColumn } from "../../../expr/expr.ts";
import type { Binding } from "../../../plan/plan.ts";
import { invalidQuery } from "../../../types/diagnostic.ts";
import type { Identifier, JoinedTable } from "../ast.ts";
import { callScalar, castTo, conditional, operandOf, unify } from "./expressions/operand.ts";
import { indexByName, Scope, type ScopeEntry } from "./scope.ts";

interface Matching {
  readonly scope: Scope;
  readonly terms: readonly Expr[];
  /** For a full join: each pair's value from the side that has one. */
  readonly merged: readonly Binding[];
}

/** Each pair shows as one column, in the left one's place, with the value from a side whose rows are all kept. */
export function bindUsing(node: JoinedTable, left: Scope, right: Scope): Matching {
  const { type, constraint, isAsof } = node;
  const written = constraint.kind === "using" ? constraint.columns : sharedColumns(node, left, right);
  const names = [...indexByName(written, ({ text }) => text).values()].map(([first]) => first!);
  const replacements = new Map<ScopeEntry, ScopeEntry[]>();
  const merged: Binding[] = [];
  const terms = names.map(({ text, span }, i) => {
    const name = { parts: [text], span };
    const [leftEntry, rightEntry] = [left, right].map((scope) => {
      const entry = scope.find(name);
      if (!entry) throw scope.unknownColumn(name);
      return entry;
    }) as [ScopeEntry, ScopeEntry];
    const operands = [leftEntry, rightEntry].map(({ column }) => operandOf({ ...column, span }));
    const merge = (): ColumnRef => {
      const column = newColumn(leftEntry.column.name, unify(operands, "USING", span));
      const args = operands.map(({ expr }) => castTo(expr, column.type));
      merged.push({ column, expr: conditional("coalesce", args, column.type, span) });
      return column;
    };
    const shown = type === "full" ? merge() : type === "right" ? rightEntry.column : undefined;
    const hidden = (entry: ScopeEntry): ScopeEntry[] =>
      entry.table === undefined ? [] : [{ ...entry, visibility: "qualified" }];
    replacements.set(rightEntry, hidden(rightEntry));
    replacements.set(
      leftEntry,
      shown
        ? [{ table: undefined, column: shown, isJoined: true }, ...hidden(leftEntry)]
        : [{ ...leftEntry, isJoined: true }],
    );
    return callScalar(isAsof && i === names.length - 1 ? ">=" : "=", operands, span);
  });
  const entries = [...left.entries, ...right.entries].flatMap((entry) => replacements.get(entry) ?? entry);
  return { scope: new Scope(entries), terms, merged };
}

function sharedColumns({ span }: JoinedTable, left: Scope, right: Scope): Identifier[] {
  const names = right.expand().map(({ column }) => column.name);
  const shared = names.filter((name) => left.matches({ parts: [name] }).length > 0);
  if (shared.length === 0) throw invalidQuery("The sides of this NATURAL JOIN have no column in common.", span);
  return shared.map((text) => ({ text, span }));
}
