import { listType, mapType, someType, structType } from "../../../types/nested-type.ts";
import { type Parts, uniteParts } from "../../../types/parts.ts";
import { type SqlType, typeName } from "../../../types/sql-type.ts";
import { uniqueNames } from "../../../types/names/unique-names.ts";
import { check } from "../../binary/errors.ts";
import { annotationOf, type Leaf, leafOf, opaque } from "./leaf.ts";
import type { Struct } from "../thrift.ts";

export const MAX_NESTING = 100;
const REQUIRED = 0;
const REPEATED = 2;

/** The greatest levels that the entries of a node can have. */
export interface Levels {
  /** An entry at this level or above has a value here, and one below it a NULL here or further out. */
  readonly definition: number;
  /** The number of lists around it. */
  readonly repetition: number;
}

/** How a value is made of leaves, with the groups that only wrap a list's elements left out. A MAP is a list. `id` is a field id. */
export type Shape = Levels & { readonly type: SqlType; readonly id?: number | undefined; readonly isSkipped?: true } & (
    | { readonly kind: "leaf"; readonly leaf: Leaf; readonly leafIndex: number }
    | { readonly kind: "struct" | "list"; readonly children: readonly Shape[] }
  );

export type LeafShape = Extract<Shape, { kind: "leaf" }>;

export interface SchemaNode extends Levels {
  readonly element: Struct;
  readonly name: string;
  readonly isRepeated: boolean;
  /** The position of its first chunk in each row group. */
  readonly leafIndex: number;
  readonly children: readonly SchemaNode[];
  /** Missing in a group. */
  readonly leaf: Leaf | undefined;
}

/** The elements list the tree depth first. */
export function schemaTree(elements: readonly Struct[], binaryAsString = false): SchemaNode {
  let [next, leafCount] = [0, 0];
  const read = (depth: number, outer: Levels): SchemaNode => {
    const element = elements[next++];
    check(element, "the schema ends early");
    check(depth <= MAX_NESTING, `the schema is nested more than ${MAX_NESTING} deep`);
    const occurs = depth > 0 ? (element.natural(3) ?? REQUIRED) : REQUIRED;
    const isRepeated = occurs === REPEATED;
    const levels = {
      definition: outer.definition + Number(occurs !== REQUIRED),
      repetition: outer.repetition + Number(isRepeated),
    };
    const leafIndex = leafCount;
    const children: SchemaNode[] = [];
    for (let left = element.natural(5) ?? 0; left > 0; left--) children.push(read(depth + 1, levels));
    check(depth > 0 || children.length > 0, "it has no columns");
    const leaf = children.length === 0 ? leafOf(element, binaryAsString) : undefined;
    if (leaf) leafCount++;
    return { ...levels, element, name: element.text(4) ?? "", isRepeated, leafIndex, children, leaf };
  };
  return read(0, { definition: 0, repetition: 0 });
}

/** The shape with the fields of structs skipped that have none of the parts. A map keeps its keys, which must not be NULL. */
export function narrowedShape(shape: Shape, parts: Parts): Shape {
  if (shape.kind === "leaf" || parts === "all") return shape;
  const wanted = shape.type.id === "MAP" ? [uniteParts(parts[0], ["all"])] : parts;
  // Where a node's values begin, and which are NULL, is known only from a leaf beneath it.
  const read = wanted.some(Boolean) ? wanted : [[]];
  const children = shape.children.map((child, i): Shape =>
    read[i] ? narrowedShape(child, read[i]) : { ...child, isSkipped: true },
  );
  return { ...shape, children };
}

export function leavesOf(shape: Shape): LeafShape[] {
  if (shape.isSkipped) return [];
  return shape.kind === "leaf" ? [shape] : shape.children.flatMap(leavesOf);
}

/** A type with a part that cannot be read cannot be read at all. */
export function readableType({ type }: Shape): SqlType {
  return someType(type, ({ id }) => id === "OPAQUE") ? opaque(typeName(type)) : type;
}

/** A repeated node that no group calls a list is a list by itself. */
export function shapeOfNode(node: SchemaNode): Shape {
  const item = shapeOfItem(node);
  return { ...(node.isRepeated ? listOf(node, item, listType(item.type)) : item), id: node.element.natural(9) };
}

function listOf(repeated: SchemaNode, item: Shape, type: SqlType): Shape {
  const { definition, repetition } = repeated;
  return { kind: "list", type, definition: definition - 1, repetition: repetition - 1, children: [item] };
}

/** Of one occurrence of the node. */
function shapeOfItem(node: SchemaNode): Shape {
  const { element, name, children, leaf, leafIndex, definition, repetition } = node;
  if (leaf) return { kind: "leaf", type: leaf.type, definition, repetition, leaf, leafIndex };
  const [first] = children as [SchemaNode];
  const annotation = annotationOf(element);
  if (annotation === "VARIANT") return { ...structOf(node), type: opaque("VARIANT") };
  if (children.length > 1 || !first.isRepeated) return structOf(node);
  const isMap = annotation === "MAP" || [element, first.element].some((each) => annotationOf(each) === "MAP_KEY_VALUE");
  if (isMap && first.children.length === 2) {
    const entry = structOf(first);
    const type = mapType(entry.children[0]!.type, entry.children[1]!.type);
    return listOf(first, { ...entry, type: type.element }, type);
  }
  if (annotation !== "LIST" && !isMap) return structOf(node);
  // In the lists of early writers the repeated group is the item, and not a wrapper around it.
  const isWrapper = first.children.length === 1 && first.name !== "array" && first.name !== `${name}_tuple`;
  const item = isWrapper ? shapeOfNode(first.children[0]!) : shapeOfItem(first);
  return listOf(first, item, listType(item.type));
}

function structOf(node: SchemaNode): Exclude<Shape, LeafShape> {
  const names = uniqueNames(node.children.map(({ name }) => name));
  const children = node.children.map(shapeOfNode);
  const type = structType(children.map((child, i) => ({ name: names[i]!, type: child.type })));
  return { kind: "struct", type, definition: node.definition, repetition: node.repetition, children };
}
