// Gives `callProgram`, which makes a typed program an expression like any other.
import type { Expr } from "../../../expr/expr.ts";
import type { BoundScalar } from "../../../functions/definition.ts";
import type { Kernel } from "../../../functions/kernel.ts";
import { checkedText, compactFloatText } from "../../../functions/casts/text.ts";
import type { IntegerElement } from "../../../jit/element.ts";
import { Exact } from "../../../jit/exact.ts";
import { Value } from "../../../jit/value.ts";
import type { Staged } from "../../../storage/staged/datum.ts";
import { copyOverrunning, Text } from "../../../storage/staged/text.ts";
import { type Span, unsupported } from "../../../types/diagnostic.ts";
import { BLOB, VARCHAR } from "../../../types/sql-type.ts";
import { apply } from "../../sql/bind/expressions/operand.ts";
import type { TypedProgram } from "../check.ts";
import { signatureOf } from "../definition.ts";
import { emitProgram } from "../emit.ts";
import type { Node } from "../graph.ts";
import type { Bytes, Runtime } from "../runtime.ts";
import type { Stored } from "../slice.ts";
import { isNumber, type NumberType, type ScalarType, type Type } from "../types.ts";
import { SQL_TYPES } from "./types.ts";

export interface CallOptions extends Pick<BoundScalar, "program" | "isShared"> {
  readonly span: Span;
}

/** `args` follow `typed.inputs`, and have been through `asInput`. */
export function callProgram(typed: TypedProgram, args: readonly Expr[], options: CallOptions): Expr {
  const { span, ...traits } = options;
  const type = columnType(typed.type, span);
  // No function cuts a string, so only a BLOB can bring in bytes that are not UTF-8.
  const mayNotBeText = type === "string" && args.some((arg) => arg.type.id === "BLOB");
  const emit = (k: Kernel, ...values: Staged[]): Staged => {
    const inputs = values.map((value, i) => fromSql(value, typed.inputs[i]!.type));
    const result = toSql(emitProgram(typed, runtimeOf(k), inputs, k.matters)!);
    return mayNotBeText ? k.callHost(checkedText, { params: [BLOB], returns: VARCHAR }, [result]) : result;
  };
  const params = args.map((arg) => arg.type);
  const identity = identityOf(typed);
  return apply({ name: "athena", identity, params, returns: SQL_TYPES[type], emit, ...traits }, args, span);
}

export function columnType(type: Type, span: Span): ScalarType {
  if (isNumber(type) || type === "string") return type;
  throw unsupported(`A column of the type ${type}`, span);
}

export function fromSql(value: Staged, type: Type): Value | Bytes {
  if (value instanceof Text) return value;
  return value instanceof Exact ? value.to(type as IntegerElement) : (value as Value).to(type as NumberType);
}

export function toSql(value: Stored): Staged {
  if (!(value instanceof Value)) return Text.of(value.data, value.length);
  return value.element === "f32" || value.element === "f64" ? value : Exact.of(value);
}

function runtimeOf(k: Kernel): Runtime {
  return {
    b: k.b,
    data: (bytes) => k.data(bytes),
    allocate: (bytes) => k.allocate(bytes),
    fail: (condition, code, message, span) => k.fail(condition, code, message, span),
    floatText(x) {
      const signature = { params: [SQL_TYPES[x.element as NumberType]], returns: VARCHAR };
      const { data, length } = k.callHost(compactFloatText, signature, [x]) as Text;
      // In a loop, the next call overwrites a short result.
      const copy = k.allocate(length);
      copyOverrunning(copy, data, length);
      return { data: copy, length };
    },
  };
}

/** What the program computes from its arguments, whatever its names, spacing and unused statements. */
function identityOf({ schedule }: TypedProgram): string {
  const positions = new Map(schedule.live.map(({ id }, position) => [id, position]));
  const list = (nodes: readonly Node[]): unknown[] => nodes.map(({ id }) => positions.get(id));
  const operation = (node: Node): unknown => {
    switch (node.kind) {
      case "input":
        return null;
      case "constant":
        return [node.value].flat().map(String);
      case "call":
        return signatureOf(node.fn.name, node.fn.params);
      case "branch":
        return node.arms.map(({ results }) => list(results));
      case "result":
        return node.index;
    }
  };
  const steps = schedule.live.map((node) => [node.type, operation(node), ...list(node.args)]);
  return JSON.stringify([steps, list(schedule.main.results)]);
}
