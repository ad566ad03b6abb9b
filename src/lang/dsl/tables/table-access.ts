import type { ColumnRef } from "../../../expr/expr.ts";
import type { Span } from "../../../types/diagnostic.ts";
import type { Scope } from "../../sql/bind/scope.ts";
import type { Overload } from "../definition.ts";
import type { Graph, Node } from "../graph.ts";
import type { Stored } from "../slice.ts";
import { POINTERS } from "../types.ts";
import { columnType } from "./call.ts";
import { ColumnNames } from "./free-names.ts";

const MAX_STORED_COLUMNS = 256;

/** A column of the result. Each store into it is a call of `fn` on `output` and the value. */
export interface StoredColumn {
  readonly name: string;
  /** Infinity for a column that is stored by name. */
  readonly position: number;
  readonly fn: Overload;
  readonly span: Span;
}

/** A table as a program sees it: free names, `load` and `store`. */
export class TableAccess extends ColumnNames {
  /** By name in lower case. */
  private readonly stored = new Map<string, StoredColumn>();

  constructor(scope: Scope) {
    super(scope, (name, span) => {
      const entry = scope.find({ parts: [name], span });
      return entry && { ...entry.column, span };
    });
  }

  /** The numbered ones in their order, and then the others as they first appear. */
  get columns(): StoredColumn[] {
    return [...this.stored.values()].sort((x, y) => x.position - y.position || 0);
  }

  call(graph: Graph, name: string, args: readonly Node[], span: Span): Node | undefined {
    if ((name !== "load" && name !== "store") || args[0]?.type !== "ptr") return undefined;
    if (this.scope.entries.length === 0)
      throw graph.source.error("invalid-query", `${name} needs a table`, span, "Choose one to run the program over.");
    const [pointer, count, usage] = name === "load" ? ["entry_arg", 2, "column"] : ["output", 3, "column, value"];
    const key = args[1] && columnKey(args[1]);
    const isRightPointer = args[0].kind === "constant" && args[0].value === POINTERS.indexOf(pointer);
    if (!isRightPointer || args.length !== count || key === undefined) {
      const problem = `write ${name}(${pointer}, ${usage}), where the column is a literal integer or string`;
      throw graph.source.error("type-mismatch", problem, span);
    }
    if (name === "store") return this.store(graph, key, args[0], args[2]!, span);
    const column = this.loaded(graph, key, span);
    return graph.input(column.name, this.get(column.name, span)!, span);
  }

  private loaded({ source }: Graph, key: number | string, span: Span): ColumnRef {
    const { scope } = this;
    if (typeof key === "string") {
      const name = { parts: [key], span };
      const entry = scope.find(name);
      if (!entry) throw scope.unknownColumn(name);
      return entry.column;
    }
    const { entries } = scope;
    if (key < entries.length) return entries[key]!.column;
    throw source.error("unknown-column", `the table's columns are 0 to ${entries.length - 1}, not ${key}`, span);
  }

  private store(graph: Graph, key: number | string, output: Node, value: Node, span: Span): Node {
    const [name, position] = typeof key === "string" ? [key, Infinity] : [`col${key}`, key];
    const type = columnType(value.type, span);
    const { fn } =
      this.stored.get(name.toLowerCase()) ?? this.add({ name, position, span, fn: storeInto(name, value) });
    if (this.stored.size > MAX_STORED_COLUMNS)
      throw graph.source.error(
        "limit-exceeded",
        `it stores more than the limit of ${MAX_STORED_COLUMNS} columns`,
        span,
      );
    if (fn.params[1] !== type)
      throw graph.source.error("type-mismatch", `the column ${name} is ${fn.params[1]}, and cannot take ${type}`, span);
    graph.call(fn, [output, value], span);
    return graph.constant("i32", 0, span);
  }

  private add(column: StoredColumn): StoredColumn {
    this.stored.set(column.name.toLowerCase(), column);
    return column;
  }
}

function columnKey(node: Node): number | string | undefined {
  if (node.kind !== "constant") return undefined;
  if (node.type === "string") return (node.value as string) || undefined;
  return /^[iu]\d+$/.test(node.type) ? Number(node.value) : undefined;
}

/** A plan has columns in place of stores, so this call is staged only to show a program's IR. */
function storeInto(column: string, { type }: Node): Overload {
  return {
    name: `store.${column}`,
    params: ["ptr", type],
    returns: "void",
    writes: 0,
    takesContext: false,
    isCheap: false,
    emit: ({ runtime, fn }, ...args: Stored[]) => runtime.callFunction!(fn, args),
  };
}
