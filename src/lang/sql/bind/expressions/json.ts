import type { Expr } from "../../../../expr/expr.ts";
import { evaluate } from "../../../../expr/fold.ts";
import { objectOfEntries } from "../../../../functions/json/building.ts";
import { transforming } from "../../../../functions/json/casts.ts";
import { EACH_ROWS, TREE_ROWS } from "../../../../functions/json/walk.ts";
import { isObject, parseTree, type Tree } from "../../../../functions/json/tree.ts";
import { LIBRARY, resolveAmong } from "../../../../functions/resolve.ts";
import { invalidQuery, QueryError, toDiagnostic } from "../../../../types/diagnostic.ts";
import { listType, structType } from "../../../../types/nested-type.ts";
import { JSON_TYPE, type SqlType, VARCHAR } from "../../../../types/sql-type.ts";
import type { CallNode, Expression } from "../../ast.ts";
import { call, cast, number } from "../../nodes.ts";
import { Cursor } from "../../parse/cursor.ts";
import { parseType, simpleType } from "../../parse/type.ts";
import type { Bind } from "./expression.ts";
import { apply, callScalar, castTo, castToParams, located } from "./operand.ts";

function typeOfStructure(tree: Tree, node: CallNode): SqlType {
  if (Array.isArray(tree) && tree.length === 1) return listType(typeOfStructure(tree[0]!, node));
  if (isObject(tree) && tree.members.length > 0) {
    const fields = tree.members.map(([key, value]) => ({
      name: JSON.parse(key) as string,
      type: typeOfStructure(value, node),
    }));
    if (new Set(fields.map(({ name }) => name.toLowerCase())).size === fields.length) return structType(fields);
  }
  if (typeof tree === "string" && tree.startsWith('"')) {
    try {
      const cursor = new Cursor(JSON.parse(tree) as string);
      const { type } = parseType(cursor);
      if (cursor.peek().kind === "end") return type;
    } catch (error) {
      // Its place is in the structure's own text.
      throw new QueryError({ ...toDiagnostic(error), span: node.span });
    }
  }
  throw invalidQuery(
    "A structure is a type's name, an array of one structure, or an object of them with distinct keys.",
    node.span,
  );
}

/** `json_transform(json, structure)` under any of its names. */
export function bindTransform(node: CallNode, bind: Bind): Expr {
  const { name, args, span } = node;
  const [json, structure] = [bind(args[0]!), bind(args[1]!)];
  if (typeof structure.constant !== "string") throw invalidQuery(`${name} needs a constant structure.`, span);
  const type = typeOfStructure(parseTree(evaluate(callScalar("json", [structure], span), undefined) as string), node);
  const fn = transforming(type, name.endsWith("_strict") ? "strict" : "lenient", LIBRARY.cast);
  return apply({ ...fn, name, identity: name }, [castTo(json.expr, JSON_TYPE), castTo(structure.expr, VARCHAR)], span);
}

/** Functions that only the expansions below call, under names that are no identifiers. */
export const JSON_STEPS = {
  "json_each rows": EACH_ROWS,
  "json_tree rows": TREE_ROWS,
  "json_group_object entries": objectOfEntries,
};

export function bindStep({ name, args, span }: CallNode, bind: Bind): Expr {
  const operands = args.map((arg) => bind(arg));
  const overloads = JSON_STEPS[name as keyof typeof JSON_STEPS](operands, LIBRARY);
  const fn = located(span, () => resolveAmong(name.split(" ")[0]!, overloads, operands));
  return apply(fn, castToParams(operands, fn.params), span);
}

export function groupArray(node: CallNode): Expression {
  return call("to_json", [{ ...node, name: "list" }], node.span);
}

export function groupObject(node: CallNode): Expression {
  const { args, span } = node;
  const entry = call("row", [cast(args[0]!, simpleType("VARCHAR"), span), args[1]!], span);
  return call("json_group_object entries", [{ ...node, name: "list", args: [entry] }], span);
}

export function groupStructure(node: CallNode): Expression {
  const { span } = node;
  return call("json_extract", [call("json_structure", [groupArray(node)], span), number(0, span)], span);
}
