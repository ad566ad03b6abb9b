import * as v from "valibot";
import { LANGUAGES } from "../../types/api/request.ts";
import { formatCount } from "../../types/counts.ts";
import { withoutSecrets } from "../../types/secrets.ts";
import { LINK_PREFIX } from "./links.ts";

const MAX_FRAGMENT_LENGTH = 100_000;
const MAX_BYTES = 1_000_000;
const TOO_LONG = `A link holds at most ${formatCount(MAX_FRAGMENT_LENGTH)} characters, and 1 MB once it is unpacked.`;

const SHARED = v.object({
  title: v.pipe(v.string(), v.maxLength(200)),
  language: v.picklist(LANGUAGES),
  text: v.string(),
  table: v.optional(v.string()),
  settings: v.pipe(
    v.record(v.pipe(v.string(), v.regex(/^\w{1,40}$/)), v.pipe(v.string(), v.maxLength(100))),
    v.maxEntries(40),
  ),
});

export type Shared = v.InferOutput<typeof SHARED>;

/** Compressed JSON, whose checksum shows damage. */
export async function writeFragment({ title, language, text, table, settings }: Shared): Promise<string> {
  const json = new Blob([
    JSON.stringify({
      title: withoutSecrets(title).slice(0, 200),
      language,
      text: withoutSecrets(text),
      table: table && withoutSecrets(table),
      settings,
    }),
  ]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (json.size > MAX_BYTES || fragment.length > MAX_FRAGMENT_LENGTH)
    throw new RangeError(`This query is too long to share. ${TOO_LONG}`);
  return fragment;
}

export async function readFragment(fragment: string): Promise<Shared> {
  const tooLong = new RangeError(`This link is too long to open. ${TOO_LONG}`);
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw tooLong;
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > MAX_BYTES) throw tooLong;
      controller.enqueue(chunk);
    },
  });
  try {
    const binary = atob(fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded);
    const shared = v.parse(SHARED, await new Response(unpacked).json());
    // The editor shows every line break alike, and what runs must be what is shown.
    return { ...shared, text: shared.text.replace(/\r\n?/g, "\n") };
  } catch (cause) {
    if (size > MAX_BYTES) throw tooLong;
    throw new Error("This link is damaged, and holds no query. It may have been cut short: ask for it again.", {
      cause,
    });
  }
}
