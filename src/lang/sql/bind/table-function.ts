import { formatOfFunction } from "../../../formats/registry.ts";
import type { Query } from "../../../plan/plan.ts";
import { unsupported } from "../../../types/diagnostic.ts";
import type { Expression, FunctionTable } from "../ast.ts";
import { text } from "../nodes.ts";
import { expandTableMacro } from "../rewrite/macros.ts";
import { TABLE_QUERIES } from "../rewrite/table-queries.ts";
import { mapExpressions } from "../syntax.ts";
import { bindConstantIn, bindQueryIn } from "./binder.ts";
import { type Environment } from "./environment.ts";
import { withFilename } from "./filename.ts";
import { scan, type Source, sourceOf } from "./from.ts";
import { sameName, Scope } from "./scope.ts";
import { bindUnnestTable } from "./unnest-table.ts";

/** DuckDB's table functions of a table, which are refused before their arguments are read as constants. */
const TAKES_TABLE = new Set(["histogram", "histogram_values", "summary"]);

async function scanFunction(node: FunctionTable, environment: Environment): Promise<Query> {
  const { name, span } = node;
  if (TAKES_TABLE.has(name)) throw unsupported(`The table function ${name}`, span);
  if (node.hasOrdinality) throw unsupported(`WITH ORDINALITY on ${name}`, span);
  const args = node.args.map((arg) => bindConstantIn(arg, environment));
  // In an option a bare word is a string, as in `hive_types = {'day': DATE}`.
  const quoted = (value: Expression): Expression =>
    mapExpressions(value, (part) => (part.kind === "name" ? text(part.parts.join("."), part.span) : undefined));
  const named = new Map(
    node.named.map((arg) => [
      arg.name,
      bindConstantIn(formatOfFunction(name) ? quoted(arg.value) : arg.value, environment),
    ]),
  );
  const relation = await environment.context.tableFunction(name, args, named, span);
  return scan(relation, { kind: "function", name, args, named }, span);
}

export async function bindTableFunction(node: FunctionTable, environment: Environment): Promise<Source> {
  const { name, alias } = node;
  const expansion = expandTableMacro(node, environment) ?? TABLE_QUERIES.get(name)?.(node, environment);
  if (expansion) return sourceOf(await bindQueryIn(expansion, environment), alias ?? name);
  const query = (await bindUnnestTable(node, environment)) ?? (await scanFunction(node, environment));
  const named = await withFilename(node, query, alias ?? name, environment.context);
  if (named) return named;
  const [only, ...others] = query.columns;
  if (!alias || alias.columns.length > 0 || only?.name !== name || others.length > 0)
    return sourceOf(query, alias ?? name);
  // In `range(3) AS i` the column takes the table's alias, and still answers to `range`.
  const entries = [{ table: alias.text, column: { ...only, name: alias.text } }];
  const original = sameName(alias.text, name)
    ? []
    : [{ table: alias.text, column: only, visibility: "named" as const }];
  return { plan: query.plan, scope: new Scope([...entries, ...original]) };
}
