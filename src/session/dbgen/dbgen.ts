import { bindConstant } from "../../lang/sql/bind/binder.ts";
import { parseStatements } from "../../lang/sql/parse/parser.ts";
import type { CallStatement } from "../../lang/sql/statements/ast.ts";
import type { Table } from "../../storage/table/table.ts";
import { QueryError, unsupported } from "../../types/diagnostic.ts";
import { isNumeric } from "../../types/sql-type.ts";
import { formatValue } from "../../types/text/format.ts";
import { MAIN, newOid } from "../catalog.ts";
import { plainTable } from "../define/create.ts";
import type { Run } from "../run/run.ts";
import { tpchQueries } from "./tables.ts";

const MAX_SCALE = 100;

function scaleOf(run: Run, { args, named, span }: CallStatement): number {
  const other = named.find(({ name }) => name !== "sf");
  if (other) throw unsupported(`The option ${other.name} of dbgen`, other.value.span);
  const [given, ...rest] = [...args, ...named.map(({ value }) => value)].map((arg) =>
    bindConstant(arg, run.bindContext),
  );
  const scale =
    given && given.value !== null && isNumeric(given.type) ? Number(formatValue(given.value, given.type)) : NaN;
  if (rest.length === 0 && scale >= 0 && scale <= MAX_SCALE) return scale;
  throw new QueryError({
    code: "invalid-input",
    message: `dbgen takes a scale factor from 0 to ${MAX_SCALE}, as in dbgen(sf = 0.1).`,
    span,
  });
}

/** Makes all eight tables or none. It replaces those of an earlier call, and never a user's own. */
export async function generateTpch(run: Run, statement: CallStatement): Promise<void> {
  const queries = Object.entries(tpchQueries(scaleOf(run, statement)));
  const checkNames = (): void => {
    for (const [name] of queries) {
      const existing = run.catalog.at("table", { schema: MAIN, name });
      if (!existing || (existing.kind === "table" && existing.state === "generated")) continue;
      const message = `dbgen would replace your ${existing.kind} "${existing.name}".`;
      throw new QueryError({ code: "already-exists", message, span: statement.span, hint: "Drop it first." });
    }
  };
  checkNames();
  const tables: Table[] = [];
  for (const [name, sql] of queries) {
    const [parsed] = parseStatements(sql);
    if (parsed?.kind === "query") tables.push(await run.executor.load(name, await run.planner.plan(parsed.query)));
  }
  await run.writer.change(() => {
    checkNames();
    for (const table of tables)
      run.catalog.put({ ...plainTable({ schema: MAIN, name: table.name, oid: newOid() }, table), state: "generated" });
  });
  run.record.report = undefined;
}
