import { castCost } from "../../../functions/coercion.ts";
import type { Argument } from "../../../functions/definition.ts";
import { invalidQuery, type Span, typeMismatch } from "../../../types/diagnostic.ts";
import { typeName } from "../../../types/sql-type.ts";
import type { CallNode, Expression, FunctionTable, Identifier, QueryNode } from "../ast.ts";
import { checkNames } from "../bind/binder.ts";
import type { Environment } from "../bind/environment.ts";
import { bindExpression, type Clause, constantClause } from "../bind/expressions/expression.ts";
import { sameName, type Scope } from "../bind/scope.ts";
import type { BindContext } from "../context.ts";
import { checkLimit } from "../limits.ts";
import { bareName, call, cast, item, selectQuery, text } from "../nodes.ts";
import type { MacroOverload } from "../statements/ast.ts";
import { expressionsIn, relocate, replaceIn, syntaxKey } from "../syntax.ts";

/** An overload that a call could mean, with an argument for each of its parameters. */
interface Candidate {
  readonly overload: MacroOverload;
  readonly args: readonly Expression[];
}

interface MacroCall {
  readonly name: string;
  readonly overloads: readonly MacroOverload[];
  readonly args: readonly Expression[];
  readonly named: ReadonlyMap<string, Expression>;
  readonly span: Span;
}

/** Subqueries are bound ahead of their expressions and known by their nodes, so an expansion that has one is kept. */
const expansionsByScope = new WeakMap<Scope, Map<string, Expression>>();

function candidatesFor({ overloads, args, named, span }: MacroCall): Candidate[] {
  return overloads.flatMap((overload) => {
    const { parameters } = overload;
    const rest = parameters.slice(args.length);
    const others = rest.map(
      ({ name, default: value }) => named.get(name.toLowerCase()) ?? (value && relocate(value, span)),
    );
    const fits =
      args.length <= parameters.length &&
      rest.filter(({ name }) => named.has(name.toLowerCase())).length === named.size &&
      others.every((arg) => arg !== undefined);
    return fits ? { overload, args: [...args, ...(others as Expression[])] } : [];
  });
}

/** An untyped parameter takes anything, but less gladly than a typed one that fits. */
const UNTYPED_COST = 10_000;

function choose(macroCall: MacroCall, typeOf: (arg: Expression) => Argument): Candidate {
  const costOf = ({ overload, args }: Candidate): number =>
    overload.parameters.reduce((sum, { type }, i) => sum + (type ? castCost(typeOf(args[i]!), type) : UNTYPED_COST), 0);
  const candidates = candidatesFor(macroCall);
  const costs = candidates.map(costOf);
  const least = Math.min(...costs);
  if (least < Infinity && costs.indexOf(least) === costs.lastIndexOf(least)) return candidates[costs.indexOf(least)]!;
  const forms = macroCall.overloads.map(
    ({ parameters }) =>
      `(${parameters.map(({ name, type }) => (type ? `${name} ${typeName(type)}` : name)).join(", ")})`,
  );
  const message = `${least < Infinity ? "More than one" : "No"} form of the macro ${macroCall.name} takes these arguments.`;
  throw typeMismatch(message, macroCall.span, `It takes ${forms.join(", ")}.`);
}

/** The body, which takes the span of the call, with the arguments in it. */
function expand({ overload: { parameters, body }, args }: Candidate, span: Span): MacroOverload["body"] {
  const values = parameters.map(({ name, type }, i): [string, Expression] => [
    name.toLowerCase(),
    type ? cast(args[i]!, { type, spelling: typeName(type) }, span) : args[i]!,
  ]);
  return withArguments(relocate(body, span), new Map(values));
}

function withArguments<T>(syntax: T, args: ReadonlyMap<string, Expression>): T {
  return replaceIn(syntax, (node) => {
    const { span } = node;
    if (node.kind === "lambda") {
      const visible = [...args].filter(([name]) => !node.params.some((param) => sameName(param, name)));
      // A parameter gives up its name where it would hide one that an argument reads.
      const read = visible.flatMap(([, arg]) =>
        [...expressionsIn(arg)].flatMap((part) => (part.kind === "name" ? part.parts[0]! : [])),
      );
      const params = node.params.map((param) => (read.some((name) => sameName(name, param)) ? `${param}'` : param));
      const renamed = node.params.flatMap((param, i): [string, Expression][] =>
        param === params[i] ? [] : [[param.toLowerCase(), bareName(params[i]!, span)]],
      );
      return { ...node, params, body: withArguments(node.body, new Map([...visible, ...renamed])) };
    }
    const arg = node.kind === "name" ? args.get(node.parts[0]!.toLowerCase()) : undefined;
    if (!arg || node.kind !== "name") return undefined;
    return node.parts.slice(1).reduce((whole, field) => call("struct_extract", [whole, text(field, span)], span), arg);
  });
}

/** Gives columns their tables' names, so that a subquery in the macro does not take them for its own. */
function qualified(arg: Expression, { scope, lambdaParameters }: Clause): Expression {
  return replaceIn(arg, (node) => {
    if (node.kind === "subquery" || node.kind === "lambda") return node;
    if (node.kind !== "name" || node.parts.length > 1 || lambdaParameters?.length) return undefined;
    const [entry, ...others] = scope.matches(node);
    return entry?.table === undefined || others.length > 0 ? node : { ...node, parts: [entry.table, ...node.parts] };
  });
}

