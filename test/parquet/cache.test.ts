import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readParquetMorsel } from "../../src/formats/parquet/morsel/reader.ts";
import { sourceOf } from "../../src/io/source.ts";
import { firstDifference, newReader, scanText, startScan } from "./scan.ts";
import { expectAsDuckDb, failure } from "./checks.ts";
import { scratchFiles } from "./scratch.ts";
import { dataPage, littleEndian, parquetFile, TYPES } from "./writer.ts";

const { copy } = scratchFiles();

describe("the column cache", () => {
  const table = "SELECT i, md5(i::VARCHAR) FROM range(100000) t(i)";

  test("serves a second scan at once, without the file", async () => {
    const { heap, open } = newReader();
    const path = await copy(table);
    const relation = await open(path);
    const first = await scanText(heap, relation);
    rmSync(path);
    const scan = startScan(relation);
    const morsel = readParquetMorsel(heap, scan.source, 0);
    expect(morsel).not.toBeInstanceOf(Promise);
    morsel.release();
    scan.close();
    expect(firstDifference((await scanText(heap, relation))[1], first[1])).toBeUndefined();
  });

  test("is not needed by a scan of no columns, which reads nothing", async () => {
    const { heap, open } = newReader();
    const path = await copy("FROM range(500)");
    const scan = startScan(await open(path), { columns: [], useCache: false });
    rmSync(path);
    expect(readParquetMorsel(heap, scan.source, 0).parts).toEqual([{ columns: [], from: 0, to: 500 }]);
  });

  test("when off, frees each row group with its last morsel", async () => {
    const { heap, open } = newReader();
    const scan = startScan(await open(await copy(table)), { useCache: false });
    for (let i = 0; i < scan.source.morselCount; i++) {
      expect(heap.cachedBytes > 0).toBe(i > 0);
      (await readParquetMorsel(heap, scan.source, i)).release();
    }
    expect(heap.cachedBytes).toBe(0);
  });

  test("gives way under a small limit", async () => {
    const reader = newReader({ limit: 2 ** 21 });
    const path = await copy(table, "ROW_GROUP_SIZE 4096");
    for (let run = 0; run < 2; run++) await expectAsDuckDb(path, { reader, morselRows: 4096 });
    expect(reader.heap.cachedBytes).toBeGreaterThan(2 ** 20);
    reader.heap.limit = reader.idleBytes;
    expect(reader.heap.cachedBytes).toBe(0);
    reader.heap.limit = 2 ** 21;
    await expectAsDuckDb(path, { reader, morselRows: 4096 });
  });

  test("holds nothing back after running out of memory", async () => {
    const { heap, open, idleBytes } = newReader({ limit: 2 ** 21 });
    await expect(scanText(heap, await open(await copy(table)), { lanes: 3 })).rejects.toMatchObject({
      code: "out-of-memory",
    });
    expect(heap.usedBytes).toBe(idleBytes);
  });

  test("holds nothing back when a read is stopped at any checkpoint", async () => {
    const { heap, open, idleBytes } = newReader();
    const relation = await open(
      await copy("SELECT i, md5(i::VARCHAR) FROM range(300000) t(i)", "ROW_GROUP_SIZE 300000"),
    );
    for (let allowed = 0; allowed < 6; allowed++) {
      const scan = startScan(relation, { useCache: false });
      let calls = 0;
      const checkpoint = () => (calls++ < allowed ? undefined : Promise.reject(new Error("stopped")));
      await expect(readParquetMorsel(heap, scan.source, 0, checkpoint)).rejects.toThrow("stopped");
      scan.close();
      expect([heap.usedBytes, heap.cachedBytes]).toEqual([idleBytes, 0]);
    }
  });

  test("keeps a forgotten file until its scan closes", async () => {
    const { heap, files, open, idleBytes } = newReader();
    const scan = startScan(await open(await copy(table), "f"));
    (await readParquetMorsel(heap, scan.source, 0)).release();
    files.forget("f");
    expect(heap.cachedBytes).toBeGreaterThan(0);
    scan.close();
    expect([heap.usedBytes, heap.cachedBytes]).toEqual([idleBytes, 0]);
  });

  test("keeps the columns of thousands of files that are scanned at once", async () => {
    const { heap, open } = newReader();
    const relations = [];
    for (let i = 0; i < 4200; i++) {
      const file = parquetFile([{ type: TYPES.INT32, pages: [dataPage([1], littleEndian(4, i))] }]);
      relations.push(await open(file, `f${i}`));
    }
    const scans = relations.map((relation) => startScan(relation));
    const texts = [];
    for (const relation of relations) texts.push(await scanText(heap, relation));
    expect(texts.flat(2)).toEqual(relations.map((_, i) => `${i}`));
    for (const scan of scans) scan.close();
    const again = relations.map((relation) => startScan(relation));
    expect(again.filter(({ costs }) => costs[0].bytes > 0)).toEqual([]);
  });
});

describe("a file that changes", () => {
  test("gives its new rows under the same name and source", async () => {
    const { heap, reopen } = newReader();
    const path = await copy("SELECT 1");
    const source = await sourceOf(path, "f");
    const relation = await reopen(source);
    expect(await scanText(heap, relation)).toEqual([["1"]]);
    expect(await reopen(source)).toBe(relation);
    await copy("SELECT 2", "", path);
    expect(await scanText(heap, await reopen(source))).toEqual([["2"]]);
  });

  test("fails the query that is reading it", async () => {
    const { heap, open, idleBytes } = newReader();
    const path = await copy("SELECT 1");
    const relation = await open(path, "f");
    await copy("SELECT 2", "", path);
    await expect(scanText(heap, relation)).rejects.toMatchObject(failure("io", /"f" changed while/));
    rmSync(path);
    await expect(scanText(heap, relation)).rejects.toMatchObject(failure("io", /"f" was removed/));
    await expect(open(path, "f")).rejects.toMatchObject({ code: "file-not-found" });
    expect(heap.usedBytes).toBe(idleBytes);
  });
});
