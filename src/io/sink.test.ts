import { expect, test, vi } from "vitest";
import { writeFile } from "./sink.ts";

vi.mock("./node.ts", () => ({ isNode: false }));

async function* chunks(lines) {
  yield* ["a,b\n", "1,2\n".repeat(lines)].map((text) => new TextEncoder().encode(text));
}

test("where there is no disk, a small file is its bytes, and a large one a Blob", async () => {
  expect(new TextDecoder().decode(await writeFile("out.csv", chunks(1)))).toBe("a,b\n1,2\n");
  expect(await (await writeFile("out.csv", chunks(20_000))).text()).toBe(`a,b\n${"1,2\n".repeat(20_000)}`);
});
