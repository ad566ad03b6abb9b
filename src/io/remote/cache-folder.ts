import { sumOf } from "../../types/collections.ts";
import { fs, isNode, nodeModule, path } from "../node.ts";
import { privateFolder } from "../opfs.ts";

/** Other tabs and processes may write to the file too. A read or a write that does not do all its bytes throws. */
export interface Handle {
  size(): number;
  read(into: Uint8Array, at: number): void;
  append(parts: readonly Uint8Array[]): void;
  /** Notes that the file has been used now. */
  touch(): void;
  empty(): void;
  close(): void;
}

export interface CacheFolder {
  open(name: string, create: boolean): Promise<Handle>;
  list(): Promise<{ name: string; size: number; usedAt: number }[]>;
  remove(name: string): Promise<void>;
}

export function cacheFolder(): CacheFolder {
  return isNode ? onDisk() : inBrowser();
}

function requireAll(count: number, parts: readonly Uint8Array[]): void {
  if (count !== sumOf(parts, ({ length }) => length)) throw new Error("The file is short, or the disk full");
}

function onDisk(): CacheFolder {
  const given = process.env.XDG_CACHE_HOME ?? "";
  const root = (): string =>
    path.join(path.isAbsolute(given) ? given : path.join(nodeModule("node:os").homedir(), ".cache"), "x128", "remote");
  const { O_RDWR, O_APPEND, O_CREAT } = fs.constants;
  return {
    async open(name, create) {
      if (create) fs.mkdirSync(root(), { recursive: true, mode: 0o700 });
      const file = fs.openSync(path.join(root(), name), O_RDWR | O_APPEND | (create ? O_CREAT : 0), 0o600);
      return {
        size: () => fs.fstatSync(file).size,
        read: (into, at) => requireAll(fs.readSync(file, into, 0, into.length, at), [into]),
        append: (parts) => requireAll(fs.writevSync(file, parts), parts),
        touch: () => fs.futimesSync(file, new Date(), new Date()),
        empty: () => fs.ftruncateSync(file),
        close: () => fs.closeSync(file),
      };
    },
    list: async () =>
      (fs.existsSync(root()) ? fs.readdirSync(root()) : []).flatMap((name) => {
        const stats = fs.statSync(path.join(root(), name), { throwIfNoEntry: false });
        return stats?.isFile() ? { name, size: stats.size, usedAt: stats.mtimeMs } : [];
      }),
    remove: async (name) => fs.rmSync(path.join(root(), name), { force: true }),
  };
}

function inBrowser(): CacheFolder {
  const root = (): Promise<FileSystemDirectoryHandle> => privateFolder("x128-remote");
  return {
    async open(name, create) {
      // Firefox ignores the mode, and there a second tab does without the file while the first has it open.
      const file = await (
        await (await root()).getFileHandle(name, { create })
      ).createSyncAccessHandle({ mode: "readwrite-unsafe" });
      const write = (bytes: Uint8Array, at: number): void => requireAll(file.write(bytes, { at }), [bytes]);
      return {
        size: () => file.getSize(),
        read: (into, at) => requireAll(file.read(into, { at }), [into]),
        append: (parts) => parts.forEach((bytes) => write(bytes, file.getSize())),
        touch() {
          const first = new Uint8Array(1);
          if (file.read(first, { at: 0 }) === 1) write(first, 0);
        },
        empty: () => file.truncate(0),
        close: () => file.close(),
      };
    },
    async list() {
      const files: Promise<File>[] = [];
      for await (const entry of (await root()).values()) if (entry.kind === "file") files.push(entry.getFile());
      return (await Promise.allSettled(files)).flatMap((file) =>
        file.status === "fulfilled"
          ? { name: file.value.name, size: file.value.size, usedAt: file.value.lastModified }
          : [],
      );
    },
    remove: async (name) => (await root()).removeEntry(name),
  };
}