function macroCalled(node: CallNode, { environment: { context }, scope }: Clause): MacroCall | undefined {
  const { name, names, span } = node;
  // In `s.f(x)`, `s` may be a schema instead of the first argument.
  const [first] = node.args;
  const path = node.isDotted && first?.kind === "name" && scope.matches(first).length === 0 ? first.parts : undefined;
  const inSchema = path && context.macro("macro", name, path);
  const overloads = inSchema ?? context.macro("macro", name, []);
  if (!overloads) return undefined;
  const written = node.args.map((value, i) => ({ name: names?.[i], value })).slice(inSchema ? 1 : 0);
  const named = new Map(written.flatMap((arg) => (arg.name ? [[arg.name.toLowerCase(), arg.value] as const] : [])));
  const args = written.filter((arg) => !arg.name).map(({ value }) => value);
  if (written.slice(0, args.length).some((arg) => arg.name) || args.length + named.size < written.length)
    throw invalidQuery("Named arguments come last, and each only once.", span);
  return { name, overloads, args, named, span };
}

function expandCall(node: CallNode, macroCall: MacroCall, candidate: Candidate, clause: Clause): Expression {
  const hasSubquery = (syntax: unknown): boolean => [...expressionsIn(syntax)].some(({ kind }) => kind === "subquery");
  if (!hasSubquery(candidate.overload.body))
    return withModifiers(node, expand(candidate, macroCall.span) as Expression);
  const known =
    expansionsByScope.get(clause.scope) ?? expansionsByScope.set(clause.scope, new Map()).get(clause.scope)!;
  const key = `${macroCall.overloads.indexOf(candidate.overload)} ${syntaxKey(node)}`;
  const args = candidate.args.map((arg) => qualified(arg, clause));
  if (!known.has(key))
    known.set(key, withModifiers(node, expand({ ...candidate, args }, macroCall.span) as Expression));
  return known.get(key)!;
}

/** A macro for an aggregate can be given a window. */
function withModifiers({ name, over, distinct, filter, orderBy, span }: CallNode, body: Expression): Expression {
  if (distinct || filter || orderBy)
    throw invalidQuery(`DISTINCT, FILTER and ORDER BY cannot be given to the macro ${name}.`, span);
  if (!over) return body;
  if (body.kind !== "call") throw invalidQuery(`OVER needs an aggregate, which the macro ${name} is not.`, span);
  return { ...body, over };
}

/** What a call stands for, if it is of a macro. */
export function expandMacro(
  node: CallNode,
  clause: Clause,
  typeOf: (arg: Expression) => Argument,
): Expression | undefined {
  const macroCall = macroCalled(node, clause);
  return macroCall && expandCall(node, macroCall, choose(macroCall, typeOf), clause);
}

/** All that the macros in a clause could stand for, outside its subqueries. */
export function expansionsIn(syntax: unknown, clause: Clause, depth = 0): Expression[] {
  const found: Expression[] = [];
  for (const node of clause.environment.context.hasMacros
    ? expressionsIn(syntax, ({ kind }) => kind !== "subquery")
    : []) {
    if (node.kind === "subquery") found.push(...expansionsIn(node.operand, clause, depth));
    if (depth > 0) clause.environment.budget.spend("terms", node.span);
    const macroCall = node.kind === "call" && macroCalled(node, clause);
    if (!macroCall) continue;
    checkLimit("depth", depth, node.span);
    const expansions = candidatesFor(macroCall).map((candidate) => expandCall(node, macroCall, candidate, clause));
    found.push(...expansions, ...expansionsIn(expansions, clause, depth + 1));
  }
  return found;
}

/** The query that a table function stands for, if it is a macro. */
export function expandTableMacro(node: FunctionTable, environment: Environment): QueryNode | undefined {
  const { name, path = [], args, span } = node;
  const overloads = environment.context.macro("table macro", name, path);
  if (!overloads) return undefined;
  const named = new Map(node.named.map((arg) => [arg.name, arg.value]));
  const clause = constantClause("an argument of a table macro", environment);
  return expand(
    choose({ name, overloads, args, named, span }, (arg) => bindExpression(arg, clause)),
    span,
  ) as QueryNode;
}

/** Finds what would be wrong whatever the arguments were. */
export async function checkMacro(
  name: Identifier,
  overloads: readonly MacroOverload[],
  context: BindContext,
): Promise<void> {
  const { span } = name;
  const forms = overloads.map(({ parameters }) => parameters.map(({ type }) => (type ? typeName(type) : "?")).join());
  if (new Set(forms).size < forms.length) throw invalidQuery("Two forms of the macro take the same arguments.", span);
  for (const overload of overloads) {
    const { parameters, body } = overload;
    if (new Set(parameters.map((each) => each.name.toLowerCase())).size < parameters.length)
      throw invalidQuery("Two parameters of the macro have the same name.", span);
    if (parameters.some((each, i) => !each.default && parameters[i - 1]?.default))
      throw invalidQuery("Parameters with defaults must come last.", span);
    for (const node of expressionsIn(overload))
      if (node.kind === "parameter") throw invalidQuery("A macro cannot hold a statement's parameter.", node.span);
    if (body.kind === "query") continue;
    const nulls = parameters.map((each): Expression => each.default ?? { kind: "keyword", value: null, span });
    const expression = expand({ overload, args: nulls }, body.span) as Expression;
    await checkNames(selectQuery([item(expression, "value")], span), context);
  }
}
