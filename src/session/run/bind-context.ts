import { type Expr, literal } from "../../expr/expr.ts";
import { sequenceFunction } from "../../functions/scalar/sequence.ts";
import type { Visits } from "../../io/remote/visit.ts";
import type { BindContext, CatalogObject, QueryParameters } from "../../lang/sql/context.ts";

import { apply, type Operand } from "../../lang/sql/bind/expressions/operand.ts";
import { QueryError, type Span, toDiagnostic, unsupported } from "../../types/diagnostic.ts";
import { listType } from "../../types/nested-type.ts";
import type { Settings } from "../../types/settings.ts";
import { BIGINT, NULL, VARCHAR } from "../../types/sql-type.ts";
import { type Catalog, DATABASE, displayName, type EntryOf, MAIN } from "../catalog.ts";
import { splitName } from "../names.ts";
import type { Session } from "../session.ts";

import { systemView } from "../system/views.ts";
import { callTableFunction } from "../table-functions/library.ts";
import { sourceOf } from "../../lang/sql/bind/from.ts";
import type { Query } from "../../plan/plan.ts";

/** `home` is the schema of the view that is being bound. `visits` are given only when the statement is being run. */
export function bindContextOf(
  session: Session,
  catalog: Catalog,
  settings: Settings,
  params: QueryParameters,
  home?: string,
  visits?: Visits,
): BindContext {
  const { files, functions, machine } = session;
  const lookup = (text: string, path?: readonly string[]): CatalogObject | undefined => {
    const name = { text, path: path ?? [] };
    const own = catalog.find("table", name, home);
    const place = own ? undefined : catalog.attachedAt(name);
    if (place) {
      const open = (span: Span): Promise<Query> =>
        locating(span, () => place.attachment.open(place.schema, text, { visits, zone: settings.TimeZone }, span));
      return { kind: "rows", source: async (alias, span) => sourceOf(await open(span), alias) };
    }
    const entry = own ?? (path ? undefined : catalog.all("table", "view").find((each) => displayName(each) === text));
    if (entry?.kind === "table") return { ...entry, name: displayName(entry) };
    if (entry?.kind !== "view") return systemView(text, path ?? []);
    const inside = bindContextOf(session, catalog, settings, params, entry.schema, visits);
    return { kind: "view", query: entry.query, key: `${entry.schema}.${entry.name}`, lookup: inside.lookup };
  };
  return {
    settings,
    params,
    functions,
    lookup,
    tableNames: () => catalog.list("table", "view").map(displayName),
    hasMacros: catalog.all("macro").length > 0,
    macro: (kind, text, path) =>
      (catalog.find(kind, { text, path }, home) as EntryOf<typeof kind> | undefined)?.overloads,
    call: (name, args, span) => callSessionFunction(name, args, span, catalog),
    openFile: (name, span, options) =>
      locating(span, () => files.open([name], settings.TimeZone, undefined, options, visits)),
    tableFunction: (name, args, options, span) =>
      locating(span, () =>
        callTableFunction({ name, args, options, span, catalog, settings, files, heap: machine.heap, visits }),
      ),
  };
}

async function locating<T>(span: Span, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new QueryError(toDiagnostic(error, span));
  }
}

/** The functions that read the catalog. All but those of sequences are constants. */
function callSessionFunction(name: string, args: readonly Operand[], span: Span, catalog: Catalog): Expr | undefined {
  const { searchPath, variables, used } = catalog.preferences;
  const constant = (type: "VARCHAR" | "BOOLEAN" | undefined): string | boolean | null => {
    const [arg] = args;
    if (args.length !== (type ? 1 : 0) || (arg && arg.type.id !== type && arg.type.id !== "NULL"))
      throw new QueryError({
        code: "type-mismatch",
        message: `${name} takes ${type ? `a ${type}` : "no argument"}.`,
        span,
      });
    if (arg && arg.constant === undefined) throw unsupported(`${name} of anything but a constant`, span);
    return (arg?.constant ?? null) as string | boolean | null;
  };
  switch (name) {
    case "current_schema":
    case "current_database":
    case "current_catalog":
      constant(undefined);
      return literal(
        name === "current_schema" ? (used?.schema ?? searchPath[0]!) : (used?.attachment.name ?? DATABASE),
        VARCHAR,
        span,
      );
    case "current_schemas": {
      const chosen = searchPath.length === 1 && searchPath[0] === MAIN ? [] : searchPath;
      return literal(
        constant("BOOLEAN") ? [MAIN, ...chosen, MAIN, MAIN, "pg_catalog"] : chosen,
        listType(VARCHAR),
        span,
      );
    }
    case "getvariable": {
      const variable = variables.get(String(constant("VARCHAR")).toLowerCase());
      return literal(variable?.value ?? null, variable?.type ?? NULL, span);
    }
    case "nextval":
    case "currval": {
      const text = constant("VARCHAR") as string | null;
      if (text === null) return literal(null, BIGINT, span);
      return apply(
        sequenceFunction(name, catalog.require("sequence", { ...splitName(text), span }).sequence),
        [],
        span,
      );
    }
    default:
      return undefined;
  }
}
