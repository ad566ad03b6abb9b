import type { SkipReason } from "../../types/api/report.ts";

/** What a scan settled about one Parquet file before it ran. */
export interface FilePlan {
  readonly name: string;
  /** The leaves of the schema that it reads. */
  readonly leaves: readonly number[];
  /** `id` is the group's number in the footer, and `rows` are those that are left to read. */
  readonly groups: readonly { readonly id: number; readonly rows: number; readonly skipped: SkipReason | undefined }[];
}

/** What a worker did with some rows of a row group. */
export interface GroupAccount {
  readonly file: string;
  readonly group: number;
  readonly rows: number;
  /** Set if it found that none of them is wanted. */
  skipped?: SkipReason;
  bytesRead: number;
  readonly pages: PageUse[];
}

/** The data pages `from` up to `to` of a column were needed, of `count`. A count of zero is not known. */
export interface PageUse {
  readonly column: number;
  readonly count: number;
  readonly from: number;
  readonly to: number;
}
