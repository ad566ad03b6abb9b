import { gunzipped } from "../../io/compression.ts";
import { readRange } from "../../io/ranges.ts";
import type { Chunks } from "../../io/sink.ts";
import type { ByteSource } from "../../io/source.ts";
import { spool } from "../../io/spool.ts";
import { yieldToEventLoop } from "../../io/threads.ts";
import { type ErrorCode, QueryError, unsupported } from "../../types/diagnostic.ts";
import type { Options } from "./options.ts";

export const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

const READ_BYTES = 2 ** 20;
const MARK = [0xef, 0xbb, 0xbf];
const MAGIC = { gzip: [0x1f, 0x8b], zstd: [0x28, 0xb5, 0x2f, 0xfd] };

/** A file's text as UTF-8 that can be read at any offset. */
export interface Content {
  readonly file: ByteSource;
  /** The offset after a byte order mark. */
  readonly start: number;
}

/** What is wrong at an offset of a file. `cause` continues a sentence that starts with the line. */
export interface Problem {
  readonly at: number;
  readonly cause: string;
  readonly hint?: string | undefined;
  readonly code?: ErrorCode;
}

export function hasAt(bytes: Uint8Array, at: number, wanted: ArrayLike<number>): boolean {
  return Array.from(wanted).every((byte, i) => bytes[at + i] === byte);
}

function headOf(file: ByteSource): Promise<Uint8Array> {
  return readRange(file, 0, Math.min(4, file.size));
}

/** A file that is compressed or in another encoding is unpacked first, outside memory. */
export async function contentOf(given: ByteSource, options: Options): Promise<Content> {
  const magic = await headOf(given);
  const asked = options.text("compression")?.toLowerCase() ?? "auto";
  const found = Object.entries(MAGIC).find(([, bytes]) => hasAt(magic, 0, bytes))?.[0] ?? "none";
  const compression = asked.startsWith("auto") ? found : asked;
  if (!["gzip", "none", "uncompressed"].includes(compression))
    throw unsupported(`The ${compression} compression of "${given.name}"`);
  const encoding = encodingNamed(options.text("encoding") ?? "utf-8");
  const file = compression === "gzip" || encoding !== "utf-8" ? await unpack(given, compression, encoding) : given;
  return { file, start: hasAt(await headOf(file), 0, MARK) ? MARK.length : 0 };
}

function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label.replace(/^latin-/i, "latin")).encoding;
  } catch {
    throw unsupported(`The encoding '${label}'`);
  }
}

async function* piecesOf(file: ByteSource, end = file.size): Chunks {
  for (let at = 0; at < end; at += READ_BYTES) yield readRange(file, at, Math.min(end, at + READ_BYTES));
}

async function* recoded(chunks: Chunks, encoding: string): Chunks {
  const [decoder, encoder] = [new TextDecoder(encoding, { fatal: true }), new TextEncoder()];
  for await (const chunk of chunks) {
    // A browser decodes no shared memory.
    yield encoder.encode(decoder.decode(new Uint8Array(chunk), { stream: true }));
    await yieldToEventLoop();
  }
  yield encoder.encode(decoder.decode());
}

/** A gzip file ends with the unpacked size of its last member. */
async function claimedSize(file: ByteSource): Promise<number> {
  const tail = await readRange(file, Math.max(0, file.size - 4), file.size);
  return tail.reduceRight((size, byte) => 256 * size + byte, 0);
}

async function unpack(file: ByteSource, compression: string, encoding: string): Promise<ByteSource> {
  const bytes = compression === "gzip" ? gunzipped(piecesOf(file)) : piecesOf(file);
  const likelyBytes = compression === "gzip" ? await claimedSize(file) : file.size;
  try {
    return await spool(file.name, encoding === "utf-8" ? bytes : recoded(bytes, encoding), likelyBytes);
  } catch (error) {
    if (error instanceof QueryError) throw error;
    const expected = [compression === "gzip" && "a whole gzip file", encoding !== "utf-8" && `text in ${encoding}`];
    throw new QueryError({
      code: "invalid-file",
      message: `"${file.name}" is not ${expected.filter(Boolean).join(" of ")}.`,
    });
  }
}

/** Lines are counted only for an error, so no scan has to. */
export async function errorAt(file: ByteSource, { at, cause, hint, code }: Problem): Promise<QueryError> {
  const counts = [0, 0];
  for await (const bytes of piecesOf(file, Math.min(at, file.size)))
    [LINE_FEED, CARRIAGE_RETURN].forEach((end, kind) => {
      for (let i = bytes.indexOf(end); i >= 0; i = bytes.indexOf(end, i + 1)) counts[kind]!++;
    });
  const message = `Line ${Math.max(...counts) + 1} of "${file.name}" ${cause}.`;
  return new QueryError({ code: code ?? "invalid-file", message, hint });
}

/** `at` is where the bytes are in their file. */
export function encodingProblem(shared: Uint8Array, at: number): Problem | undefined {
  const bytes = shared.slice();
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return undefined;
  } catch {
    const mended = new TextEncoder().encode(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
    const differs = bytes.findIndex((byte, i) => byte !== mended[i]);
    return {
      at: at + (differs < 0 ? bytes.length : differs),
      cause: "is not valid UTF-8: name the file's encoding with the option encoding",
      hint: "For example, encoding = 'windows-1252' or encoding = 'utf-16'.",
    };
  }
}
