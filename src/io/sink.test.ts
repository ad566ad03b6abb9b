import { expect, test, vi } from "vitest";
import { writeFile } from "./sink.ts";

vi.mock("./node.ts", () => ({ isNode: false }));

async function* chunks() {
  yield* ["a,b\n", "1,2\n"].map((text) => new TextEncoder().encode(text));
}

test("where there is no disk, the file is a Blob", async () => {
  expect(await (await writeFile("out.csv", chunks()))!.text()).toBe("a,b\n1,2\n");
});
