import { isDataFile, isStrayFile } from "../../../types/file-names.ts";

/** What the user has dropped or picked. A handle, where the browser gives one, can find it again after a reload. */
export type Picked = PickedFile | PickedFolder;

export interface PickedFile {
  readonly kind: "file";
  readonly name: string;
  /** A URL for a file that the host offers. */
  readonly source: Blob | URL;
  readonly handle?: FileSystemFileHandle | undefined;
}

export interface PickedFolder {
  readonly kind: "folder";
  readonly name: string;
  /** At any depth, by paths that start with the folder's name. */
  readonly files: ReadonlyMap<string, Blob | URL>;
  readonly handle?: FileSystemDirectoryHandle | undefined;
}

export type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;

/** Told of each file of a folder as it is found, but for those that may be parts of an Iceberg table. */
export type OnFile = (path: string, file: Blob) => void;

/** A file or folder that has yet to be looked into, which takes seconds if it holds thousands of files. */
export interface PendingPick {
  readonly kind: Picked["kind"];
  readonly name: string;
  readonly read: (onFile?: OnFile) => Promise<Picked>;
}

/** `childrenOf` gives undefined for a file. */
async function filesUnder<Item extends { readonly name: string }>(
  root: Item,
  childrenOf: (item: Item) => AsyncIterable<Item> | undefined,
  fileOf: (item: Item) => Promise<File>,
  onFile?: OnFile,
): Promise<Map<string, Blob>> {
  const files = new Map<string, Blob>();
  const visit = async (item: Item, path: string, notify: OnFile | undefined): Promise<void> => {
    const children = childrenOf(item);
    if (children) {
      const kept: Item[] = [];
      for await (const child of children) if (!isStrayFile(child.name)) kept.push(child);
      const notifyInside = kept.some(({ name }) => name === "metadata") ? undefined : notify;
      // A few at a time, so that the first are found early and the page stays free.
      while (kept.length > 0)
        await Promise.all(kept.splice(0, 16).map((child) => visit(child, `${path}/${child.name}`, notifyInside)));
    } else {
      files.set(path, await fileOf(item));
      notify?.(path, files.get(path)!);
    }
  };
  await visit(root, root.name, onFile);
  return files;
}

/** The file or folder as it is now. It fails if that has gone, or if the page may not read it. */
export async function fromHandle(handle: Handle, onFile?: OnFile): Promise<Picked> {
  const { name } = handle;
  if (handle.kind === "file") return { kind: "file", name, source: await handle.getFile(), handle };
  const files = await filesUnder<Handle>(
    handle,
    (item) => (item.kind === "directory" ? item.values() : undefined),
    (item) => (item as FileSystemFileHandle).getFile(),
    onFile,
  );
  return { kind: "folder", name, files, handle };
}

export function pendingOfHandle(handle: Handle): PendingPick {
  const kind = handle.kind === "file" ? "file" : "folder";
  return { kind, name: handle.name, read: (onFile) => fromHandle(handle, onFile) };
}

export function pendingOf(picked: Picked): PendingPick {
  const read = (onFile?: OnFile): Promise<Picked> => {
    if (picked.kind === "folder" && ![...picked.files.keys()].some((path) => path.includes("/metadata/")))
      picked.files.forEach((file, path) => file instanceof Blob && onFile?.(path, file));
    return Promise.resolve(picked);
  };
  return { kind: picked.kind, name: picked.name, read };
}

/** From an `<input>`, which gives a folder as its files, each with a path. */
export function fromInput(files: readonly File[]): Picked[] {
  const path = files[0]?.webkitRelativePath;
  if (!path) return files.map((source) => ({ kind: "file", name: source.name, source }));
  const kept = files.filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isStrayFile));
  const name = path.split("/")[0]!;
  return [{ kind: "folder", name, files: new Map(kept.map((file) => [file.webkitRelativePath, file])) }];
}

/** Asking an item for its handle or entry holds up the page, so in a larger drop the name tells what is a file. */
const MAX_HANDLES = 50;

/** Call it during the event, after which the items are empty. */
export function pendingOfDrop(items: readonly DataTransferItem[]): PendingPick[] {
  return items.map((item) => {
    const source = item.getAsFile()!;
    const isPlain = items.length > MAX_HANDLES && isDataFile(source.name);
    return isPlain ? pendingOf({ kind: "file", name: source.name, source }) : pendingOfItem(item, source);
  });
}

function pendingOfItem(item: DataTransferItem, source: File): PendingPick {
  // The browser withholds the handle of a folder that holds the system's files.
  const handle = item.getAsFileSystemHandle?.().catch(() => null);
  const entry = item.webkitGetAsEntry();
  const { name } = entry ?? source;
  const read = async (onFile?: OnFile): Promise<Picked> => {
    const given = await handle;
    if (given) return fromHandle(given, onFile);
    if (!entry?.isDirectory) return { kind: "file", name, source };
    const files = await filesUnder(
      entry,
      (each) => (each.isDirectory ? entriesOf(each as FileSystemDirectoryEntry) : undefined),
      (each) => new Promise((...ends) => (each as FileSystemFileEntry).file(...ends)),
      onFile,
    );
    return { kind: "folder", name, files };
  };
  return { kind: entry?.isDirectory ? "folder" : "file", name, read };
}

async function* entriesOf(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (some.length === 0) return;
    yield* some;
  }
}

/** Whether two reads of one handle found the same files, unchanged. */
export function isUnchanged(before: Picked, now: Picked): boolean {
  const [old, latest] = [before, now].map((each): ReadonlyMap<string, Blob | URL> =>
    each.kind === "file" ? new Map([[each.name, each.source]]) : each.files,
  );
  const stampOf = (file: Blob | URL | undefined): unknown =>
    file instanceof File && `${file.size} ${file.lastModified}`;
  return old!.size === latest!.size && [...old!].every(([path, file]) => stampOf(file) === stampOf(latest!.get(path)));
}
