import type { ScalarOverload } from "../functions/definition.ts";
import type { HostFunction, HostSignature, Kernel } from "../functions/kernel.ts";
import type { Builder } from "../jit/builder.ts";
import type { Operand, Value } from "../jit/value.ts";
import { bumpAllocate, bumpReset } from "../storage/memory/bump.ts";
import {
  type Datum,
  loadDatum,
  nullOf,
  type Packed,
  present,
  type Staged,
  storeDatum,
} from "../storage/staged/datum.ts";
import { layoutOfType, VIEW_BYTES } from "../storage/layout.ts";
import { type Address, type Memory, SEED_ADDRESS } from "../storage/memory/memory.ts";
import { Text } from "../storage/staged/text.ts";
import { bytesOfValue } from "../storage/values.ts";
import type { ErrorCode, Span } from "../types/diagnostic.ts";
import { isNested } from "../types/nested-type.ts";
import { representationOf, type SqlType } from "../types/sql-type.ts";
import { callHost, raise } from "./callbacks.ts";
import type { Stage } from "./stage.ts";
import { needsZone, type TimeZone, withZone, zoneNamed } from "../types/time/time-zone.ts";

/** Thrown on staging a function that needs the time zone, for a frame that was given none. */
export class ZoneUnknown extends Error {}

/** Gives a nested value its type, so that no function or source of rows has to. */
export function typed<Given extends Packed>(datum: Given, type: SqlType): Given {
  const { value } = datum;
  return value instanceof Text ? { ...datum, value: value.as(isNested(type) ? type : undefined) } : datum;
}

/** A function meets a nested value that is NULL or does not matter as an empty one, so its loops need no guard. */
function emptiedUnless(condition: Value, datum: Datum): Datum {
  const { value, valid } = datum;
  if (!(value instanceof Text) || !value.nested || condition.constant === 1) return datum;
  return { value: Text.select(condition, value, Text.empty(valid.b)), valid };
}

/** Branches around code that gives a string or a boolean. */
function onlyWhen(condition: Value, type: SqlType, apply: (guard: Value) => Datum): Datum {
  const { b } = condition;
  const fallback = nullOf(b, type);
  const flatten = ({ value, valid }: Datum): Value[] => [
    valid,
    ...(value instanceof Text ? value.values : [value as Value]),
  ];
  const variables = flatten(fallback).map((initial) => b.variable(initial));
  let result = fallback;
  b.if(condition, () => {
    result = apply(b.bool(true));
    flatten(result).forEach((part, i) => variables[i]!.set(part));
  });
  const [valid, ...parts] = variables.map((variable) => variable.get());
  return {
    value: result.value instanceof Text ? new Text(parts, result.value.transient) : parts[0]!,
    valid: result.valid.constant === undefined ? valid! : result.valid,
  };
}

export function writeSeed(heap: Memory, at: Address): void {
  const chosen = heap.view.getBigUint64(SEED_ADDRESS, true);
  if (chosen === 0n) return heap.write(at, crypto.getRandomValues(new Uint8Array(8)));
  heap.view.setBigUint64(at, chosen, true);
  // Knuth's multiplier, so that no two seeds lie on one short run of the generator's own steps.
  heap.view.setBigUint64(SEED_ADDRESS, (chosen * 6364136223846793005n + 2n) | 1n, true);
}

/** The `Kernel` of one call, which raises errors only for the rows where `matters` holds. */
export class CallKernel implements Kernel {
  readonly b: Builder;
  readonly matters: Value;
  /** False where the function has made its result NULL. */
  valid: Value;
  readonly stage: Stage;
  private readonly span: Span | undefined;
  private readonly tolerant: boolean;

  constructor(stage: Stage, matters: Value, span?: Span, tolerant = false) {
    this.b = stage.b;
    this.stage = stage;
    this.matters = matters;
    this.span = span;
    this.tolerant = tolerant;
    this.valid = stage.b.bool(true);
  }

  get zone(): TimeZone {
    const { zone } = this.stage.frame;
    if (zone === undefined) throw new ZoneUnknown("An expression needs a time zone, and has none");
    return zoneNamed(zone)!;
  }

