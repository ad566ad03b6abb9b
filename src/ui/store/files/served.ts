import type { Picked } from "./picked.ts";

interface Listed {
  readonly name: string;
  readonly url: string;
  /** For a file of a folder, whose name then starts with the folder's. */
  readonly folder?: string;
}

/** The files and folders that the host offers, such as those given to `x128 FILES…`. */
export async function servedFiles(): Promise<Picked[]> {
  const response = await fetch("files.json");
  const picked: Picked[] = [];
  const folders = new Map<string, Map<string, URL>>();
  for (const { name, url, folder } of (await response.json()) as Listed[]) {
    const source = new URL(url, response.url);
    if (folder === undefined) picked.push({ kind: "file", name, source });
    else if (!folders.get(folder)?.set(name, source)) {
      const files = new Map([[name, source]]);
      folders.set(folder, files);
      picked.push({ kind: "folder", name: folder, files });
    }
  }
  return picked;
}
