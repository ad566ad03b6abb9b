import { quoteName } from "../../../types/names/keywords.ts";
import type { CallNode, Expression, LambdaNode, OperatorNode } from "../ast.ts";
import { call } from "../nodes.ts";
import { lambda } from "../parse/nested.ts";

type NameOf = (node: Expression) => string;

/** `[result FOR x, i IN list IF condition]` as DuckDB spells it in the name of a column. */
function comprehensionCalls({ args, span }: OperatorNode): Expression {
  const [list, result, condition] = args as [Expression, LambdaNode, LambdaNode];
  const pair = { ...call("struct_pack", [condition.body, result.body], span), names: ["filter", "result"] };
  const field = (text: string): Expression =>
    lambda(
      ["elem"],
      call(
        "struct_extract",
        [
          { kind: "name", parts: ["elem"], span },
          { kind: "string", text, span },
        ],
        span,
      ),
      span,
    );
  const pairs = call("list_apply", [list, lambda(result.params, pair, span)], span);
  return call("list_apply", [call("list_filter", [pairs, field("filter")], span), field("result")], span);
}

/** The name of a column, if its operator is one of the nested types' own. */
export function nestedOperatorName(node: OperatorNode, nameOf: NameOf): string | undefined {
  const { operator, args } = node;
  const name = (position: number): string => nameOf(args[position]!);
  if (operator.endsWith(" ANY")) return `(${name(0)} ${operator}(SELECT unnest(${name(1)})))`;
  switch (operator) {
    case "ARRAY":
      return `(ARRAY[${args.map(nameOf).join(", ")}])`;
    case "FOR":
      return nameOf(comprehensionCalls(node));
    case ".":
      return `(${name(0)}).${quoteName((args[1] as { text: string }).text)}`;
    case "[]":
    case "[:]": {
      const boundName = (bound: Expression, i: number): string =>
        nameOf(bound) !== "list_value()" ? nameOf(bound) : i === 1 && args.length === 4 ? "-" : "";
      return `${name(0)}[${args.slice(1).map(boundName).join(":")}]`;
    }
    default:
      return undefined;
  }
}

export function lambdaName({ params, body, hasArrow }: LambdaNode, nameOf: NameOf): string {
  const names = params.map(quoteName).join(", ");
  if (!hasArrow) return `(lambda ${names}: ${nameOf(body)})`;
  return `(${params.length > 1 ? `"row"(${names})` : names} -> ${nameOf(body)})`;
}

export function argumentNames({ args, names }: Pick<CallNode, "args" | "names">, nameOf: NameOf): string[] {
  return args.map((arg, i) => (typeof names?.[i] === "string" ? `${quoteName(names[i])} := ` : "") + nameOf(arg));
}
