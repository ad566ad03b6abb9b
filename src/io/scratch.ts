import { formatBytes } from "../types/bytes.ts";
import { QueryError } from "../types/diagnostic.ts";
import { fs, isNode, openNameless } from "./node.ts";
import { privateFolder } from "./opfs.ts";

const FOLDER = "x128-scratch";

/** A read or a write may do only a part of its bytes, and says how many. Both work on shared memory. */
interface Handle {
  read(into: Uint8Array, at: number): number;
  write(bytes: Uint8Array, at: number): number;
  remove(): void;
}

/** A temporary file. Only the thread that made it can use it, as a browser gives a file one handle at a time. */
export interface ScratchFile {
  /** Returns where the bytes start. */
  append(bytes: Uint8Array): number;
  read(into: Uint8Array, at: number): void;
  /** It may be called again. */
  remove(): void;
}

/** A database's temporary files: in the origin's private file system, or in Node in the system's temporary folder. */
export class Scratch {
  /** In all files together. */
  bytes = 0;
  /** Spent on reading and writing them so far. */
  busyMs = 0;

  constructor() {
    // Without storage, a page works on until something needs a file.
    if (!isNode) removeLeftovers().catch(() => {});
  }

  /** The file takes no more once all files together have `limit` bytes. */
  async create(limit = Infinity): Promise<ScratchFile> {
    let handle: Handle | undefined = await (isNode ? openOnDisk() : openInBrowser()).catch(fail);
    let size = 0;
    return {
      append: (bytes) => {
        if (this.bytes + bytes.length > limit) throw overLimit(limit);
        const start = size;
        this.busyMs += whole(bytes, start, (rest, at) => handle!.write(rest, at));
        size += bytes.length;
        this.bytes += bytes.length;
        return start;
      },
      read: (into, start) => void (this.busyMs += whole(into, start, (rest, at) => handle!.read(rest, at))),
      remove: () => {
        handle?.remove();
        this.bytes -= size;
        [handle, size] = [undefined, 0];
      },
    };
  }
}

/** Returns the milliseconds that it took. */
function whole(bytes: Uint8Array, start: number, transfer: Handle["read"]): number {
  const began = performance.now();
  try {
    for (let done = 0, count; done < bytes.length; done += count) {
      count = transfer(bytes.subarray(done), start + done);
      // Chromium gives the code of some errors as the count.
      if (count <= 0 || count > bytes.length - done) throw new Error("the disk may be full");
    }
  } catch (error) {
    fail(error as Error);
  }
  return performance.now() - began;
}

function fail({ name, message }: Error): never {
  const cause = name === "QuotaExceededError" ? "the browser's storage for this site is full" : message;
  throw new QueryError({
    code: "io",
    message: `The query does not fit in memory, and a temporary file could not be used: ${cause.replace(/\.$/, "")}.`,
    hint: "Free some disk space, or raise the limit with SET memory_limit.",
  });
}

function overLimit(limit: number): QueryError {
  return new QueryError({
    code: "io",
    message: `The query fits neither the memory limit nor the ${formatBytes(limit)} allowed for temporary files.`,
    hint: "Raise a limit with SET memory_limit or SET max_temp_directory_size.",
  });
}

async function openOnDisk(): Promise<Handle> {
  const file = openNameless();
  return {
    read: (into, at) => fs.readSync(file, into, 0, into.length, at),
    write: (bytes, at) => fs.writeSync(file, bytes, 0, bytes.length, at),
    remove: () => fs.closeSync(file),
  };
}

/** Under a lock, so that another tab's start does not remove a file between its creation and its opening. */
function inFolder<T>(work: (folder: FileSystemDirectoryHandle) => Promise<T>): Promise<T> {
  return navigator.locks.request(FOLDER, async () => work(await privateFolder(FOLDER)));
}

async function openInBrowser(): Promise<Handle> {
  return inFolder(async (folder) => {
    const name = crypto.randomUUID();
    const file = await (await folder.getFileHandle(name, { create: true })).createSyncAccessHandle();
    return {
      read: (into, at) => file.read(into, { at }),
      write: (bytes, at) => file.write(bytes, { at }),
      remove() {
        // The worker may be ended before the entry has gone.
        file.truncate(0);
        file.close();
        folder.removeEntry(name).catch(() => {});
      },
    };
  });
}

/** Those of a tab that was killed. The browser refuses to remove a file that a living one has open. */
async function removeLeftovers(): Promise<void> {
  return inFolder(async (folder) => {
    const removals = [];
    for await (const name of folder.keys()) removals.push(folder.removeEntry(name));
    await Promise.allSettled(removals);
  });
}
