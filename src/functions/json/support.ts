import type { Text } from "../../storage/staged/text.ts";
import { isJson, type SqlType } from "../../types/sql-type.ts";
import type { ScalarOverload } from "../definition.ts";
import type { HostFunction, Kernel } from "../kernel.ts";
import { strict } from "../overload.ts";
import { canonical } from "./canonical.ts";
import { rootOf } from "./nodes.ts";

export function minified(k: Kernel, json: Text): Text {
  return canonical(k, rootOf(json));
}

/** An overload that the host computes from the canonical text of its JSON arguments. */
export function onTrees(host: HostFunction, params: readonly SqlType[], returns: SqlType): ScalarOverload {
  return strict(params, returns, (k, ...args) =>
    k.callHost(
      host,
      { params, returns },
      args.map((arg, i) => (isJson(params[i]!) ? minified(k, arg as Text) : arg)),
    ),
  );
}
