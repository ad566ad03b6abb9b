/** Where `x128 --trino URL` says which server it stands in for, and the path under which it does. */
export const PROXY = { description: "/trino.json", prefix: "/trino" } as const;

/** A statement that is sent to Trino, and how far it has come. */
export interface TrinoStatus {
  /** The name of the attachment. */
  catalog: string;
  sql: string;
  /** Trino's own, such as QUEUED, RUNNING or FINISHED. Missing until it has been sent. */
  state?: string;
  id?: string;
  /** From 0 to 1, by the splits that have been scheduled so far. */
  fraction: number;
  /** By Trino's own clock. */
  elapsedMs: number;
  /** What the cluster has read. */
  rowsScanned: number;
  rowsReceived: number;
  /** Of JSON, after decompression. */
  bytesReceived: number;
}
