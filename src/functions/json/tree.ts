// JSON for the host functions. They are given canonical text, so a scalar or a key can stay as the text that it is.
import { QueryError } from "../../types/diagnostic.ts";
import type { Path, Step } from "./path.ts";

export type Member = [key: string, value: Tree];
export interface JsonObject {
  readonly members: Member[];
}
export type Tree = string | Tree[] | JsonObject;

const MAX_JSON_DEPTH = 1000;

const SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|[^,\]}]*/sy;

export function isObject(tree: Tree | undefined): tree is JsonObject {
  return typeof tree === "object" && !Array.isArray(tree);
}

export function checkDepth(depth: number): void {
  if (depth <= MAX_JSON_DEPTH) return;
  const message = `This function takes JSON that is nested at most ${MAX_JSON_DEPTH.toLocaleString("en")} levels deep.`;
  throw new QueryError({ code: "limit-exceeded", message });
}

export function parseTree(text: string): Tree {
  let at = 0;
  const scalar = (): string => {
    SCALAR.lastIndex = at;
    SCALAR.test(text);
    return text.slice(at, (at = SCALAR.lastIndex));
  };
  const parse = (depth: number): Tree => {
    const isArray = text[at] === "[";
    if (!isArray && text[at] !== "{") return scalar();
    checkDepth(depth);
    const children: (Tree | Member)[] = [];
    if (text[at + 1] === (isArray ? "]" : "}")) at++;
    else {
      do {
        at++;
        const key = isArray ? undefined : scalar();
        if (key !== undefined) at++;
        children.push(key === undefined ? parse(depth + 1) : [key, parse(depth + 1)]);
      } while (text[at] === ",");
    }
    at++;
    return isArray ? (children as Tree[]) : { members: children as Member[] };
  };
  return parse(1);
}

export function printTree(tree: Tree): string {
  if (typeof tree === "string") return tree;
  let text = "";
  if (isObject(tree)) for (const [key, value] of tree.members) text += `${text && ","}${key}:${printTree(value)}`;
  else for (const element of tree) text += (text && ",") + printTree(element);
  return isObject(tree) ? `{${text}}` : `[${text}]`;
}

export function childrenOf(tree: Tree): Tree[] {
  return typeof tree === "string" ? [] : isObject(tree) ? tree.members.map(([, value]) => value) : tree;
}

/** The canonical text of a string. */
export function quoteKey(key: string): string {
  const quoted = JSON.stringify(key);
  if (!quoted.includes("\\u")) return quoted;
  return quoted.replaceAll(/\\(?:u(....)|.)/g, (all, digits?: string) => (digits ? `\\u${digits.toUpperCase()}` : all));
}

/** The first value of each key. */
export function membersByKey(tree: Tree | undefined): Map<string, Tree> {
  return new Map(isObject(tree) ? tree.members.toReversed() : []);
}

/** Where a step leads among the children, which may be past them. Undefined if it does not fit this kind of value. */
export function positionOf(tree: Tree, { key, index }: Step): number | undefined {
  if (Array.isArray(tree))
    return index === Infinity ? tree.length : index !== undefined && index < 0 ? index + tree.length : index;
  if (!isObject(tree) || key === undefined) return undefined;
  const wanted = quoteKey(key);
  const position = tree.members.findIndex(([own]) => own === wanted);
  return position < 0 ? tree.members.length : position;
}

/** The value and all inside it, a level at a time. */
export function descendantsOf(tree: Tree): Tree[] {
  const found = [tree];
  for (const each of found) for (const child of childrenOf(each)) found.push(child);
  return found;
}

function takeStep(tree: Tree, step: Step, position: number, path: Path): Tree[] {
  if (step.every === "**") return descendantsOf(tree).slice(Number(position === path.length - 1));
  // `..*` takes elements as well as members.
  const takesAny = step.every === "{" && path[position - 1]?.every === "**";
  if (step.every) return takesAny || isObject(tree) === (step.every === "{") ? childrenOf(tree) : [];
  const at = positionOf(tree, step);
  const child = at === undefined ? undefined : childrenOf(tree)[at];
  return child === undefined ? [] : [child];
}

export function follow(root: Tree, path: Path): Tree[] {
  // `flatMap` would take several times as long.
  const takeAll = (trees: Tree[], step: Step, position: number): Tree[] => {
    const found: Tree[] = [];
    for (const tree of trees) for (const next of takeStep(tree, step, position, path)) found.push(next);
    return found;
  };
  return path.reduce(takeAll, [root]);
}

export function kindOf(tree: Tree): string {
  if (typeof tree !== "string") return isObject(tree) ? "OBJECT" : "ARRAY";
  if (/^-?\d+$/.test(tree)) {
    const value = BigInt(tree);
    if (value >= -(2n ** 63n) && value < 2n ** 64n) return value < 0n ? "BIGINT" : "UBIGINT";
  }
  return tree[0] === '"' ? "VARCHAR" : tree === "null" ? "NULL" : /^[tf]/.test(tree) ? "BOOLEAN" : "DOUBLE";
}