  fail(condition: Value, code: ErrorCode, message: string, span = this.span): void {
    if (this.tolerant) return this.nullWhen(condition);
    const failed = condition.and(this.matters).and(this.valid);
    if (failed.constant === 0) return;
    if (this.stage.recover) return this.stage.recover(failed);
    this.stage.canFail = true;
    const failure = this.stage.frame.failures.push({ code, message, span }) - 1;
    this.b.if(failed.any().note("rare"), () => {
      raise(this.b, failure);
      this.b.unreachable();
    });
  }

  nullWhen(condition: Value): void {
    this.valid = this.valid.and(condition.not());
  }

  text(constant: string | Uint8Array): Text {
    const bytes = bytesOfValue(constant);
    return Text.constant(this.data(bytes), bytes);
  }

  data(bytes: Uint8Array): Value {
    return this.stage.base.add(this.stage.frame.constant(bytes));
  }

  allocate(bytes: Operand): Value {
    return bumpAllocate(this.stage.base.add(this.stage.stringsSlot()), bytes);
  }

  scratch(bytes: Operand): Value {
    return bumpAllocate(this.scratchBump(), bytes);
  }

  scratchBump(): Value {
    const bump = this.stage.base.add(this.stage.frame.bump());
    bumpReset(bump);
    return bump;
  }

  cache(bytes: number): Value {
    return this.stage.base.add(this.stage.frame.reserve(bytes));
  }

  seed(): Value {
    const { base, frame } = this.stage;
    return base.add(frame.reserve(8, writeSeed));
  }

  apply(fn: ScalarOverload, ...args: Datum[]): Datum {
    const { b } = this;
    const argsValid = "emit" in fn ? args.reduce((all, { valid }) => all.and(valid), b.bool(true)) : b.bool(true);
    if (argsValid.constant === 0) return nullOf(b, fn.returns);
    const matters = this.matters.and(this.valid).and(argsValid);
    const emit = (guard: Value): Datum => {
      const k = new CallKernel(this.stage, guard, this.span, fn.tolerant);
      const given = args.map((arg) => emptiedUnless("emit" in fn ? guard : guard.and(arg.valid), arg));
      if ("emit" in fn) return { value: fn.emit(k, ...given.map(({ value }) => value)), valid: k.valid };
      const { value, valid } = fn.emitNullable(k, ...given);
      return { value, valid: valid.and(k.valid) };
    };
    const result = representationOf(fn.returns);
    const isCostly = result === "bytes" || (result === "boolean" && args.some(({ value }) => value instanceof Text));
    const { value, valid } = b.withLocals(() =>
      isCostly && matters.constant !== 1 ? onlyWhen(matters, fn.returns, emit) : emit(matters),
    );
    return typed({ value, valid: valid.and(argsValid) }, fn.returns);
  }

  callHost(host: HostFunction, signature: HostSignature, args: readonly Staged[], only = this.b.bool(true)): Staged {
    const { b, stage, span, tolerant } = this;
    const wanted = this.matters.and(this.valid).and(only);
    const values = stage.frame.reserve((args.length + 2) * VIEW_BYTES);
    const resultAt = values + args.length * VIEW_BYTES;
    const zoned = (type: SqlType): SqlType => (needsZone(type) ? withZone(type, this.zone.name) : type);
    const told = { ...signature, params: signature.params.map(zoned), returns: zoned(signature.returns) };
    const call = {
      name: host.name,
      signature: told,
      values,
      strings: stage.stringsSlot(),
      tolerant: tolerant || !!stage.recover,
      span,
    };
    b.if(wanted, () => {
      stage.callsHost = true;
      stage.canFail ||= !host.infallible && !call.tolerant;
      args.forEach((arg, i) => {
        const place = { data: stage.base, dataOffset: values + i * VIEW_BYTES };
        storeDatum(layoutOfType(signature.params[i]!, false), place, present(b, arg));
      });
      callHost(b, stage.base, stage.frame.hostCalls.push(call) - 1);
      if (!tolerant) stage.recover?.(stage.base.load("bool", resultAt + VIEW_BYTES + 1));
    });
    const layout = layoutOfType(signature.returns, host.nullable === true || (tolerant && !host.infallible));
    const place = {
      data: stage.base,
      dataOffset: resultAt,
      validity: stage.base,
      validityOffset: resultAt + VIEW_BYTES,
    };
    const { value, valid } = loadDatum(layout, place);
    this.nullWhen(valid.not().and(only));
    return value as Staged;
  }
}
