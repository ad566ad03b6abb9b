import type { Visits } from "../../io/remote/visit.ts";
import { sourceOf } from "../../lang/sql/bind/from.ts";
import type { BindContext, CatalogObject, QueryParameters } from "../../lang/sql/context.ts";
import type { Query } from "../../plan/plan.ts";
import { QueryError, type Span, toDiagnostic } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import { type Catalog, displayName, type EntryOf } from "../catalog.ts";
import type { Session } from "../session.ts";
import { systemView } from "../system/views.ts";
import { callTableFunction } from "../table-functions/library.ts";
import type { Draws } from "./draws.ts";
import { callSessionFunction } from "./session-functions.ts";

/** What a statement has only when it is being run. */
export interface Running {
  readonly visits: Visits | undefined;
  readonly draws: Draws;
}

/** `home` is the schema of the view that is being bound. */
export function bindContextOf(
  session: Session,
  catalog: Catalog,
  settings: Settings,
  params: QueryParameters,
  home?: string,
  running?: Running,
): BindContext {
  const visits = running?.visits;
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
    const inside = bindContextOf(session, catalog, settings, params, entry.schema, running);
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
    call: (name, args, span) => callSessionFunction(name, args, span, catalog, running),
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
