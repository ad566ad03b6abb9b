import type { ScalarDefinition } from "../definition.ts";
import { nullAware } from "../overload.ts";
import { invalidInput } from "../../types/diagnostic.ts";

export const TYPE_TOOLS: readonly ScalarDefinition[] = [
  {
    name: "cast_to_type",
    doc: "The first value, cast to the type of the second.",
    example: { sql: "cast_to_type('42', NULL::DOUBLE)", result: "42.0" },
    overloads([, model]) {
      if (!model) return [];
      if (model.type.id === "NULL") throw invalidInput("cast_to_type cannot cast to the type of a bare NULL.");
      return [{ ...nullAware([model.type, model.type], model.type, (_, value) => value), castsAny: true }];
    },
  },
];
