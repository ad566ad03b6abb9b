import type { Literal } from "../../expr/expr.ts";
import type { Visits } from "../../io/remote/visit.ts";
import type { Heap } from "../../storage/memory/heap.ts";
import type { Relation } from "../../storage/scan/relation.ts";
import { type Span, unsupported } from "../../types/diagnostic.ts";
import type { Settings } from "../../types/settings.ts";
import type { Catalog } from "../catalog.ts";
import type { Files } from "../files/files.ts";

export interface TableCall {
  /** It and the keys of `options` are in lower case. */
  readonly name: string;
  readonly args: readonly Literal[];
  readonly options: ReadonlyMap<string, Literal>;
  readonly span: Span;
  readonly catalog: Catalog;
  readonly settings: Settings;
  readonly files: Files;
  readonly heap: Heap;
  /** Undefined while a statement is only checked, and then no URL is fetched. */
  readonly visits: Visits | undefined;
}

export interface TableFunction {
  readonly names: readonly string[];
  /** Each way to call it, as the editor's help shows it. */
  readonly parameters: readonly string[];
  readonly doc: string;
  readonly call: (call: TableCall) => Relation | Promise<Relation>;
}

export function refuseOptions({ name, options }: TableCall): void {
  for (const option of options.keys()) throw unsupported(`The option ${option} of ${name}`);
}
