import { type Layout, layoutOfType } from "../../storage/layout.ts";
import type { Scan, ScanRequest, Summary } from "../../storage/scan/relation.ts";
import { isNested } from "../../types/nested-type.ts";
import { isInteger, type SqlType } from "../../types/sql-type.ts";
import type { Feed } from "../many/source.ts";
import type { ParquetRelation } from "../parquet/scan/relation.ts";
import type { ParquetSource } from "../parquet/source.ts";
import { needsOwnCode, type Origin, type Projection } from "./projection.ts";
import type { FieldPath } from "./schema.ts";
import type { IcebergSource } from "./source.ts";

type StoredOrigin = Extract<Origin, { position: number }>;

/** For telling values apart, which JSON alone cannot. */
export function keyOf(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => {
    if (Object.is(part, -0)) return "-0";
    return typeof part === "bigint" || typeof part === "number" ? String(part) : part;
  });
}

/** Gathers the stored columns of one file that some of a table's fields are read from, and scans them. */
export class FileScanner {
  private readonly file: ParquetRelation;
  private readonly projection: Projection;
  private readonly columns: (StoredOrigin & { readonly to: SqlType })[] = [];
  private readonly origins = new Map<FieldPath, Origin>();

  constructor(file: ParquetRelation, projection: Projection) {
    this.file = file;
    this.projection = projection;
  }

  get columnCount(): number {
    return this.columns.length;
  }

  /** Has the scan read the field, unless the file has one value for it. */
  feedOf(path: FieldPath): Feed {
    const origin = this.projection.originOf(path);
    this.origins.set(path, origin);
    if ("value" in origin) return origin;
    const to = origin.reshape && !needsOwnCode(origin) ? origin.type : path.at(-1)!.type;
    const known = this.columns.findIndex(({ position }) => position === origin.position);
    return { column: known < 0 ? this.columns.push({ ...origin, to }) - 1 : known, type: to };
  }

  /** What the summaries of the file's own columns say of a field. Undefined if they do not hold for it. */
  summaryOf(path: FieldPath, own: (position: number) => Summary): Summary | undefined {
    const origin = this.origins.get(path);
    if (!origin || "value" in origin) return undefined;
    if (!origin.reshape) return own(origin.position);
    if (!isInteger(origin.type)) return undefined;
    const { min, max, hasNulls, hasValues } = own(origin.position);
    return { min, max, hasNulls, hasValues };
  }

  /** The tests of `request` are given the summaries of the file's own columns. */
  async scan(request: ScanRequest, keptColumns = this.columns.length): Promise<Scan & { source: IcebergSource }> {
    const { columns } = this;
    const scan = await this.file.scan({ ...request, columns: columns.map(({ position }) => position) });
    const reshapes = columns.map((column) => {
      const { type: from, to, reshape } = column;
      return reshape && needsOwnCode(column) ? { from, to, reshape, key: keyOf(reshape) } : undefined;
    });
    // A nested value whose fields have only been renamed keeps its bytes.
    const layouts = columns.map(({ to }, i): Layout => {
      const layout = scan.layouts[i]!;
      return reshapes[i] || isNested(to) ? layoutOfType(to, reshapes[i] ? true : layout.nullable) : layout;
    });
    const stored = scan.source as ParquetSource;
    const { morselCount, rowCount } = stored;
    return {
      ...scan,
      layouts,
      source: { kind: "iceberg", morselCount, rowCount, stored, reshapes, layouts, keptColumns },
    };
  }
}
