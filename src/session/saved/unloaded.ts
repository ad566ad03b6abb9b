import type { BindContext } from "../../lang/sql/context.ts";
import { Table } from "../../storage/table/table.ts";
import { QueryError } from "../../types/diagnostic.ts";
import type { Field } from "../../types/sql-type.ts";
import type { Catalog, TableEntry } from "../catalog.ts";
import { referencesTo } from "../define/entries.ts";

/** Has the table's rows loaded, and the statement begun again. */
export class RowsNeeded extends QueryError {
  readonly table: Table;

  constructor(table: Table) {
    super({ code: "needs-data", message: `The rows of "${table.name}" have not been loaded.` });
    this.table = table;
  }
}

/** Stands for a saved table until a statement needs its rows. It can be listed and dropped. */
export class UnloadedTable extends Table {
  override readonly rowCount: number;

  constructor(name: string, fields: readonly Field[], rowCount: number) {
    super(Table.empty(name, fields).contents);
    this.rowCount = rowCount;
  }

  override with(): never {
    throw new RowsNeeded(this);
  }

  override scan(): never {
    throw new RowsNeeded(this);
  }

  override summary(): never {
    throw new RowsNeeded(this);
  }

  override sealed(): Table {
    return this;
  }
}

/** For a change to a table, whose foreign keys are checked against the tables at their other ends. */
export function requireRelatedRows(catalog: Catalog, entry: TableEntry): void {
  const parents = entry.definition.constraints.flatMap((key) =>
    key.kind === "foreign" ? catalog.at("table", { schema: entry.schema, name: key.table.text }) : [],
  );
  for (const table of [entry, ...parents, ...referencesTo(catalog, entry).map(({ child }) => child)])
    if (table?.kind === "table") requireRows(table.relation);
}

function requireRows(table: Table): void {
  if (table instanceof UnloadedTable) throw new RowsNeeded(table);
}

/** For a statement that will run, which must have all its tables before it gives a row or takes a number from a sequence. */
export function requiringRows(lookup: BindContext["lookup"]): BindContext["lookup"] {
  return (name, path) => {
    const found = lookup(name, path);
    if (found?.kind === "table") requireRows(found.relation);
    return found?.kind === "view" && found.lookup ? { ...found, lookup: requiringRows(found.lookup) } : found;
  };
}
