// Functions that need more than their arguments' values: the syntax, the settings, or a form of their own.
import { attempt } from "../../../../expr/attempt.ts";
import { type Expr, isVolatile, literal } from "../../../../expr/expr.ts";
import { foldConstants } from "../../../../expr/fold.ts";
import { shownSetting } from "../../../../types/settings.ts";
import { invalidQuery, typeMismatch, unsupported } from "../../../../types/diagnostic.ts";
import { BIGINT, BOOLEAN, VARCHAR } from "../../../../types/sql-type.ts";
import type { NestedValue } from "../../../../types/value.ts";
import type { CallNode, Expression } from "../../ast.ts";
import { expressionName } from "../../names/expression.ts";
import { operator } from "../../nodes.ts";
import { sameName } from "../scope.ts";
import type { Bind, Clause } from "./expression.ts";
import { bindStep, bindTransform, groupArray, groupObject, groupStructure, JSON_STEPS } from "./json.ts";
import { callScalar, castTo, conditional, type Operand, operandOf, unify } from "./operand.ts";

interface SpecialForm {
  /** How many arguments it may have. */
  readonly arities: readonly number[];
  bind(node: CallNode, bind: Bind, clause: Clause): Expr;
}

const SPECIAL_FORMS = new Map<string, SpecialForm>([
  ["try", { arities: [1], bind: bindTry }],
  ["alias", { arities: [1], bind: bindAlias }],
  ["switch", { arities: [1, 2, 3], bind: bindSwitch }],
  ["current_setting", { arities: [1], bind: bindSetting }],

  ...["json_transform", "from_json"]
    .flatMap((name) => [name, `${name}_strict`])
    .map((name): [string, SpecialForm] => [name, { arities: [2], bind: bindTransform }]),
  ...["~~", "!~~", "~~*", "!~~*", "~~~", "^@", "^"].map((name): [string, SpecialForm] => [
    name,
    macro(2, ({ args, span }) => operator(name, args, span)),
  ]),
  ...Object.keys(JSON_STEPS).map((name): [string, SpecialForm] => [name, { arities: [1, 2], bind: bindStep }]),
  ["json_group_array", macro(1, groupArray)],
  ["json_group_object", macro(2, groupObject)],
  ["json_group_structure", macro(1, groupStructure)],
]);

function macro(count: number, expand: (node: CallNode) => Expression): SpecialForm {
  return { arities: [count], bind: (node, bind) => bind(expand(node)).expr };
}

/** Undefined for any other function. */
export function bindSpecialForm(node: CallNode, clause: Clause, bind: Bind): Expr | undefined {
  const form = SPECIAL_FORMS.get(node.name);
  if (!form || form.arities.includes(node.args.length)) return form?.bind(node, bind, clause);
  const message = `${node.name} cannot have ${node.args.length} arguments.`;
  throw typeMismatch(message, node.span);
}

function bindTry({ args, span }: CallNode, bind: Bind, clause: Clause): Expr {
  // These are computed elsewhere, where their errors could not be caught.
  const inside = { ...clause, name: "TRY", aggregation: undefined, windows: undefined, subqueries: undefined };
  const lambdaParameters = clause.lambdaParameters?.map((each) =>
    each.clause === clause.name ? { ...each, clause: inside.name } : each,
  );
  const { expr } = bind(args[0]!, { ...inside, lambdaParameters });
  if (isVolatile(expr)) throw invalidQuery("TRY cannot hold a volatile function.", span);
  return foldConstants(attempt(expr));
}

function bindAlias({ args: [arg], span }: CallNode, bind: Bind): Expr {
  const { expr } = bind(arg!);
  const isColumn = expr.kind === "column" && arg!.kind === "name";
  if (!isColumn && arg!.kind !== "cast") throw unsupported("alias of anything but a column or a cast", span);
  return literal(isColumn ? expr.name : expressionName(arg!), VARCHAR, span);
}

/** `switch([key,] map[, otherwise])` is a CASE over the entries of a constant map. The key is TRUE if left out. */
function bindSwitch({ args, span }: CallNode, bind: Bind): Expr {
  const operands = args.map((arg) => bind(arg));
  if (operands[0]!.type.id === "MAP") operands.unshift(operandOf(literal(true, BOOLEAN, span)));
  const [key, cases, otherwise] = operands as [Operand, Operand?, Operand?];
  const map = cases?.type;
  if (map?.id !== "MAP" || !cases?.constant || operands.length > 3)
    throw invalidQuery("switch needs a constant map.", span);
  const type = unify([{ type: map.value }, ...operands.slice(2)], "switch", span);
  const branches = (cases.constant as readonly NestedValue[]).flatMap(([when, then]) => [
    callScalar("=", [key, operandOf(literal(when!, map.key, span))], span),
    castTo(literal(then!, map.value, span), type),
  ]);
  const last = otherwise ? castTo(otherwise.expr, type) : literal(null, type, span);
  return branches.length > 0 ? conditional("case", [...branches, last], type, span) : last;
}

function bindSetting({ args, span }: CallNode, bind: Bind, { environment }: Clause): Expr {
  const { constant } = bind(args[0]!);
  if (typeof constant !== "string") throw invalidQuery("current_setting needs a constant name.", span);
  const [name, value] = Object.entries(environment.context.settings).find(([known]) => sameName(known, constant)) ?? [];
  if (name === undefined) throw unsupported(`The setting "${constant}"`, span);
  const shown = shownSetting(name, value);
  if (typeof shown === "number") return literal(BigInt(shown), BIGINT, span);
  return literal(shown, typeof shown === "boolean" ? BOOLEAN : VARCHAR, span);
}
