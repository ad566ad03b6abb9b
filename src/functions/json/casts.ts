import type { Value } from "../../jit/value.ts";
import { type Datum, nullOf, present, selectDatum, type Staged } from "../../storage/staged/datum.ts";
import { buildStruct, ListBuilder } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import type { MapType, SequenceType, StructType } from "../../types/nested-type.ts";
import {
  BOOLEAN,
  DOUBLE,
  isFloat,
  isJson,
  isNumeric,
  JSON_TYPE,
  type SqlType,
  typeName,
  VARCHAR,
} from "../../types/sql-type.ts";
import type { Library, StrictOverload } from "../definition.ts";
import type { Kernel } from "../kernel.ts";
import { checkedMap } from "../nested/maps.ts";
import { strict } from "../overload.ts";
import { hasByte, oneOf } from "../text/bytes.ts";
import { canonical, plainText } from "./canonical.ts";
import { contentOf, exists, forEachChild, hasValue, type Node, nodeIf, rootOf } from "./nodes.ts";
import { isAt, type Quoted } from "./tokens.ts";
import { isValidJson } from "./validate.ts";
import { toJson } from "./write.ts";

/**
 * What does not fit is NULL where `lenient`, and otherwise an error. Only `exact` and `closed` mind a member that no
 * field takes, and only `exact` and `strict` a field that has no member.
 */
export type Strictness = "lenient" | "open" | "closed" | "strict" | "exact";

/** Reads a value that is not nested in a way of its own, or gives undefined. */
type ReadLeaf = (node: Node, type: SqlType) => Datum | undefined;

/** Stages the SQL values of JSON. A node that is missing or `null` gives NULL. */
export class JsonReader {
  private readonly k: Kernel;
  private readonly cast: Library["cast"];
  private readonly strictness: Strictness;
  private readonly readLeaf: ReadLeaf | undefined;

  constructor(k: Kernel, cast: Library["cast"], strictness: Strictness, readLeaf?: ReadLeaf) {
    this.k = k;
    this.cast = cast;
    this.strictness = strictness;
    this.readLeaf = readLeaf;
  }

  read(node: Node, type: SqlType): Datum {
    if (type.id === "NULL") return nullOf(this.k.b, type);
    if (type.id === "STRUCT") return this.struct(node, type);
    if (type.id === "MAP") return this.map(node, type);
    if ("element" in type) return this.list(node, type);
    const leaf = this.readLeaf?.(node, type);
    if (leaf) return leaf;
    if (isJson(type)) return { value: canonical(this.k, node), valid: hasValue(node) };
    // What is about to be parsed need not be rewritten first.
    const text = { value: plainText(this.k, node, type.id === "VARCHAR"), valid: hasValue(node) };
    if (isNumeric(type) || ["BOOLEAN", "UHUGEINT", "VARCHAR"].includes(type.id)) return this.scalar(node, text, type);
    this.reject(text.valid.and(isAt(node, 0, '"').not()), type, "it is not a string");
    return this.converted({ value: text.value, valid: isAt(node, 0, '"') }, VARCHAR, type);
  }

  private converted(datum: Datum, from: SqlType, to: SqlType): Datum {
    return this.k.apply(this.cast(from, to, this.strictness === "lenient"), datum);
  }

  private reject(condition: Value, type: SqlType, reason: string): void {
    if (this.strictness !== "lenient")
      this.k.fail(condition, "conversion", `Could not convert JSON to ${typeName(type)}: ${reason}.`);
  }

  /** `true` is 1, and a number with a fraction goes by way of a DOUBLE, unless it is to be a DECIMAL. */
  private scalar(node: Node, text: Datum<Text>, type: SqlType): Datum {
    // `-0` is an integer, which has no sign to give a float: it is read as `false` is.
    const isZero = this.k.b
      .bool(isFloat(type))
      .and(isAt(node, 0, "-"))
      .and(text.value.equals(this.k.text("-0")));
    const isTruth = isAt(node, 0, "tf").or(isZero);
    const isNumber = isAt(node, 0, "0-9-").and(this.k.b.bool(type.id !== "DECIMAL"));
    const isReal = type.id === "BOOLEAN" ? isNumber : isNumber.and(hasByte(text.value, oneOf(".eE")));
    const only = (condition: Value): Datum => ({
      value: Text.select(condition, text.value, Text.empty(this.k.b)),
      valid: text.valid.and(condition),
    });
    const truth = this.converted({ value: isAt(node, 0, "t"), valid: isTruth }, BOOLEAN, type);
    if (type.id === "DOUBLE") return selectDatum(isTruth, truth, this.converted(only(isTruth.not()), VARCHAR, type));
    const real = this.converted(this.converted(only(isReal), VARCHAR, DOUBLE), DOUBLE, type);
    const other = this.converted(only(isTruth.or(isReal).not()), VARCHAR, type);
    return selectDatum(isTruth, truth, selectDatum(isReal, real, other));
  }

  private keyOf(quoted: Quoted): Text {
    return contentOf(quoted, (bytes) => this.k.allocate(bytes));
  }

  private list(node: Node, type: SequenceType): Datum {
    const list = new ListBuilder(this.k, type);
    forEachChild(node, "[", (child) => list.append(this.read(child, type.element)));
    const valid = isAt(node, 0, "[").and(type.id === "ARRAY" ? list.length.eq(type.size) : this.k.b.bool(true));
    this.reject(
      hasValue(node).and(valid.not()),
      type,
      type.id === "ARRAY" ? "it is not an array of that length" : "it is not an array",
    );
    return { value: list.finish(), valid };
  }

