// These take the name that `open` does, and work whether or not a database has the workspace open, or could.

import type { TransferOptions, WorkspaceArchive } from "../types/api/workspace.ts";

function archive(): Promise<typeof import("../session/saved/archive.ts")> {
  return import("../session/saved/archive.ts");
}

/** The bytes of one file that holds all that is saved, and any JSON as `notes`. Changes wait until it is read or left. */
export async function* exportWorkspace(
  workspace: string,
  options: TransferOptions & { readonly notes?: unknown } = {},
): AsyncGenerator<Uint8Array, void> {
  yield* (await archive()).pack(workspace, options.notes, options);
}

/** Checks a file that `exportWorkspace` has made. It changes nothing, and runs nothing. */
export async function readWorkspace(file: Blob): Promise<WorkspaceArchive> {
  return (await archive()).unpack(file);
}

/** Empties a workspace for good, even one that is damaged or of a newer format. */
export async function eraseWorkspace(workspace: string): Promise<void> {
  await (await archive()).erase(workspace);
}
