import { Check, Copy } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { changedSettings } from "../../types/api/results.ts";
import { withoutSecrets } from "../../types/secrets.ts";
import { useWorkbench } from "../store/context.ts";
import { LANGUAGE_NAMES, optionsOf } from "../store/state.ts";
import type { Workbench } from "../store/workbench.ts";
import { Dialog } from "../widgets/Dialog.tsx";
import { type Shared, writeFragment } from "./fragment.ts";
import { SettingList } from "./SettingList.tsx";

const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

/** A tab that is itself held passes on the settings that it came with. */
function sharedOf({ tabs: { active }, state: { engine } }: Workbench): Shared {
  const own = engine ? changedSettings(engine).map((name) => [name, String(engine.settings[name])]) : [];
  const settings = active.link?.settings ?? Object.fromEntries(own);
  return { title: active.title, text: active.text, ...optionsOf(active), settings };
}

export function ShareDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workbench = useWorkbench();
  const [shared] = useState(() => sharedOf(workbench));
  const [url, setUrl] = useState("");
  const [problem, setProblem] = useState("");
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    writeFragment(shared).then(
      (fragment) => setUrl(location.origin + location.pathname + fragment),
      (error: Error) => setProblem(error.message),
    );
  }, [shared]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(url);
      setCopied(true);
    } catch {
      setProblem("The browser does not let the page copy. Select the link, and copy it yourself.");
    }
  };
  return (
    <Dialog label="Share" className="share" onClose={onClose}>
      <h2>Share “{shared.title}”</h2>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (url) void copy();
        }}
      >
        <input aria-label="Link" readOnly value={url} onClick={({ currentTarget }) => currentTarget.select()} />
        <button className="button primary" disabled={!url}>
          {isCopied ? <Check size={14} /> : <Copy size={14} />}
          <span aria-live="polite">{isCopied ? "Copied" : "Copy link"}</span>
        </button>
      </form>
      {problem && <p role="alert">{problem}</p>}
      <ul>
        <li>
          The link holds this tab’s {LANGUAGE_NAMES[shared.language]} text
          {Object.keys(shared.settings).length > 0 ? " and your changed settings: " : "."}
          <SettingList settings={shared.settings} />
        </li>
        {withoutSecrets(shared.text) !== shared.text && <li>The keys and signatures in the text are left out.</li>}
        <li>It holds no files, tables or results, and runs only when the reader says so.</li>
        {LOOPBACK.test(location.hostname) && (
          <li>It names this computer’s own address. Another reader can paste the part from “#” after theirs.</li>
        )}
      </ul>
    </Dialog>
  );
}
