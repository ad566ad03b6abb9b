import type { Span } from "../../../types/diagnostic.ts";
import { FUNCTION_ONLY, RESERVED } from "../../../types/names/keywords.ts";
import { keyOf, type Lexeme } from "../../vocabulary.ts";
import { LIMITS } from "../limits.ts";
import { QUERY_STARTS } from "../parse/primary.ts";

/** What stands between brackets. Its `text` is the opening one. */
export interface Group extends Span {
  readonly kind: "group";
  readonly text: string;
  readonly nodes: Node[];
  to: number;
}

export type Node = Lexeme | Group;

/** Its first node is the keyword that opens it, unless its key is empty. */
export interface Clause {
  readonly key: string;
  readonly nodes: Node[];
}

/** The clauses that share their tables: one SELECT of a UNION, or the INSERT before it. */
export type Block = Clause[];

export function keyAt(nodes: readonly Node[], index: number): string {
  const node = nodes[index];
  return node?.kind === "group" ? node.text : keyOf(node);
}

export function isIdentifier(node: Node | undefined): node is Lexeme {
  if (node?.kind !== "word") return node?.kind === "quoted";
  return !RESERVED.has(keyOf(node)) && !FUNCTION_ONLY.has(keyOf(node));
}

export function isQuery(node: Node | undefined): boolean {
  return node?.kind === "group" && QUERY_STARTS.includes(keyAt(node.nodes, 0));
}

const OPERAND_KEYWORDS = new Set(["null", "true", "false", "end", "asc", "desc", "isnull", "notnull"]);
const OPERATOR_NAMES = new Set(["between", "escape", "set", "values", "exclude", "replace", "rename"]);

/** Whether an operator or a keyword must follow the node, and not another operand. */
export function endsOperand(nodes: readonly Node[], index: number): boolean {
  const [node, key] = [nodes[index], keyAt(nodes, index)];
  if (key === "*") return keyAt(nodes, index - 1) !== "*" && !endsOperand(nodes, index - 1);
  if (node?.kind === "word") return OPERAND_KEYWORDS.has(key) || (isIdentifier(node) && !OPERATOR_NAMES.has(key));
  if (key === "(" && keyAt(nodes, index - 2) === "distinct") return keyAt(nodes, index - 1) !== "on";
  return node !== undefined && node.kind !== "symbol";
}

export function splitAtCommas(nodes: readonly Node[]): Node[][] {
  const items: Node[][] = [[]];
  nodes.forEach((node, index) => (keyAt(nodes, index) === "," ? items.push([]) : items.at(-1)!.push(node)));
  return items.filter((item) => item.length > 0);
}

/** Nests a statement by its brackets, whether or not they match. */
export function nest(lexemes: readonly Lexeme[]): Node[] {
  const open: Group[] = [{ kind: "group", text: "", nodes: [], from: 0, to: 0 }];
  lexemes.forEach((written, index) => {
    const previous = lexemes[index - 1];
    const isField = written.kind === "word" && keyOf(previous) === "." && previous!.to === written.from;
    const lexeme: Lexeme = isField && written.text ? { ...written, kind: "quoted" } : written;
    const key = keyOf(lexeme);
    while (open.length > 1 && isLeftOpen(open.at(-1)!, open.at(-2)!.nodes, key)) open.pop();
    for (const group of open) group.to = lexeme.to;
    if (/^[([{]$/.test(key) && open.length <= LIMITS.depth.max) {
      const group: Group = { ...lexeme, kind: "group", nodes: [] };
      open.at(-1)!.nodes.push(group);
      open.push(group);
    } else if (!/^[)\]}]$/.test(key)) open.at(-1)!.nodes.push(lexeme);
    else if (open.length > 1) open.pop();
  });
  return open[0]!.nodes;
}

/** As in `SELECT sum(x FROM t`, where the keyword shows that a bracket is missing before it. */
function isLeftOpen(group: Group, around: readonly Node[], key: string): boolean {
  if (key !== "from" || group.nodes.length === 0 || isQuery(group)) return false;
  const takesFrom = /^(extract|trim|substring|overlay)$/.test(keyAt(around, around.length - 2));
  return !takesFrom && keyAt(group.nodes, group.nodes.length - 1) !== "distinct";
}

const SET_OPERATIONS = new Set(["union", "intersect", "except"]);
const CLAUSES = new Set("select where having window qualify order limit offset returning into table".split(" "));
const OPENINGS = new Set("update copy truncate describe summarize pivot unpivot call reset set values".split(" "));

function opensClause(nodes: readonly Node[], index: number, block: Block): boolean {
  const before = keyAt(nodes, index - 1);
  const key = keyAt(nodes, index);
  const after = keyAt(nodes, index + 1);
  const has = (...keys: string[]): boolean => block.some((clause) => keys.includes(clause.key));
  if (before === "as" && has("select")) return false;
  if (key === "from") return before !== "distinct";
  if (key === "group") return before !== "within";
  if (key === "with") return after !== "ordinality" && after !== "time";
  if (key === "view") return block.at(-1)?.key === "";
  if (key === "set" && has("update", "into")) return true;
  if (key === "values" && has("into")) return true;
  if (OPENINGS.has(key)) return index === 0 || (before === "(" && block.at(-1)?.key === "with");
  return CLAUSES.has(key) || SET_OPERATIONS.has(key);
}

function opensBlock(key: string, block: Block): boolean {
  if (key === "with" || SET_OPERATIONS.has(key) || block[0]?.key === "with") return true;
  if (key === "select") return block.some((clause) => clause.key !== "from");
  return key === "from" && block.some((clause) => !["select", "update", "set"].includes(clause.key));
}

export function blocksOf(nodes: readonly Node[]): Block[] {
  const blocks: Block[] = [[]];
  nodes.forEach((node, index) => {
    const key = keyAt(nodes, index);
    if (opensClause(nodes, index, blocks.at(-1)!)) {
      if (opensBlock(key, blocks.at(-1)!)) blocks.push([]);
      blocks.at(-1)!.push({ key, nodes: [] });
    } else if (index === 0) blocks[0]!.push({ key: "", nodes: [] });
    const clause = blocks.at(-1)!.at(-1)!;
    for (const each of clause.key === "from" ? withoutJoinBrackets(node) : [node]) clause.nodes.push(each);
  });
  return blocks;
}

/** The brackets of `(a JOIN b ON …)` hide no names. */
function withoutJoinBrackets(node: Node): Node[] {
  const isJoin = node.kind === "group" && !isQuery(node) && node.nodes.some((_, i) => keyAt(node.nodes, i) === "join");
  return isJoin ? node.nodes.flatMap(withoutJoinBrackets) : [node];
}
