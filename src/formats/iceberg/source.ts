import type { Layout } from "../../storage/layout.ts";
import type { Address } from "../../storage/memory/memory.ts";
import type { MorselSource } from "../../storage/scan/morsel.ts";
import type { SqlType } from "../../types/sql-type.ts";
import type { Feed } from "../many/source.ts";
import type { ParquetSource } from "../parquet/source.ts";
import type { KeyTable } from "./key-table.ts";
import type { Reshape } from "./projection.ts";

/** No value of Iceberg's depends on the session's zone, so the casts between its types do not. */
export const CAST_ZONE = "UTC";

/** A bit for each row of a data file, set where it has been deleted. */
export interface RowBitmap {
  readonly bits: Address;
  readonly rowCount: number;
}

export interface Deletes {
  /** `column` has the rows' numbers. */
  readonly byPosition: (RowBitmap & { readonly column: number }) | undefined;
  readonly byKey: readonly { readonly table: KeyTable; readonly feeds: readonly Feed[] }[];
  /** The data file's. */
  readonly sequence: bigint;
}

/** The morsels of one Parquet file, with its nested values in the table's types and without its deleted rows. */
export interface IcebergSource extends MorselSource {
  readonly kind: "iceberg";
  readonly stored: ParquetSource;
  /** For the stored columns that are rebuilt. `key` tells one reshaping from another. */
  readonly reshapes: readonly ({ from: SqlType; to: SqlType; reshape: Reshape; key: string } | undefined)[];
  /** After reshaping. */
  readonly layouts: readonly Layout[];
  /** The columns after these are read only to find the deleted rows. */
  readonly keptColumns: number;
  readonly deletes?: Deletes;
}
