// Node's modules are looked up instead of imported, so that bundlers see none.

/** Gives undefined in a browser, so use what it gives only where `isNode` holds. */
export const nodeModule: typeof process.getBuiltinModule = (name: string) =>
  globalThis.process?.getBuiltinModule?.(name);

export const fs = nodeModule("node:fs");
export const path = nodeModule("node:path");
export const isNode: boolean = fs !== undefined;

/** A temporary file whose name is removed at once, so that it goes with the thread however that ends. */
export function openNameless(): number {
  const name = path.join(nodeModule("node:os").tmpdir(), `x128-scratch-${crypto.randomUUID()}`);
  const file = fs.openSync(name, "wx+", 0o600);
  fs.unlinkSync(name);
  return file;
}
