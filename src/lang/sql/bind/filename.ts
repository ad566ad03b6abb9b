import { literal } from "../../../expr/expr.ts";
import { formatOfFile, formatOfFunction } from "../../../formats/registry.ts";
import type { Origin, Query } from "../../../plan/plan.ts";
import { BOOLEAN, VARCHAR } from "../../../types/sql-type.ts";
import type { Alias, FunctionTable, NamedTable } from "../ast.ts";
import type { BindContext } from "../context.ts";
import { scan, type Source, sourceOf } from "./from.ts";
import { sameName, Scope } from "./scope.ts";

const FILENAME = "filename";

/** Files have a column `filename`, which `*` leaves out. Undefined where it is not needed, or the name is taken. */
export async function withFilename(
  { hasFilename, span }: NamedTable | FunctionTable,
  { plan, columns }: Query,
  alias: Alias | string,
  context: BindContext,
): Promise<Source | undefined> {
  if (!hasFilename || plan.kind !== "scan" || columns.some(({ name }) => sameName(name, FILENAME))) return undefined;
  const { kind, name, args = [literal(name, VARCHAR)] } = plan.origin;
  if (kind !== "file" && !formatOfFunction(name)) return undefined;
  const named = new Map(plan.origin.named);
  if (typeof named.get(FILENAME)?.value === "string") return undefined;
  named.set(FILENAME, literal(true, BOOLEAN));
  const origin: Origin = {
    kind: "function",
    name: kind === "file" ? formatOfFile(name).functions[0]! : name,
    args,
    named,
  };
  const opening =
    kind === "file" ? context.openFile(name, span, named) : context.tableFunction(name, [...args], named, span);
  const query = scan(await opening, origin, span);
  const column = query.columns.find((each) => each.name === FILENAME)!;
  const { scope } = sourceOf({ ...query, columns: query.columns.filter((each) => each !== column) }, alias);
  const table = typeof alias === "string" ? alias : alias.text;
  const isTaken = scope.matches({ parts: [FILENAME] }).length > 0;
  return {
    plan: query.plan,
    scope: isTaken ? scope : new Scope([...scope.entries, { table, column, visibility: "named" }]),
  };
}
