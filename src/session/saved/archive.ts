// A workspace as one tar file. This needs no engine, so it serves a workspace that none can open, and the databases that
// have one open take in the change as they would another tab's.

import * as v from "valibot";
import { CHUNK_BYTES, chunksOf, type Folder, openFolder } from "../../io/folder.ts";
import { type ByteSource, sourceOf } from "../../io/source.ts";
import { TAR_END, tarEntries, tarHeader, tarPadding } from "../../io/tar.ts";
import type { TransferOptions, WorkspaceArchive } from "../../types/api/workspace.ts";
import { sumOf } from "../../types/collections.ts";
import { cancelled, outcomeOf, QueryError } from "../../types/diagnostic.ts";
import {
  damaged,
  EMPTY,
  filesIn,
  isWorkspaceFile,
  MANIFEST,
  type Manifest,
  newFileName,
  parseManifest,
  removeOrphans,
  writeManifest,
} from "./manifest.ts";

const NOTES = "notes.json";
/** The last entry. For each of the others, it has the SHA-256 of every `CHUNK_BYTES`. */
const CHECKSUMS = "checksums.json";
const MAX_JSON_BYTES = 256 * 2 ** 20;

async function digestOf(chunk: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", chunk as Uint8Array<ArrayBuffer>));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function jsonFile(name: string, value: unknown): Promise<ByteSource> {
  return sourceOf(new Blob([JSON.stringify(value)]), name);
}

/** Gives a function to be told of each chunk, which throws once the work is cancelled. */
function tracker(total: number, { signal, onProgress }: TransferOptions): (chunk: Uint8Array) => void {
  let done = 0;
  return ({ length }) => {
    if (signal?.aborted) throw cancelled();
    onProgress?.(Math.min(1, (done += length) / total));
  };
}

export async function* pack(name: string, notes: unknown, options: TransferOptions): AsyncGenerator<Uint8Array, void> {
  const folder = await openFolder(name);
  const checksums: Record<string, string[]> = {};
  const unlock = await folder.lock();
  try {
    const names = [MANIFEST, ...(await folder.list()).filter(isWorkspaceFile)];
    const stored = await Promise.all(names.map((file) => folder.open(file)));
    const files = [...stored.filter((file) => file !== undefined), await jsonFile(NOTES, notes ?? null)];
    const track = tracker(sizeOf(files), options);
    async function* entry(file: ByteSource): AsyncGenerator<Uint8Array, void> {
      const digests: string[] = (checksums[file.name] = []);
      yield tarHeader(file.name, file.size);
      for await (const chunk of chunksOf(file)) {
        track(chunk);
        digests.push(await digestOf(chunk));
        yield chunk;
      }
      yield tarPadding(file.size);
    }
    for (const file of files) yield* entry(file);
    yield* entry(await jsonFile(CHECKSUMS, checksums));
    yield TAR_END.slice();
  } finally {
    unlock();
  }
}

function sizeOf(files: readonly { readonly size: number }[]): number {
  return sumOf(files, ({ size }) => size);
}

export async function unpack(archive: Blob): Promise<WorkspaceArchive> {
  const entries = await tarEntries(archive);
  if (!entries.has(MANIFEST))
    throw new QueryError({ code: "invalid-file", message: "This is not a workspace that X128 has exported." });
  const entry = (name: string, maxSize = Infinity): Blob => {
    const blob = entries.get(name);
    if (blob && blob.size <= maxSize) return blob;
    throw damaged(blob ? `"${name}" is too large` : `it lacks "${name}", and may have been cut short`);
  };
  const jsonIn = async (name: string): Promise<unknown> => {
    const text = await entry(name, MAX_JSON_BYTES).text();
    const parsed = await outcomeOf((): unknown => JSON.parse(text));
    if ("error" in parsed) throw damaged(`"${name}" is not JSON`);
    return parsed.value;
  };
  const checksums = await jsonIn(CHECKSUMS);
  if (!v.is(v.record(v.string(), v.array(v.string())), checksums)) throw damaged(`"${CHECKSUMS}" is wrong`);

  const verified = async function* (name: string, track?: (chunk: Uint8Array) => void): AsyncGenerator<Uint8Array> {
    const [blob, digests] = [entry(name), [...(checksums[name] ?? [])]];
    const wrong = damaged(`"${name}" is not as it was exported`);
    if (digests.length !== Math.ceil(blob.size / CHUNK_BYTES)) throw wrong;
    for await (const chunk of chunksOf(await sourceOf(blob, name))) {
      track?.(chunk);
      if ((await digestOf(chunk)) !== digests.shift()) throw wrong;
      yield chunk;
    }
  };
  for (const name of [MANIFEST, NOTES]) for await (const _ of verified(name));
  const manifest = parseManifest(await entry(MANIFEST, MAX_JSON_BYTES).text());
  const files = filesIn(manifest);
  for (const { file, bytes } of files) if (entry(file).size !== bytes) throw damaged(`"${file}" has the wrong size`);

  return {
    objects: manifest.objects.map(({ kind, schema, name }) => ({ kind, schema, name })),
    notes: (await jsonIn(NOTES)) ?? undefined,
    async restore(name, options = {}) {
      const track = tracker(sizeOf(files.map(({ file }) => entry(file))), options);
      await replace(await openFolder(name), manifest, (file) => verified(file, track));
    },
  };
}

export async function erase(name: string): Promise<void> {
  await replace(await openFolder(name), EMPTY, () => []);
}

/** The old files go only once the new manifest is in place. Files and objects get new names, so nothing old passes for them. */
async function replace(
  folder: Folder,
  given: Manifest,
  bytesOf: (file: string) => Parameters<Folder["write"]>[1],
): Promise<void> {
  const manifest = structuredClone(given);
  manifest.counters = {};
  for (const object of manifest.objects) {
    const count = given.counters[object.id];
    object.id = crypto.randomUUID();
    if (object.kind === "sequence") manifest.counters[object.id] = count ?? "0";
  }
  const written: string[] = [];
  const unlock = await folder.lock();
  try {
    if ((await folder.list()).every((name) => name !== MANIFEST && !isWorkspaceFile(name)))
      await writeManifest(folder, EMPTY);
    try {
      for (const entry of filesIn(manifest)) {
        const { file } = entry;
        written.push((entry.file = newFileName(file.endsWith(".bin") ? "bin" : "parquet")));
        await folder.write(entry.file, bytesOf(file));
      }
    } catch (error) {
      await Promise.allSettled(written.map((file) => folder.remove(file)));
      throw error;
    }
    await writeManifest(folder, manifest);
    await removeOrphans(folder, manifest);
  } finally {
    unlock();
  }
}
