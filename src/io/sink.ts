import { concatBytes } from "../types/bytes.ts";
import { QueryError } from "../types/diagnostic.ts";
import { fs, isNode, path } from "./node.ts";

/** Each Blob costs a message to the browser's own process. */
const [MIN_BLOB_BYTES, BLOB_PART_BYTES] = [2 ** 16, 2 ** 23];

export type Chunks = AsyncGenerator<Uint8Array, void>;

/** A file where there is no disk. */
export type Collected = Blob | Uint8Array;

/** Whether the name is that of a pipe or a device, which keeps whatever it has been given. */
export function isDevice(name: string): boolean {
  const found = isNode && fs.existsSync(name) ? fs.statSync(name) : undefined;
  return found !== undefined && !found.isFile() && !found.isDirectory();
}

/** Writes a whole file, or nothing if `chunks` fails. Where there is no disk, the file is what this returns. */
export async function writeFile(name: string, chunks: Chunks): Promise<Collected | undefined> {
  if (!isNode) return collect(chunks);
  await naming(name, writeToDisk(name, chunks));
  return undefined;
}

/** As `writeFile`, for files at any depth of a folder. None has its name until all are whole. */
export async function writeFiles(
  folder: string,
  files: AsyncIterable<[name: string, chunks: Chunks]>,
): Promise<Map<string, Collected | undefined>> {
  if (isNode) return new Map((await naming(folder, writeFolder(folder, files))).map((name) => [name, undefined]));
  const collected = new Map<string, Collected>();
  for await (const [name, chunks] of files) collected.set(name, await collect(chunks));
  return collected;
}

async function naming<T>(name: string, writing: Promise<T>): Promise<T> {
  try {
    return await writing;
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    // The rest of the message names the temporary file.
    throw new QueryError({ code: "io", message: `"${name}" could not be written: ${error.message.split(",")[0]}.` });
  }
}

/** A Blob for every few chunks lets the browser move the bytes out of the page's memory as they come. */
export async function collect(chunks: Chunks): Promise<Collected> {
  const parts: Blob[] = [];
  let [held, heldBytes]: [Uint8Array<ArrayBuffer>[], number] = [[], 0];
  for await (const chunk of chunks) {
    held.push(chunk as Uint8Array<ArrayBuffer>);
    if ((heldBytes += chunk.length) < BLOB_PART_BYTES) continue;
    parts.push(new Blob(held));
    [held, heldBytes] = [[], 0];
  }
  return parts.length === 0 && heldBytes < MIN_BLOB_BYTES ? concatBytes(held) : new Blob([...parts, ...held]);
}

async function writeToDisk(name: string, chunks: Chunks): Promise<void> {
  // A rename would put a file in its place.
  if (isDevice(name)) return writeToDevice(name, chunks);
  const existing = fs.statSync(name, { throwIfNoEntry: false });
  if (existing) fs.accessSync(name, fs.constants.W_OK);
  const target = existing ? fs.realpathSync(name) : name;
  const temporary = path.join(path.dirname(target), `.x128-${crypto.randomUUID()}.tmp`);
  const file = fs.openSync(temporary, "wx", existing?.mode);
  try {
    await fill(file, chunks);
    fs.renameSync(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** To close a pipe ends it for its reader, so it is opened only once there is something to write. */
async function writeToDevice(name: string, chunks: Chunks): Promise<void> {
  let device: number | undefined;
  try {
    for await (const chunk of chunks) fs.writeFileSync((device ??= fs.openSync(name, "w")), chunk);
  } finally {
    if (device !== undefined) fs.closeSync(device);
  }
}

async function writeFolder(folder: string, files: AsyncIterable<[string, Chunks]>): Promise<string[]> {
  const isNew = !fs.existsSync(folder);
  if (isNew) fs.mkdirSync(folder);
  const drafts = fs.mkdtempSync(path.join(folder, ".x128-"));
  const [names, draftOf] = [[] as string[], (index: number): string => path.join(drafts, `${index}.tmp`)];
  let isWhole = false;
  try {
    for await (const [name, chunks] of files) await fill(fs.openSync(draftOf(names.push(name) - 1), "wx"), chunks);
    for (const name of names) fs.mkdirSync(path.dirname(name), { recursive: true });
    names.forEach((name, index) => fs.renameSync(draftOf(index), name));
    isWhole = true;
    return names;
  } finally {
    fs.rmSync(drafts, { recursive: true });
    if (isNew && !isWhole && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}

async function fill(file: number, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  try {
    for await (const chunk of chunks) fs.writeFileSync(file, chunk);
  } finally {
    fs.closeSync(file);
  }
}
