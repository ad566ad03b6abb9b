import { VIEW_BYTES } from "../../storage/layout.ts";
import { type Datum, present } from "../../storage/staged/datum.ts";
import { buildStruct, ListBuilder } from "../../storage/staged/nested.ts";
import { Text } from "../../storage/staged/text.ts";
import { QueryError } from "../../types/diagnostic.ts";
import { listType, mapType, type NestedType, type SequenceType, type StructType } from "../../types/nested-type.ts";
import { typeName, VARCHAR } from "../../types/sql-type.ts";
import { splitNested } from "../../types/text/parse-nested.ts";
import { quoteExcerpt } from "../../types/text/parse.ts";
import { positionAmong } from "../casts/enums.ts";
import { defineHost, type Kernel } from "../kernel.ts";
import { withSlowPath } from "../overload.ts";
import { Pieces } from "./pieces.ts";

const splitText = defineHost({
  name: "split_nested",
  prepare:
    ({ returns, options }) =>
    (text: string) => {
      const children = splitNested(text, returns as NestedType);
      if (children) return children;
      throw new QueryError({
        code: "conversion",
        message: `Could not convert ${quoteExcerpt(text)} to ${options as string}.`,
      });
    },
});

/** The type of the same shape whose children are text. */
export function piecesOf(type: NestedType): NestedType {
  if (type.id === "STRUCT") return { ...type, fields: type.fields.map(({ name }) => ({ name, type: VARCHAR })) };
  return type.id === "MAP" ? mapType(VARCHAR, VARCHAR) : listType(VARCHAR);
}

/** Cuts the text of a value into its children's texts. The host does so unless all of them are plain. */
export function splitInto(k: Kernel, text: Text, type: NestedType): Text {
  const returns = piecesOf(type);
  const signature = { params: [VARCHAR], returns, options: typeName(type) };
  if (returns.id === "STRUCT" && returns.isTuple) return k.callHost(splitText, signature, [text]) as Text;
  const pieces = new Pieces(text, returns.id === "LIST" ? "[]" : "{}");
  const split =
    returns.id === "STRUCT" ? splitStruct(k, pieces, returns) : splitSequence(k, pieces, returns as SequenceType);
  return withSlowPath(k, split, pieces.arePlain.not(), [splitText, signature, text]);
}

function splitSequence(k: Kernel, pieces: Pieces, type: SequenceType): Text {
  const list = new ListBuilder(k, type);
  pieces.eachItem(() => {
    if (type.id !== "MAP") return list.append(pieces.next(","));
    const key = pieces.key("=");
    list.append(present(k.b, buildStruct(k, type.element, [present(k.b, key), pieces.next(",")])));
  });
  return list.finish();
}

/** A field's view, and whether it is valid. */
const FIELD_BYTES = VIEW_BYTES + 8;

function splitStruct(k: Kernel, pieces: Pieces, type: StructType): Text {
  const { b } = k;
  const names = type.fields.map(({ name }) => name);
  const fields = k.cache(names.length * FIELD_BYTES);
  names.forEach((_, i) => fields.store(b.bool(false), i * FIELD_BYTES + VIEW_BYTES));
  pieces.eachItem(() => {
    const position = positionAmong(k, pieces.key(":"), names).to("i32");
    const { value, valid } = pieces.next(",");
    pieces.require(position.ge(0));
    b.if(position.ge(0), () => {
      value.store(fields.at(position, FIELD_BYTES));
      fields.at(position, FIELD_BYTES).store(valid, VIEW_BYTES);
    });
  });
  const fieldAt = (at: number): Datum => ({
    value: Text.load(fields, at, true),
    valid: fields.load("bool", at + VIEW_BYTES),
  });
  return buildStruct(
    k,
    type,
    names.map((_, i) => fieldAt(i * FIELD_BYTES)),
  );
}
