import { expect, test } from "vitest";
import { nearestName } from "./nearest-name.ts";
import { uniqueNames } from "./unique-names.ts";

test.each([
  ["l_shpidate", "l_shipdate"],
  ["L_COMITDATE", "l_commitdate"],
  ["price", "l_extendedprice"],
  ["zebra", undefined],
])("the name nearest to %s is %s", (name, nearest) => {
  expect(nearestName(name, ["l_commitdate", "l_shipdate", "l_shipmode", "l_extendedprice"])).toBe(nearest);
});

test("a suffix passes over the names that are taken", () => {
  expect(uniqueNames(["x", "x", "X", "x_1", "x"])).toEqual(["x", "x_1", "X_2", "x_1_1", "x_3"]);
  expect(uniqueNames(["x", "x_1", "x"])).toEqual(["x", "x_1", "x_2"]);
});
