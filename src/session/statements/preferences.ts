import type { Expression } from "../../lang/sql/ast.ts";
import { bindConstant, bindQuery } from "../../lang/sql/bind/binder.ts";
import type { Parameter } from "../../lang/sql/context.ts";
import { item, selectQuery } from "../../lang/sql/nodes.ts";
import type { ResetStatement, SetStatement } from "../../lang/sql/statements/ast.ts";
import { invalidQuery } from "../../types/diagnostic.ts";
import { formatValue } from "../../types/text/format.ts";
import { MAIN, type Preferences, TEMP } from "../catalog.ts";
import { splitName } from "../names.ts";
import type { Run } from "../run/run.ts";
import { settingNamed, withSetting } from "../settings.ts";

/** SET and RESET, of a setting, the current schema or a variable. */
export async function set(run: Run, statement: SetStatement | ResetStatement): Promise<void> {
  const { kind, name } = statement;
  const written = "value" in statement ? statement.value : undefined;
  const prefer = (changes: (old: Preferences) => Partial<Preferences>): Promise<void> =>
    run.writer.change(() => {
      run.catalog.preferences = { ...run.catalog.preferences, ...changes(run.catalog.preferences) };
    }, "reads");

  if (kind === "set-variable" || kind === "reset-variable") {
    const value = written && (await valueOf(run, written));
    return prefer((old) => {
      const variables = new Map(old.variables);
      if (value) variables.set(name.text.toLowerCase(), { ...value, name: name.text });
      else variables.delete(name.text.toLowerCase());
      return { variables };
    });
  }
  const constant = written && bindConstant(written, run.bindContext);
  const text = constant && (constant.value === null ? "NULL" : formatValue(constant.value, constant.type));
  if (/^(schema|search_path)$/i.test(name.text)) {
    const { path, text: last } = splitName(text ?? "");
    const used = text ? run.catalog.attachedPlace([...path, last]) : undefined;
    if (used?.schema !== undefined && !used.attachment.mayHave(used.schema))
      throw invalidQuery(`There is no schema named "${text}".`, statement.span);
    return prefer(() => (used ? { used } : { used, searchPath: schemasIn(run, text || MAIN, statement) }));
  }
  const setting = settingNamed(name.text, name.span);
  await run.writer.changeSettings((settings) =>
    text === undefined
      ? { ...settings, [setting]: run.session.initialSettings[setting] }
      : withSetting(settings, setting, text, constant!.span),
  );
}

/** Unlike a setting's, a variable's value can come from a subquery. */
async function valueOf(run: Run, expression: Expression): Promise<Parameter> {
  const query = await bindQuery(selectQuery([item(expression, "value")], expression.span), run.bindContext);
  const { type } = query.columns[0]!;
  for await (const [value] of run.executor.values(query, 1)) return { type, value: value! };
  return { type, value: null };
}

function schemasIn({ catalog }: Run, list: string, { name, span }: SetStatement | ResetStatement): string[] {
  const schemas = (name.text.toLowerCase() === "schema" ? [list] : list.split(",")).map((each) => {
    const { text, path } = splitName(each.trim());
    const parts = path.length === 0 && text.toLowerCase() === "memory" ? [text, MAIN] : [...path, text];
    return catalog.schemaFor({ text: "", path: parts, span }, false);
  });
  if (schemas.includes(TEMP))
    throw invalidQuery("The temporary schema is always searched, and cannot be chosen.", span);
  return schemas;
}
