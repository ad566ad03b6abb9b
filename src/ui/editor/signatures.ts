import type { languages } from "monaco-editor/editor";
import type { CallHelp } from "../../types/api/editing.ts";

/** Where each parameter is in a signature such as `f(T, [a, b], …) → T`. */
function parametersOf(signature: string): [number, number][] {
  const parameters: [number, number][] = [];
  let [depth, from] = [0, 0];
  for (const { 0: mark, index } of signature.matchAll(/[([]|[)\]]|, /g)) {
    const isOpening = mark === "(" || mark === "[";
    if (depth === 1 && !isOpening && index > from) parameters.push([from, index]);
    if (isOpening ? depth === 0 : depth === 1) from = index + mark.length;
    if (mark !== ", ") depth += isOpening ? 1 : -1;
    if (depth === 0) break;
  }
  return parameters;
}

/** Starts on the first overload that takes so many arguments, unless the one that is `shown` does. */
export function signatureHelpOf(
  { entry, argument }: CallHelp,
  shown?: languages.SignatureHelp,
): languages.SignatureHelp {
  const signatures = entry.signatures.map((label) => {
    const parameters = parametersOf(label);
    const repeats = label.slice(...(parameters.at(-1) ?? [0, 0])) === "…";
    return {
      label,
      documentation: { value: entry.doc },
      parameters: parameters.map((span) => ({ label: span })),
      activeParameter: repeats ? Math.min(argument, parameters.length - 1) : argument,
    };
  });
  const fitting = signatures.filter(({ parameters, activeParameter }) => activeParameter < parameters.length);
  const kept = fitting.find(({ label }) => label === shown?.signatures[shown.activeSignature]?.label);
  return {
    signatures,
    activeSignature: Math.max(0, signatures.indexOf(kept ?? fitting[0]!)),
    activeParameter: argument,
  };
}
