import type { Span } from "../../../types/diagnostic.ts";
import type { CallNode, Expression, Identifier, OrderItem } from "../ast.ts";
import type { Cursor } from "./cursor.ts";
import { parseExpression } from "./expression.ts";
import { syntaxError } from "./lexer.ts";
import { parseOrderBy } from "./query.ts";

export type BoundNode =
  | { readonly kind: "unbounded" | "current" }
  | { readonly kind: "preceding" | "following"; readonly offset: Expression };

export interface FrameNode {
  readonly unit: "rows" | "range" | "groups";
  readonly start: BoundNode;
  readonly end: BoundNode;
  readonly exclude: "current row" | "group" | "ties" | undefined;
}

/** What follows OVER. */
export interface WindowNode {
  /** A window of the WINDOW clause, until it is merged in. `OVER w` is that window, and `OVER (w …)` extends it. */
  readonly base?: (Identifier & { readonly isExtended: boolean }) | undefined;
  readonly partition: readonly Expression[];
  readonly order: readonly OrderItem[];
  readonly frame?: FrameNode | undefined;
}

interface NamedWindow {
  readonly name: string;
  readonly window: WindowNode;
}

const UNITS = ["rows", "range", "groups"] as const;

/** With OVER, these aggregates' names mean window functions. */
const WINDOW_NAMES: Readonly<Record<string, string>> = { first: "first_value", last: "last_value" };

/** Takes an OVER, if one follows the call. */
export function parseOver(cursor: Cursor, call: CallNode): CallNode {
  if (!cursor.accept("over")) return call;
  const over = cursor.at("(")
    ? parseWindow(cursor)
    : { base: { ...cursor.name(), isExtended: false }, partition: [], order: [] };
  const name = Object.hasOwn(WINDOW_NAMES, call.name) ? WINDOW_NAMES[call.name]! : call.name;
  return { ...call, name, over, span: cursor.spanFrom(call.span) };
}

export function parseNullTreatment(cursor: Cursor): CallNode["nulls"] {
  return (["ignore", "respect"] as const).find((word) => cursor.accept(word, "nulls"));
}

/** What follows WINDOW. A window may build on one before it. */
export function parseWindowClause(cursor: Cursor): NamedWindow[] {
  const windows: NamedWindow[] = [];
  cursor.list(() => {
    const { text, span } = cursor.name();
    const name = text.toLowerCase();
    if (windows.some((other) => other.name === name)) throw syntaxError(`The window "${text}" is defined twice.`, span);
    cursor.expect("as");
    windows.push({ name, window: merged(parseWindow(cursor), windows) });
  });
  return windows;
}

/** A copy of some syntax in which no OVER names one of `windows`. A subquery has already taken its own. */
export function withWindows<Syntax>(syntax: Syntax, windows: readonly NamedWindow[] | undefined): Syntax {
  if (!windows || syntax === undefined) return syntax;
  const inline = (key: string, value: unknown): unknown =>
    key === "over" && value ? merged(value as WindowNode, windows) : value;
  return JSON.parse(JSON.stringify(syntax), inline) as Syntax;
}

function merged(window: WindowNode, windows: readonly NamedWindow[]): WindowNode {
  const { base, partition, order, frame } = window;
  const named = base && windows.find(({ name }) => name === base.text.toLowerCase())?.window;
  if (!named) return window;
  if (!base.isExtended) return named;
  const refuse = (clause: string): never => {
    throw syntaxError(`The window "${base.text}" cannot be extended here, as it has ${clause}.`, base.span);
  };
  if (named.frame) refuse("a frame");
  if (named.partition.length > 0 && partition.length > 0) refuse("a PARTITION BY");
  if (named.order.length > 0 && order.length > 0) refuse("an ORDER BY");
  return { base: named.base, partition: [...named.partition, ...partition], order: [...named.order, ...order], frame };
}

function parseWindow(cursor: Cursor): WindowNode {
  cursor.expect("(");
  const hasBase = cursor.atName() && !["partition", ...UNITS].includes(cursor.peek().key);
  const base = hasBase ? { ...cursor.name(), isExtended: true } : undefined;
  const partition = cursor.accept("partition", "by") ? cursor.list(parseExpression) : [];
  const start = cursor.peek();
  const order = cursor.accept("order") ? parseOrderBy(cursor) : [];
  if (order[0]?.expression === "all") throw syntaxError("A window cannot be ordered by ALL.", cursor.spanFrom(start));
  const frame = parseFrame(cursor);
  cursor.expect(")");
  return { base, partition, order, frame };
}

function parseFrame(cursor: Cursor): FrameNode | undefined {
  const first = cursor.peek();
  const unit = cursor.acceptOneOf(...UNITS);
  if (!unit) return undefined;
  const hasEnd = cursor.accept("between");
  const start = parseBound(cursor, "preceding");
  if (hasEnd) cursor.expect("and");
  const end: BoundNode = hasEnd ? parseBound(cursor, "following") : { kind: "current" };
  checkDirection(start, end, cursor.spanFrom(first));
  return { unit, start, end, exclude: cursor.accept("exclude") ? parseExclusion(cursor) : undefined };
}

/** `outward` is the one way in which this end can be unbounded. */
function parseBound(cursor: Cursor, outward: "preceding" | "following"): BoundNode {
  if (cursor.accept("current", "row")) return { kind: "current" };
  if (cursor.accept("unbounded")) {
    cursor.expect(outward);
    return { kind: "unbounded" };
  }
  const offset = parseExpression(cursor);
  const kind = cursor.acceptOneOf("preceding", "following");
  if (!kind) throw cursor.unexpected("PRECEDING or FOLLOWING");
  return { kind, offset };
}

function checkDirection(start: BoundNode, end: BoundNode, span: Span): void {
  const sides = ["preceding", "current", "following"];
  if (end.kind !== "unbounded" && sides.indexOf(start.kind) > sides.indexOf(end.kind))
    throw syntaxError("The frame ends before it starts.", span);
}

function parseExclusion(cursor: Cursor): FrameNode["exclude"] {
  if (cursor.accept("no", "others")) return undefined;
  const excluded = cursor.accept("current", "row") ? "current row" : cursor.acceptOneOf("group", "ties");
  if (!excluded) throw cursor.unexpected("CURRENT ROW, GROUP, TIES or NO OTHERS");
  return excluded;
}
