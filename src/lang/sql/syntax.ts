import type { Span } from "../../types/diagnostic.ts";
import type { Expression } from "./ast.ts";

/** Any object in a syntax tree. Those that are expressions can be told by their `kind`. */
type Part = Expression | { readonly kind?: undefined };

/** The expressions in a tree, outermost first. `enters` says whether to look inside one. */
export function* expressionsIn(
  syntax: unknown,
  enters: (node: Expression) => boolean = () => true,
): Generator<Expression> {
  if (typeof syntax !== "object" || syntax === null) return;
  const part = syntax as Part;
  if (part.kind !== undefined) yield part;
  if (part.kind !== undefined && !enters(part)) return;
  for (const child of Object.values(syntax)) yield* expressionsIn(child, enters);
}

/** A copy of a tree in which each expression that `replace` has an answer for is replaced, outermost first. */
export function replaceIn<T>(syntax: T, replace: (node: Expression) => Expression | undefined): T {
  if (typeof syntax !== "object" || syntax === null) return syntax;
  if (Array.isArray(syntax)) return syntax.map((item: unknown) => replaceIn(item, replace)) as T;
  const part = syntax as Part;
  const replacement = part.kind === undefined ? undefined : replace(part);
  return (replacement ??
    Object.fromEntries(Object.entries(syntax).map(([key, child]) => [key, replaceIn(child, replace)]))) as T;
}

/** A copy in which every node has the one span. */
export function relocate<Syntax>(syntax: Syntax, span: Span): Syntax {
  return JSON.parse(JSON.stringify(syntax, (key, value: unknown) => (key === "span" ? span : value))) as Syntax;
}

/** Equal for expressions that are written alike, wherever they stand. */
export function syntaxKey(expression: Expression): string {
  return JSON.stringify(expression, (key, value: unknown) => {
    if (key === "parts") return String(value).toLowerCase();
    return key === "span" || key === "tagLength" ? undefined : value;
  });
}

/** Replaces the outermost expressions for which `change` gives one. It leaves the queries inside them alone. */
export function mapExpressions<Syntax>(syntax: Syntax, change: (node: Expression) => Expression | undefined): Syntax {
  if (typeof syntax !== "object" || syntax === null) return syntax;
  const { kind } = syntax as { kind?: string };
  if (kind === "query") return syntax;
  const replacement = kind && "span" in syntax ? change(syntax as unknown as Expression) : undefined;
  if (replacement) return replacement as Syntax;
  let copy: Syntax | undefined;
  for (const key in syntax) {
    const part = key === "span" ? syntax[key] : mapExpressions(syntax[key], change);
    if (part !== syntax[key]) (copy ??= Object.assign(Array.isArray(syntax) ? [] : {}, syntax))[key] = part;
  }
  return copy ?? syntax;
}

/** The outermost expressions that pass `test`, outside any query. */
export function findExpressions(syntax: unknown, test: (node: Expression) => boolean): Expression[] {
  const found: Expression[] = [];
  mapExpressions(syntax, (node) => {
    if (!test(node)) return undefined;
    found.push(node);
    return node;
  });
  return found;
}
