import { formatOfFile } from "../../formats/registry.ts";
import { bindQuery } from "../../lang/sql/bind/binder.ts";
import { nodesOf } from "../../plan/rewrite.ts";
import { type CatalogColumn, type CatalogEntry, columnInfo } from "../../types/api/results.ts";
import { memoised } from "../../types/collections.ts";
import { outcomeOf, unwrap } from "../../types/diagnostic.ts";
import { quoteIfNeeded } from "../../types/names/keywords.ts";
import { quoteText } from "../../types/names/quotes.ts";
import { isNested } from "../../types/nested-type.ts";
import type { Field } from "../../types/sql-type.ts";
import { type Attachment, UnreadRelation } from "../attachment.ts";
import { type Catalog, DATABASE, displayName, type EntryOf, MAIN, TEMP } from "../catalog.ts";
import type { Dataset } from "../files/folders.ts";
import { bindContextOf } from "../run/bind-context.ts";
import { bindParameters } from "../run/parameters.ts";
import type { Session } from "../session.ts";
import { stampOf } from "../stamps.ts";

type EntryIdentity = Pick<CatalogEntry, "name" | "kind" | "sql" | "folder">;
type Contents = Omit<CatalogEntry, keyof EntryIdentity | "columns"> & { readonly fields: readonly Field[] };

let lastSerial = 0;

/** Datasets and catalogs are replaced rather than changed, so an object stands for its contents. */
const serialOf = memoised<object, number>(() => ++lastSerial);

export async function describeCatalog(session: Session): Promise<CatalogEntry[]> {
  const { files, folders, settings } = session;
  const datasets = await folders.datasets(settings.TimeZone);
  // Views are bound across pauses, in which the database's own catalog may be replaced.
  const catalog = session.catalog.snapshot();
  try {
    return await Promise.all([
      ...files.names().flatMap((name) => (folders.holds(name) ? [] : describeFile(session, name))),
      ...datasets.map((dataset) => describeDataset(session, dataset)),
      ...catalog.list("table", "view").map((entry) => describeStored(session, catalog, entry)),
      ...catalog.preferences.attached.flatMap(describeAttached).map((entry) => Promise.resolve(entry)),
    ]);
  } finally {
    catalog.clear();
  }
}

function describeAttached({ name: catalog, tables }: Attachment): CatalogEntry[] {
  return tables.map(({ schema, name: table, fields = [] }) => ({
    name: `${catalog}.${schema}.${table}`,
    kind: "attached table",
    sql: [catalog, schema, table].map(quoteIfNeeded).join("."),
    version: "",
    columns: fields.map(catalogColumn),
    attached: { catalog, schema, table },
    isOnCluster: true,
  }));
}

function describeFile({ files, settings }: Session, name: string, folder?: string): Promise<CatalogEntry> {
  return describe({ name, kind: "file", sql: quoteText(name), ...(folder !== undefined && { folder }) }, async () => {
    const version = files.identityOf(name) ?? "";
    const { fields, rowCount } = await files.open([name], settings.TimeZone);
    return { fields, rowCount, version, ...formatFacts(name) };
  });
}

function describeDataset(session: Session, dataset: Dataset): Promise<CatalogEntry> {
  const { folder, names, union, icebergTable: table } = dataset;
  if (table) {
    const sql = `iceberg_scan(${quoteText(table)}, allow_moved_paths = true)`;
    return describe({ name: table, kind: "file", sql, folder }, async () => ({
      ...(await (
        await import("../table-functions/iceberg.ts")
      ).describeTable(session.files, session.machine.heap, table)),
      format: "iceberg",
      version: String(serialOf(dataset)),
    }));
  }
  if (!union) return describeFile(session, names[0]!, folder);
  const { pattern, unitesByName, rowCount, fields } = union;
  const [format, text] = [formatOfFile(names[0]!), quoteText(pattern)];
  const sql = unitesByName ? `${format.functions[0]}(${text}, union_by_name = true)` : text;
  return describe({ name: pattern, kind: "file", sql, folder }, async () => ({
    fields: await fields(),
    rowCount,
    ...formatFacts(names[0]!),
    files: names,
    version: String(serialOf(dataset)),
  }));
}

function formatFacts(name: string): Pick<CatalogEntry, "format" | "isRowCountEstimated"> {
  const { extensions, guessesTypes } = formatOfFile(name);
  return { format: extensions[0]!, ...(guessesTypes && { isRowCountEstimated: true }) };
}

function describeStored(session: Session, catalog: Catalog, entry: EntryOf<"table" | "view">): Promise<CatalogEntry> {
  const { schema, name, kind } = entry;
  const isFoundBare = catalog.find("table", { text: name, path: [] }) === entry;
  const path = isFoundBare ? [] : schema === MAIN ? [DATABASE, MAIN] : schema === TEMP ? [TEMP, MAIN] : [schema];
  return describe({ name: displayName(entry), kind, sql: [...path, name].map(quoteIfNeeded).join(".") }, async () => {
    if (entry.kind === "table") {
      const { fields, rowCount } = entry.relation;
      return {
        fields,
        rowCount,
        version: stampOf(entry.relation),
        ...(entry.materialised && { isMaterialised: true }),
      };
    }
    const version = `${serialOf(catalog.version)}.${session.files.revision}`;
    const context = bindContextOf(session, catalog, session.settings, bindParameters(), schema);
    const bound = await outcomeOf(() => bindQuery(entry.query, context));
    // A URL is not fetched only to list a view of it.
    const isUnread = "error" in bound && bound.error.code === "needs-data";
    const isOnCluster = isUnread
      ? catalog.preferences.attached.length > 0
      : nodesOf(unwrap(bound).plan).some((node) => node.kind === "scan" && node.relation instanceof UnreadRelation);
    return { fields: isUnread ? entry.fields : unwrap(bound).columns, version, ...(isOnCluster && { isOnCluster }) };
  });
}

async function describe(named: EntryIdentity, open: () => Promise<Contents>): Promise<CatalogEntry> {
  const outcome = await outcomeOf(open);
  if ("error" in outcome) return { ...named, columns: [], version: "", error: outcome.error.message };
  const { fields, ...facts } = outcome.value;
  return { ...named, ...facts, columns: fields.map(catalogColumn) };
}

function catalogColumn(field: Field): CatalogColumn {
  const { type } = field;
  if (!isNested(type)) return columnInfo(field);
  const kind = type.id === "STRUCT" ? "struct" : type.id === "MAP" ? "map" : "list";
  const members =
    type.id === "STRUCT"
      ? type.fields
      : type.id === "MAP"
        ? type.element.fields
        : [{ name: "element", type: type.element }];
  return { ...columnInfo(field), nested: { kind, members: members.map(catalogColumn) } };
}
