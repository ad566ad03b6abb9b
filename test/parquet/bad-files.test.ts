import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { seeded } from "../seeded.ts";
import { newReader, scanText } from "./scan.ts";
import { failure, readAll } from "./checks.ts";
import { randomTable, scratchFiles } from "./scratch.ts";
import {
  byteArrays,
  codesPage,
  CONVERTED,
  dataPage,
  dictionaryPage,
  ENCODINGS,
  littleEndian,
  parquetFile,
  TEXT,
  TYPES,
} from "./writer.ts";

const { copy } = scratchFiles();

describe("a bad file", () => {
  const column = { type: TYPES.INT32, pages: [dataPage([1], littleEndian(4, 300))] };
  const good = parquetFile([column]);
  const withFooter = (bytes) =>
    Buffer.concat([Buffer.from("PAR1"), Buffer.from(bytes), littleEndian(4, bytes.length), Buffer.from("PAR1")]);

  test.each([
    ["empty", new Uint8Array(), "invalid-file", /"test.parquet" is empty/],
    ["cut off", good.subarray(0, -3), "invalid-file", /"test.parquet" looks incomplete/],
    ["only the magic", good.subarray(0, 4), "invalid-file", /looks incomplete/],
    ["text", Buffer.from("a,b\n1,2\n"), "invalid-file", /"test.parquet" is not a Parquet file/],
    ["without its middle", Buffer.concat([good.subarray(0, 4), good.subarray(20)]), "invalid-file", /outside the file/],
    ["claiming a long list", withFooter([0x19, 0xfc, 0xff, 0xff, 0xff, 0x0f, 0]), "invalid-file", /ends early/],
    ["nested without end", withFooter(Array(100_000).fill(0x1c)), "invalid-file", /malformed/],
    ["encrypted", Buffer.from("PARE........PARE"), "unsupported", /encrypted/],
    ["with encrypted columns", parquetFile([column], { 8: { 1: {} } }), "unsupported", /encrypted/],
    ["in LZO", parquetFile([{ ...column, codec: 3 }]), "unsupported", /LZO/],
    [
      "in ALP",
      parquetFile([{ ...column, pages: [dataPage([1], [0], { encoding: ENCODINGS.ALP })] }]),
      "unsupported",
      /ALP/,
    ],
    [
      "with a code past its dictionary",
      parquetFile([{ ...column, pages: [dictionaryPage(1, littleEndian(4, 5)), codesPage([1], 1, [1])] }]),
      "invalid-file",
      /column "c0": a code lies outside/,
    ],
    [
      "with a value past its type",
      parquetFile([{ ...column, element: { 6: CONVERTED.INT_8 } }]),
      "invalid-file",
      /does not fit/,
    ],
  ])("that is %s says so", async (_, bytes, code, message) => {
    await expect(readAll(bytes)).rejects.toMatchObject(failure(code, message));
  });

  test.each([
    [[0x61, 0xc3, 0xa9], [1, 2], /^a,é$/],
    [[0xc3, 0xa9, 0x80], [2, 0], /^é,$/],
    [[0x61, 0xc3, 0xa9], [2, 1], /not valid UTF-8/],
    [[0x61, 0x62, 0xc3], [1, 2], /not valid UTF-8/],
    [[0x61, 0x62, 0x63], [1, 3], /impossible lengths/],
    [[0x61, 0x62, 0x63], [3, -1], /impossible lengths/],
  ])("is told from a sound one, where the bytes %j follow the lengths %j", async (bytes, [first, second], outcome) => {
    const zigzag = (value) => (value << 1) ^ (value >> 31);
    const lengths = [0x80, 1, 4, 2, zigzag(first), zigzag(second - first), 0, 0, 0, 0];
    const page = dataPage(2, Buffer.from([...lengths, ...bytes]), { encoding: ENCODINGS.DELTA_LENGTH_BYTE_ARRAY });
    const reading = readAll(parquetFile([{ ...TEXT, required: true, pages: [page] }]));
    expect(await reading.then(String, ({ message }) => message)).toMatch(outcome);
  });

  test("with invalid UTF-8 is refused exactly where TextDecoder refuses it", async () => {
    const { heap, open } = newReader();
    const strict = new TextDecoder("utf-8", { fatal: true });
    const isValid = (bytes) =>
      Promise.resolve(bytes)
        .then((text) => strict.decode(text))
        .then(
          () => true,
          () => false,
        );
    const tails = [
      [],
      [0x7f],
      [0x80],
      [0x80, 0x80],
      [0x8f, 0xbf, 0xbf],
      [0x90, 0x80, 0x80],
      [0x9f, 0xbf],
      [0xa0, 0x80],
      [0xbf],
    ];
    let position = 0;
    for (const lead of [0x41, 0x80, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff]) {
      for (const [i, tail] of [...tails, ...tails].entries()) {
        const text = Buffer.from([...Array(position++ % 131).fill(0x61), lead, ...tail]);
        // The next string's length starts with a byte that could continue a character.
        const strings = i < tails.length ? [text] : [text, "b".repeat(0x80)];
        const file = parquetFile([
          { ...TEXT, required: true, pages: [dataPage(strings.length, byteArrays(...strings))] },
        ]);
        const outcome = await scanText(heap, await open(file)).then(
          () => "read",
          ({ message }) => message,
        );
        expect(outcome, text.toString("hex")).toMatch((await isValid(text)) ? /^read$/ : /not valid UTF-8/);
      }
    }
  });

  test.each([
    "COMPRESSION uncompressed",
    "COMPRESSION uncompressed, PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 0",
    "COMPRESSION snappy",
    "COMPRESSION zstd",
    "COMPRESSION gzip",
    "COMPRESSION lz4",
    "COMPRESSION brotli",
  ])("with random damage gives rows or a clear error, and leaves the heap whole (%s)", async (options) => {
    const { heap, files, open, idleBytes } = newReader({ limit: 2 ** 25 });
    const table = randomTable({ seed: 4, rows: 150, values: 20, nullPercent: 20 });
    const random = seeded(1).below;
    const outcomes = new Set();
    for (const columns of [
      "flag, few, word",
      "big, double, interval",
      "wide, millis, text",
      "[few, NULL] l, {'w': [word], 'm': MAP {1: cents}} s",
    ]) {
      const original = readFileSync(
        await copy(`SELECT ${columns} FROM (${table})`, `${options}, WRITE_BLOOM_FILTER false`),
      );
      for (let round = 0; round < Number(process.env.X128_FUZZ_ROUNDS ?? 150); round++) {
        const bytes = Buffer.from(original);
        for (let edits = 1 + random(3); edits > 0; edits--)
          bytes[random(bytes.length)] = [0, 0xff, random(256)][random(3)];
        const outcome = await open(bytes)
          .then((relation) => scanText(heap, relation))
          .then(
            () => "rows",
            (error) => error.code ?? error,
          );
        outcomes.add(outcome);
        files.forget("test.parquet");
        expect([heap.usedBytes, heap.cachedBytes]).toEqual([idleBytes, 0]);
      }
    }
    expect([...outcomes].filter((code) => code !== "unsupported" && code !== "stale-plan").sort()).toEqual([
      "invalid-file",
      "rows",
    ]);
  });
});
