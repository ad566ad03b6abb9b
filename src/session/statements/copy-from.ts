import { FORMATS } from "../../formats/registry.ts";
import { formatNamedBy } from "../../formats/write/formats.ts";
import type { Expression } from "../../lang/sql/ast.ts";
import { bindConstant } from "../../lang/sql/bind/binder.ts";
import { selectAllFrom } from "../../lang/sql/nodes.ts";
import { Cursor } from "../../lang/sql/parse/cursor.ts";
import { parseExpression } from "../../lang/sql/parse/expression.ts";
import type { CopyFromStatement, CopyOption, InsertStatement } from "../../lang/sql/statements/ast.ts";
import { positionOf } from "../../lang/sql/statements/definition.ts";
import { relocate } from "../../lang/sql/syntax.ts";
import { unsupported } from "../../types/diagnostic.ts";
import { quoteText } from "../../types/names/quotes.ts";
import { typeName } from "../../types/sql-type.ts";
import { targetOf } from "../change/change.ts";
import type { Run } from "../run/run.ts";

/** The INSERT that reads the file. Text is read as the table's types, and not as those that it looks like. */
export function insertOf(
  run: Run,
  { table, columns: listed, file, options, span }: CopyFromStatement,
): InsertStatement {
  const parse = (sql: string): Expression => relocate(parseExpression(new Cursor(sql)), span);
  const valueOf = ({ value }: CopyOption): Expression =>
    !value ? parse("true") : "kind" in value ? value : parse(`[${value.map(quoteText).join()}]`);
  const textOf = (node: Expression): string =>
    String(bindConstant(node, run.bindContext).value as string).toLowerCase();

  const chosen = options.find(({ name }) => name === "format");
  const name = chosen ? textOf(valueOf(chosen)) : formatNamedBy(textOf(file));
  const format = FORMATS.find(({ extensions }) => extensions.includes(name));
  if (!format) throw unsupported(`Reading the format "${name}"`, span);

  const insert = {
    kind: "insert",
    table,
    columns: listed,
    commonTables: undefined,
    returning: undefined,
    onConflict: undefined,
    span,
  } as const;
  const entry = run.catalog.require("table", targetOf(insert));
  const all = entry.definition.columns;
  const targets = listed?.map((column) => all[positionOf(entry, column)]!) ?? all.filter(({ generated }) => !generated);
  // The reader tells an array from lines by itself.
  const passed = options.filter((option) => option !== chosen && option.name !== "array");
  const named = passed.map((option) => ({ name: option.name, value: valueOf(option) }));
  if (format.guessesTypes) {
    const fields = targets.map((column) => `${quoteText(column.name)}: ${quoteText(typeName(column.type))}`);
    named.push({ name: "columns", value: parse(`{${fields.join()}}`) });
  }
  return {
    ...insert,
    source: selectAllFrom({ kind: "function", name: format.functions[0]!, args: [file], named, span }),
  };
}