  private map(node: Node, type: MapType): Datum {
    const { k } = this;
    const [list, valid] = [new ListBuilder(k, type), isAt(node, 0, "{")];
    this.reject(hasValue(node).and(valid.not()), type, "it is not an object");
    forEachChild(node, "{", (child, quoted) => {
      const key = this.converted(present(k.b, this.keyOf(quoted)), VARCHAR, type.key);
      list.append(present(k.b, buildStruct(k, type.element, [key, this.read(child, type.value)])));
    });
    const checking = { params: [type], returns: type, tolerant: this.strictness === "lenient", emit: checkedMap };
    return k.apply(checking, { value: list.finish(), valid });
  }

  private struct(node: Node, type: StructType): Datum {
    const { k } = this;
    const { b } = k;
    const [opener, kind] = type.isTuple ? (["[", "an array"] as const) : (["{", "an object"] as const);
    const [isFit, position] = [isAt(node, 0, opener), b.variable(b.i32(0))];
    // How far from the document's end each field's value starts.
    const lengths = type.fields.map(() => b.variable(b.i32(0)));
    this.reject(hasValue(node).and(isFit.not()), type, `it is not ${kind}`);
    forEachChild(node, opener, (child, quoted) => {
      const key = type.isTuple ? undefined : this.keyOf(quoted);
      const matches = type.fields.map(({ name }, i) => key?.equals(k.text(name)) ?? position.get().eq(i));
      lengths.forEach((length, i) => length.set(b.select(matches[i]!, length.get().max(child.length), length.get())));
      const isKnown = matches.reduce(
        (any, each) => any.or(each),
        b.bool(!["exact", "closed"].includes(this.strictness)),
      );
      this.reject(isKnown.not(), type, "it has a member that is not a field");
      position.set(position.get().add(1));
    });
    const fields = type.fields.map((field, i) => {
      const child = { data: node.data.add(node.length.sub(lengths[i]!.get())), length: lengths[i]!.get() };
      if (["exact", "strict"].includes(this.strictness))
        this.reject(isFit.and(exists(child).not()), type, `it has no member "${field.name}"`);
      return this.read(child, field.type);
    });
    return { value: buildStruct(k, type, fields), valid: hasValue(node) };
  }
}

type Conversion = (k: Kernel, value: Staged) => Staged;

function checkedJson(k: Kernel, text: Staged): Text {
  k.fail(isValidJson(k, text as Text).not(), "conversion", "Could not convert the text to JSON: it is malformed.");
  return text as Text;
}

/** Its second argument is the structure that `type` was made of. */
export function transforming(type: SqlType, strictness: Strictness, cast: Library["cast"]): StrictOverload {
  return strict([JSON_TYPE, VARCHAR], type, (k, json: Text) => {
    const { value, valid } = new JsonReader(k, cast, strictness).read(rootOf(nodeIf(k.matters, json)), type);
    k.nullWhen(valid.not());
    return value;
  });
}

/** Whether a string spells a number or a boolean in a way that only a cast from VARCHAR takes, as `+1` or `y`. */
function isLoose(text: Text, type: SqlType): Value {
  if (type.id === "BOOLEAN") return text.length.eq(1).and(isAt(text, 0, "tfTF").not());
  const hasPadding = isAt(text, 0, "+").or(isAt(text, 0, "0").and(isAt(text, 1, "0-9")));
  const hasOwnFault = isFloat(type)
    ? isAt(text, text.length.max(1).sub(1), " \t-\r")
    : hasByte(text, oneOf(".eE")).and(isAt(text, 1, "xX").not());
  return hasPadding.or(hasOwnFault).or(hasByte(text, oneOf("_")));
}

/** Where JSON is cast, as in DuckDB, its strings must spell their values plainly. */
function withPlainStrings(cast: Library["cast"]): Library["cast"] {
  return (from, to, tolerant) => {
    const usual = cast(from, to, tolerant);
    if (from.id !== "VARCHAR" || !/INT(EGER)?$|^(FLOAT|DOUBLE|BOOLEAN)$/.test(to.id)) return usual;
    const emit = (k: Kernel, text: Text): Staged => {
      k.fail(isLoose(text, to), "conversion", `Could not convert JSON to ${typeName(to)}: the string is not one.`);
      const { value, valid } = k.apply(usual, present(k.b, text));
      k.nullWhen(valid.not());
      return value;
    };
    return { ...usual, emit };
  };
}

/** Undefined for a cast that has nothing to do with JSON. */
export function jsonConversion(
  from: SqlType,
  to: SqlType,
  tolerant: boolean,
  cast: Library["cast"],
): Conversion | undefined {
  if (isJson(to)) return from.id === "VARCHAR" ? checkedJson : (k, value): Staged => toJson(k, cast, value, from);
  if (!isJson(from) && !(from.id === "VARCHAR" && to.id === "LIST" && isJson(to.element))) return undefined;
  if (to.id === "VARCHAR") return (_, text) => text;
  return (k, text) => {
    const json = k.apply(cast(from, JSON_TYPE, tolerant), present(k.b, text));
    k.nullWhen(json.valid.not());
    return transforming(to, tolerant ? "lenient" : "exact", withPlainStrings(cast)).emit(k, json.value);
  };
}
