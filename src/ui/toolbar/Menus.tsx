import { BookOpen, Ellipsis } from "lucide-react";
import { useState, type ReactNode } from "react";
import { keysLabel } from "../commands/keys.ts";
import { type Command, COMMAND_GROUPS } from "../commands/registry.ts";
import { useWorkbench, useWorkbenchState } from "../store/context.ts";
import { exampleGroups } from "../store/examples/file-examples.ts";
import { openExample } from "../store/examples/open-example.ts";
import { Menu } from "../widgets/Menu.tsx";

export function ExamplesMenu(): ReactNode {
  const workbench = useWorkbench();
  const catalog = useWorkbenchState((state) => state.catalog);
  const groups = exampleGroups(catalog).map(({ title, examples }) => ({
    title,
    items: examples.map((example) => ({ ...example, choose: () => void openExample(workbench, example) })),
  }));
  return (
    <Menu label="Examples" className="button" groups={groups}>
      <BookOpen size={15} /> Examples
    </Menu>
  );
}

export function CommandMenu(): ReactNode {
  const { commands } = useWorkbench();
  const [listed, setListed] = useState<readonly Command[]>([]);
  const groups = COMMAND_GROUPS.map((group) => ({
    title: group,
    items: listed
      .filter((command) => command.group === group && command.isInMenu)
      .map(({ title, icon, keys, isChosen, run }) => ({
        title,
        icon,
        keys: keys && keysLabel(keys),
        isChosen: isChosen?.(),
        choose: run,
      })),
  })).filter(({ items }) => items.length > 0);
  return (
    <Menu label="Menu" className="button" groups={groups} onOpen={() => setListed(commands.available())}>
      <Ellipsis size={16} />
    </Menu>
  );
}
