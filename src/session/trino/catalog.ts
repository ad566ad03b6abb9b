import { scanAnswer } from "../../formats/trino/scan.ts";
import type { Visits } from "../../io/remote/visit.ts";
import { type Connection, TrinoQuery } from "../../io/trino/query.ts";
import type { TrinoServer } from "../../io/trino/server.ts";
import { scan } from "../../lang/sql/bind/from.ts";
import type { Query } from "../../plan/plan.ts";
import { TrinoCluster } from "../../plan/trino/delegate.ts";
import type { TrinoRows } from "../../plan/trino/rows.ts";
import { printPath } from "../../plan/trino/text.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { invalidQuery, QueryError, type Span, unsupported } from "../../types/diagnostic.ts";
import { didYouMean } from "../../types/names/nearest-name.ts";
import { quoteText } from "../../types/names/quotes.ts";
import type { Field } from "../../types/sql-type.ts";
import { type AttachedTable, type Attachment, type Requester, UnreadRelation } from "../attachment.ts";
import { getOrCreateLru } from "../../types/collections.ts";
import { changeRelation, isQuery, queryRelation } from "./pass-through.ts";
import { describeTable, type Estimates, estimatesOf, fieldsOf, rowsOfTable, type TableColumns } from "./table.ts";

const MAX_KNOWN_SCHEMAS = 64;

interface Options {
  readonly name: string;
  readonly catalog: string;
  readonly schema: string | undefined;
  readonly isReadOnly: boolean;
}

interface KnownTable extends AttachedTable {
  fields?: readonly Field[];
  estimates?: Estimates;
}

/** What one statement has opened, so that all its attempts and all its mentions of a table see the same. */
interface StatementState {
  readonly connection: Connection;
  readonly cluster: TrinoCluster;
  readonly tables: Map<string, Promise<{ relation: Relation; rows: TrinoRows }>>;
  readonly texts: Map<string, Promise<Relation>>;
}

export class TrinoCatalog implements Attachment {
  readonly name: string;
  readonly address: string;
  readonly schema: string | undefined;
  schemas: readonly string[] = [];
  private known: Map<string, KnownTable> | undefined;
  private readonly heap: Heap;
  private readonly server: TrinoServer;
  private readonly options: Options;
  private readonly statements = new WeakMap<Visits, StatementState>();
  /** The columns that texts had when they last ran. */
  private readonly knownSchemas = new Map<string, readonly Field[]>();

  constructor(heap: Heap, server: TrinoServer, options: Options) {
    this.heap = heap;
    this.server = server;
    this.options = options;
    this.name = options.name;
    this.schema = options.schema;
    this.address = [server.origin, options.catalog, options.schema].filter(Boolean).join("/");
  }

  get tables(): AttachedTable[] {
    return [...(this.known?.values() ?? [])];
  }

  mayHave(schema: string, table?: string): boolean {
    if (!this.known) return true;
    return table === undefined ? this.schemas.includes(schema.toLowerCase()) : this.known.has(keyOf(schema, table));
  }

  async list({ visits, zone }: Requester): Promise<void> {
    if (!visits) return;
    const { connection } = this.stateOf(visits, zone);
    const { catalog, schema: only } = this.options;
    const listing = async (view: string, schema: string, ...more: string[]): Promise<string[][]> => {
      const columns = [schema, ...more].join(", ");
      const from = printPath(catalog, "information_schema", view);
      const which = only === undefined ? "<> 'information_schema'" : `= ${quoteText(only)}`;
      const sql = `SELECT ${columns} FROM ${from} WHERE ${schema} ${which} ORDER BY ${columns}`;
      return (await new TrinoQuery(connection, sql).all()) as string[][];
    };
    const schemas = (await listing("schemata", "schema_name")).flat();
    if (only !== undefined && schemas.length === 0)
      throw new QueryError({ code: "unknown-table", message: `Trino's catalog "${catalog}" has no schema "${only}".` });
    const tables = await listing("tables", "table_schema", "table_name");
    const known = tables.map(([schema, name]) => {
      const key = keyOf(schema!, name!);
      return [key, { schema: schema!, name: name!, fields: this.known?.get(key)?.fields }] as [string, KnownTable];
    });
    [this.schemas, this.known] = [schemas, new Map(known)];
  }

