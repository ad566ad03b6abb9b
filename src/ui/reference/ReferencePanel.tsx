import { Play } from "lucide-react";
import { use, useState, type ReactNode } from "react";
import type { Reference, ReferenceEntry } from "../../types/api/editing.ts";
import { useActiveTab, useWorkbench } from "../store/context.ts";
import { LANGUAGE_NAMES } from "../store/state.ts";
import "./reference.css";

/** Of the active tab's language. */
export function ReferencePanel(): ReactNode {
  const language = useActiveTab((tab) => tab.language);
  const { introduction, sections } = use(useWorkbench().reference(language));
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const shown = wanted ? matching(sections, wanted) : sections;
  const name = LANGUAGE_NAMES[language];
  return (
    <aside className="reference" aria-label={`${name} reference`}>
      <input
        type="search"
        aria-label="Search the reference"
        placeholder={`Search ${name}`}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <div key={language} className="sidebar">
        {!wanted && introduction.map((text) => <Prose key={text} text={text} />)}
        {shown.length === 0 && <p>Nothing in the {name} reference matches.</p>}
        {shown.map(({ title, entries }) => (
          <section key={title} aria-label={title}>
            <h2>{title}</h2>
            {entries.map((entry) => (
              <Entry key={entry.names[0]} entry={entry} />
            ))}
          </section>
        ))}
      </div>
    </aside>
  );
}

/** Matches in a name come first, and among them the names that start with it. */
function matching(sections: Reference["sections"], wanted: string): Reference["sections"] {
  const all = sections.flatMap(({ entries }) => entries);
  const has = (text: string): boolean => text.toLowerCase().includes(wanted);
  const rank = ({ names }: ReferenceEntry): number =>
    Math.min(...names.filter(has).map((name) => name.toLowerCase().indexOf(wanted)), 1);
  const named = all.filter(({ names }) => names.some(has)).toSorted((a, b) => rank(a) - rank(b));
  return [
    { title: "By name", entries: named },
    { title: "By description", entries: all.filter((entry) => !named.includes(entry) && has(entry.doc)) },
  ].filter(({ entries }) => entries.length > 0);
}

function Entry({ entry: { names, signatures, doc, example } }: { entry: ReferenceEntry }): ReactNode {
  const workbench = useWorkbench();
  const { code, result, program, language, table } = example;
  return (
    <details>
      <summary>
        <code>{names.join("  ")}</code>
        <Prose text={doc} />
      </summary>
      <ul aria-label="Signatures">
        {signatures.map((signature) => (
          <li key={signature}>
            <code>{signature}</code>
          </li>
        ))}
      </ul>
      <div className="example">
        <code>
          {code}
          {result !== undefined && <samp> → {result}</samp>}
        </code>
        <button
          className="icon-button"
          aria-label={`Run the example of ${names[0]}`}
          title="Run in a new tab"
          onClick={() => void workbench.openAndRun({ title: names.join(" "), language, table, text: program })}
        >
          <Play size={13} />
        </button>
      </div>
    </details>
  );
}

/** Sets what is in backticks as code. */
function Prose({ text }: { text: string }): ReactNode {
  return <p>{text.split("`").map((part, index) => (index % 2 === 0 ? part : <code key={index}>{part}</code>))}</p>;
}
