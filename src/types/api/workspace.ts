export interface TransferOptions {
  /** Aborting it fails the transfer with the code `"cancelled"`. */
  readonly signal?: AbortSignal | undefined;
  /** From 0 to 1. */
  readonly onProgress?: ((fraction: number) => void) | undefined;
}

/** An exported workspace whose definitions have been checked. */
export interface WorkspaceArchive {
  readonly objects: readonly { readonly kind: string; readonly schema: string; readonly name: string }[];
  /** What was given to `exportWorkspace`, unchecked. */
  readonly notes: unknown;
  /** Replaces all that a workspace holds, or nothing if a file fails its checksum or cannot be written. */
  restore(workspace: string, options?: TransferOptions): Promise<void>;
}