  async open(schema: string | undefined, table: string, { visits, zone }: Requester, span: Span): Promise<Query> {
    if (schema === undefined) throw this.unknownTable(schema, table, span);
    const key = keyOf(schema, table);
    const name = `${this.name}.${schema}.${table}`;
    if (!visits) {
      if (!this.mayHave(schema, table)) throw this.unknownTable(schema, table, span);
      return scan(new UnreadRelation(name, this.known?.get(key)?.fields), { kind: "table", name }, span);
    }
    const use = this.stateOf(visits, zone);
    if (!use.tables.has(key)) use.tables.set(key, this.read(use, schema.toLowerCase(), table.toLowerCase(), span));
    const { relation, rows } = await use.tables.get(key)!;
    return scan(relation, { kind: "table", name, remote: rows }, span);
  }

  async send(sql: string, asker: Requester): Promise<Relation> {
    const { visits, zone } = asker;
    if (this.options.isReadOnly && !isQuery(sql))
      throw unsupported(`Sending anything but a query to "${this.name}", which is READ_ONLY,`);
    if (!visits) return new UnreadRelation(this.name, this.knownSchemas.get(sql));
    if (!visits.mayChange && !isQuery(sql))
      throw invalidQuery(`Only a query can be sent to "${this.name}" here, as it may run many times.`);
    if (!isQuery(sql)) visits.versions.stopPresuming();
    const { connection, texts } = this.stateOf(visits, zone);
    if (!texts.has(sql))
      texts.set(
        sql,
        isQuery(sql)
          ? queryRelation(this.heap, connection, sql)
          : // The change has been made, whether or not the tables can be listed after it.
            Promise.resolve(changeRelation(this.heap, connection, sql, () => this.list(asker).catch(() => undefined))),
      );
    const relation = await texts.get(sql)!;
    this.knownSchemas.delete(sql);
    getOrCreateLru(this.knownSchemas, sql, () => relation.fields, MAX_KNOWN_SCHEMAS);
    return relation;
  }

  /** Each statement asks for the columns anew, as what is sent depends on their types. Estimates may be old. */
  private async read(
    use: StatementState,
    schema: string,
    name: string,
    span: Span,
  ): Promise<{ relation: Relation; rows: TrinoRows }> {
    const key = keyOf(schema, name);
    const path = printPath(this.options.catalog, schema, name);
    let columns: TableColumns, estimates: Estimates;
    try {
      [columns, estimates] = await Promise.all([
        describeTable(use.connection, path),
        this.known!.get(key)?.estimates ?? estimatesOf(use.connection, path),
      ]);
    } catch (error) {
      if (!(error instanceof QueryError) || error.code !== "unknown-table") throw error;
      this.known!.delete(key);
      throw this.unknownTable(schema, name, span);
    }
    const fields = fieldsOf(columns);
    this.known!.set(key, { schema, name, fields, estimates });
    const rows = rowsOfTable(use.cluster, path, columns);
    const relation: Relation = {
      name: `${this.name}.${schema}.${name}`,
      fields,
      rowCount: estimates.rows,
      summary: (position) => ({ distinct: estimates.distinct.get(columns[position]!.name) }),
      scan: this.scanner(use.connection, rows),
    };
    return { relation, rows };
  }

  private scanner(connection: Connection, rows: TrinoRows): Relation["scan"] {
    return ({ columns }) =>
      scanAnswer(
        this.heap,
        new TrinoQuery(connection, rows.sqlOf(columns)),
        columns.map((field, position) => ({ type: rows.fields[field]!.type, position })),
      );
  }

  private stateOf(visits: Visits, zone: string): StatementState {
    if (!this.statements.has(visits)) {
      const { name, server, schema, options } = this;
      const headers = {
        "x-trino-source": "x128",
        "x-trino-catalog": options.catalog,
        ...(schema && { "x-trino-schema": schema }),
        "x-trino-time-zone": zone,
        // Without it, times lose all below milliseconds.
        "x-trino-client-capabilities": "PARAMETRIC_DATETIME",
      };
      const connection = { server, name, headers, signal: visits.signal };
      const cluster = new TrinoCluster(name, (rows) => this.scanner(connection, rows));
      this.statements.set(visits, { connection, cluster, tables: new Map(), texts: new Map() });
    }
    return this.statements.get(visits)!;
  }

  private unknownTable(schema: string | undefined, table: string, span: Span): QueryError {
    const written = [this.name, schema, table].filter(Boolean).join(".");
    const names = this.tables.map((each) => `${this.name}.${each.schema}.${each.name}`);
    const namesake = names.find((name) => name.endsWith(`.${table.toLowerCase()}`));
    const hint = namesake ? `Did you mean "${namesake}"?` : didYouMean(written, names);
    return new QueryError({ code: "unknown-table", message: `There is no table named "${written}".`, span, hint });
  }
}

/** Trino's names are all in lower case. */
function keyOf(schema: string, table: string): string {
  return `${schema}\0${table}`.toLowerCase();
}
