import { requireUnchanged } from "./blobs.ts";
import { pathOfUrl, type Spooled, statPath } from "./disk.ts";

interface Common {
  /** What errors call it. */
  readonly name: string;
  readonly size: number;
  /** Changes whenever the content may have. */
  readonly identity: string;
}

/** Where a file's bytes are, as plain data that can be sent to a worker. `readRanges` reads them. */
export type ByteSource = Common &
  (
    | { readonly kind: "bytes"; readonly bytes: Uint8Array }
    | { readonly kind: "blob"; readonly blob: Blob }
    | { readonly kind: "path"; readonly path: string }
    | ({ readonly kind: "spooled" } & Spooled)
    // It can be read while a statement has it open. `href` is set if it was registered.
    | { readonly kind: "remote"; readonly visit: number; readonly href?: string }
  );

/** A string is a path, and a URL a `file:` one. Bytes are copied, so the caller may reuse them. */
export async function sourceOf(input: Blob | Uint8Array | URL | string, name: string): Promise<ByteSource> {
  if (typeof input === "string") return { kind: "path", name, ...statPath(input, name) };
  if (input instanceof URL) return sourceOf(pathOfUrl(input, name), name);
  if (input instanceof Blob) return { kind: "blob", name, size: input.size, identity: newIdentity(), blob: input };
  return sourceOfShared(sharedCopy(input), name);
}

/** In memory that every thread can read, with room for `length` bytes. */
export function sharedCopy(bytes: Uint8Array, length = bytes.length): Uint8Array {
  const copy = new Uint8Array(new (globalThis.SharedArrayBuffer ?? ArrayBuffer)(length));
  copy.set(bytes);
  return copy;
}

export function sourceOfShared(bytes: Uint8Array, name: string): ByteSource {
  return { kind: "bytes", name, size: bytes.length, identity: newIdentity(), bytes };
}

export function newIdentity(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * The source as it is now. Call it once a query, before trusting anything that is kept under its identity. `confirm` is
 * given the check of a picked file, and may put off waiting for it.
 */
export async function currentSource(
  source: ByteSource,
  confirm: (check: () => Promise<void>) => Promise<void> | void = (check) => check(),
): Promise<ByteSource> {
  if (source.kind === "path") return sourceOf(source.path, source.name);
  const file = source.kind === "blob" && source.blob;
  if (file instanceof File) await confirm(() => requireUnchanged(file, source.name));
  return source;
}
