// Gives `storedColumns`, which turns a pipeline's stores into an expression for each column of the result.
import { type Expr, literal } from "../../../expr/expr.ts";
import { BOOLEAN } from "../../../types/sql-type.ts";
import { castTo, conditional } from "../../sql/bind/expressions/operand.ts";
import { programOf, type TypedProgram } from "../check.ts";
import { type Arm, emptyArm, type Graph, type Node } from "../graph.ts";
import { isNumber } from "../types.ts";
import { callProgram } from "./call.ts";
import type { StoredColumn, TableAccess } from "./table-access.ts";

/** Each takes a vector, and a pass over the program to compile. */
const MAX_SHARED_VALUES = 64;

/** What a column holds at some point of a program. */
interface Contents {
  readonly value: Node;
  /** Whether a store has run. Missing if one is sure to have. */
  readonly isSet?: Node | undefined;
}

/** `whole` is the graph's program. Its stores are taken out of the graph. */
export function storedColumns(graph: Graph, whole: TypedProgram, table: TableAccess): { name: string; expr: Expr }[] {
  const { columns } = table;
  const contents = columns.map((column) => contentsAfter(graph, column, graph.main)!);
  for (const node of graph.nodes) if (node.kind === "branch") for (const arm of node.arms) arm.effects.length = 0;

  const results = contents.flatMap(({ value, isSet }) => (isSet ? [value, isSet] : [value]));
  const compute = sharingCompiler(graph, sharedNodes(graph, whole, results), table);
  return columns.map(({ name, span }, i) => {
    const { value, isSet } = contents[i]!;
    const expr = compute(value);
    if (!isSet) return { name, expr };
    const args = [castTo(compute(isSet), BOOLEAN), expr, literal(null, expr.type)];
    return { name, expr: conditional("case", args, expr.type, span) };
  });
}

/** The last store wins. */
function contentsAfter(graph: Graph, column: StoredColumn, arm: Arm, before?: Contents): Contents | undefined {
  const { span } = column;
  const flagOf = (side: Contents | undefined): Node => side?.isSet ?? graph.constant("u8", side ? 1 : 0, span);
  let contents = before;
  for (const effect of arm.effects) {
    if (effect.kind === "call" && effect.fn === column.fn) contents = { value: effect.args[1]! };
    if (effect.kind !== "branch") continue;
    const [first, second] = effect.arms.map((side) => contentsAfter(graph, column, side, contents));
    if (first === second) continue;
    const choose = (x: Node, y: Node): Node =>
      x === y ? x : graph.branch(effect.args[0]!, [giving(x), giving(y)], span)[0]!;
    contents = {
      value: choose((first ?? second)!.value, (second ?? first)!.value),
      isSet: [first, second].every((side) => side && !side.isSet) ? undefined : choose(flagOf(first), flagOf(second)),
    };
  }
  return contents;
}

function giving(result: Node): Arm {
  return { ...emptyArm(), results: [result] };
}

/** The part of a program that computes `result`. */
function slice({ nodes, main }: Pick<Graph, "nodes" | "main">, result: Node): TypedProgram {
  return programOf({ nodes, main: { ...giving(result), bound: main.bound } });
}

/** The numbers that several results need, and that the program computes on every row. */
function sharedNodes(graph: Graph, { schedule }: TypedProgram, results: readonly Node[]): Set<Node> {
  const uses = new Map<Node, number>();
  for (const result of results)
    for (const node of slice(graph, result).schedule.live) uses.set(node, (uses.get(node) ?? 0) + 1);
  const isShared = (node: Node): boolean =>
    node.args.length > 0 && isNumber(node.type) && uses.get(node)! > 1 && !schedule.isOnDemand(node);
  return new Set(schedule.root.nodes.filter(isShared).slice(-MAX_SHARED_VALUES));
}

/** Gives what makes the expression of a node. It reads the shared nodes as inputs, which are calls of their own. */
function sharingCompiler(graph: Graph, shared: ReadonlySet<Node>, table: TableAccess): (result: Node) => Expr {
  const standingFor = new Map([...shared].map((node) => [`\0${node.id}`, node]));
  const nodes = graph.nodes.map((node): Node =>
    shared.has(node) ? { ...node, kind: "input", name: `\0${node.id}`, args: [] } : node,
  );
  const inputs = new Map(table.bound);
  const call = (program: TypedProgram, { span }: Node, isShared: boolean): Expr =>
    callProgram(program, program.inputs.map(input), { span, isShared });
  const input = ({ name }: { name: string }): Expr => {
    const node = standingFor.get(name);
    if (node && !inputs.has(name)) inputs.set(name, call(slice(graph, node), node, true));
    return inputs.get(name)!;
  };
  return (result) => call(slice({ nodes, main: graph.main }, result), result, false);
}
