import { hasFileExtension } from "../parse/from.ts";
import {
  type Block,
  type Clause,
  endsOperand,
  type Group,
  isIdentifier,
  keyAt,
  type Node,
  splitAtCommas,
} from "./outline.ts";

/** A table, file, call or subquery that a statement reads or changes. */
export interface TableItem {
  /** With its alias and whatever follows that. */
  readonly nodes: readonly Node[];
  readonly body: readonly Node[];
  /** What qualifies its columns. */
  readonly name: string | undefined;
  readonly columnNames: readonly string[];
}

export interface SelectItem {
  readonly expression: readonly Node[];
  readonly alias: string | undefined;
}

export interface CommonTableItem {
  readonly name: string;
  readonly columnNames: readonly string[];
  readonly query: Group;
}

const TABLE_CLAUSES = new Set("from update into table view copy truncate describe summarize pivot unpivot".split(" "));
const AFTER_TABLE = new Set(", on using natural cross positional asof inner left right full semi anti join".split(" "));

/** Whether a table's name belongs at that place in the clause. */
export function startsTable({ key, nodes }: Clause, index: number): boolean {
  const before = keyAt(nodes, index - 1);
  if (!TABLE_CLAUSES.has(key) || ["lateral", "if"].includes(keyAt(nodes, index))) return false;
  if (index === 1 || (before === "exists" && key !== "from")) return true;
  if (key !== "from" && key !== "into") return false;
  // DELETE and MERGE name their other tables after USING.
  if (before === "using") return keyAt(nodes, index) !== "sample" && !nodes.some((_, i) => keyAt(nodes, i) === "join");
  return before === "join" || before === "lateral" || (before === "," && key === "from");
}

export function tableItemsOf(block: Block): TableItem[] {
  return block.flatMap((clause) =>
    clause.nodes.flatMap((_, start) => {
      if (!startsTable(clause, start)) return [];
      let end = start + 1;
      while (end < clause.nodes.length && !AFTER_TABLE.has(keyAt(clause.nodes, end))) end++;
      return tableItem(clause.nodes.slice(start, end), clause.key === "from");
    }),
  );
}

/** Outside FROM, brackets after a name hold columns and not arguments. */
function tableItem(nodes: readonly Node[], isRead: boolean): TableItem {
  const start = keyAt(nodes, 1) === ":" && nodes.length > 2 ? 2 : 0;
  let end = start + 1;
  while (keyAt(nodes, end) === "." && end + 1 < nodes.length) end += 2;
  const path = nodes.slice(start, end);
  if (isRead && keyAt(nodes, end) === "(") end++;
  if (keyAt(nodes, end) === "with" && keyAt(nodes, end + 1) === "ordinality") end += 2;
  const body = nodes.slice(start, end);
  if (keyAt(nodes, end) === "as") end++;
  const alias = start > 0 ? nodes[0] : nodes[end];
  const hasAlias = isIdentifier(alias) && alias.text !== "";
  return {
    nodes: isRead ? nodes : body,
    body,
    name: hasAlias ? alias.text : ownName(path),
    columnNames: hasAlias && isRead ? namesIn(nodes[end + 1]) : [],
  };
}

function ownName(path: readonly Node[]): string | undefined {
  const written = path.map(({ text }) => text).join("");
  if (path[0]!.kind === "string" || hasFileExtension(written)) return written.split("/").at(-1)!.split(".")[0];
  return path[0]!.kind === "group" ? undefined : path.at(-1)!.text;
}

export function namesIn(node: Node | undefined): string[] {
  return (node?.kind === "group" ? node.nodes : []).filter(isIdentifier).map(({ text }) => text);
}

export function selectItemsOf(block: Block): SelectItem[] {
  const nodes = block.find(({ key }) => key === "select")?.nodes ?? [];
  const start = keyAt(nodes, 2) === "on" ? 4 : ["distinct", "all"].includes(keyAt(nodes, 1)) ? 2 : 1;
  return splitAtCommas(nodes.slice(start)).map((item) => {
    const last = item.length - 1;
    if (keyAt(item, 1) === ":") return { expression: item.slice(2), alias: item[0]!.text };
    if (keyAt(item, last - 1) === "as") return { expression: item.slice(0, -2), alias: item[last]!.text };
    const isNamed = isIdentifier(item[last]) && endsOperand(item, last - 1) && keyAt(item, last - 2) !== "interval";
    return isNamed
      ? { expression: item.slice(0, -1), alias: item[last]!.text }
      : { expression: item, alias: undefined };
  });
}

export function commonTableItemsOf({ nodes }: Clause): CommonTableItem[] {
  return splitAtCommas(nodes.slice(keyAt(nodes, 1) === "recursive" ? 2 : 1)).flatMap((item) => {
    const as = item.findIndex((_, index) => keyAt(item, index) === "as");
    const query = item.find((node, index): node is Group => as > 0 && index > as && node.kind === "group");
    return query ? { name: item[0]!.text, columnNames: namesIn(item[1]), query } : [];
  });
}
