import { expect, test, vi } from "vitest";
import { cancelled } from "../../../types/diagnostic.ts";
import { RowWindow, valueAt } from "./row-window.ts";

const LEFT = { from: 0, to: 10 };
const indexes = ({ from, to }) => Array.from({ length: to - from }, (_, offset) => from + offset);

function numbers(rowCount: number) {
  const excerpt = vi.fn(async ({ rows, columns }) =>
    indexes(rows).map((row) => indexes(columns).map((column) => `${row} ${column}`)),
  );
  const window = new RowWindow({ rowCount, columns: Array(1000), excerpt });
  const at = (row: number, column = 0) => valueAt(window.store.getState(), row, column);
  return { window, excerpt, at };
}

test("a short scroll needs no request, and far columns are not fetched", async () => {
  const { window, excerpt, at } = numbers(1000);
  await window.show({ from: 500, to: 520 }, LEFT);
  await window.show({ from: 490, to: 510 }, { from: 2, to: 12 });
  expect([at(490, 11), at(490, 100)]).toEqual(["490 11", undefined]);
  expect(excerpt).toHaveBeenCalledTimes(1);
  await window.show({ from: 490, to: 510 }, { from: 990, to: 1000 });
  expect([at(490, 0), at(490, 999)]).toEqual([undefined, "490 999"]);
});

test("a drag fetches where it starts and where it ends, and keeps only the end", async () => {
  const { window, excerpt, at } = numbers(100_000);
  await Promise.all([0, 20_000, 40_000, 99_990].map((from) => window.show({ from, to: from + 20 }, LEFT)));
  expect(excerpt).toHaveBeenCalledTimes(2);
  expect([at(0), at(99_999), at(100_000)]).toEqual([undefined, "99999 0", undefined]);
});

test("a failed request is reported until one succeeds", async () => {
  const { window, excerpt } = numbers(10);
  excerpt.mockRejectedValueOnce(cancelled());
  await window.showTop();
  expect(window.store.getState().error?.code).toBe("cancelled");
  await window.showTop();
  expect(window.store.getState().error).toBeUndefined();
});
