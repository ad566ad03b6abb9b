import { Check, type LucideIcon } from "lucide-react";
import { useId, useRef, type KeyboardEvent, type ReactNode } from "react";
import "./widgets.css";

interface MenuItem {
  readonly title: string;
  readonly summary?: string;
  readonly icon?: LucideIcon | undefined;
  readonly keys?: string | undefined;
  /** For one of a set of choices. */
  readonly isChosen?: boolean | undefined;
  readonly choose: () => void;
}

interface MenuProps {
  readonly label: string;
  /** Of the button that opens it, whose content is `children`. */
  readonly className: string;
  readonly groups: readonly { readonly title: string; readonly items: readonly MenuItem[] }[];
  readonly onOpen?: () => void;
  readonly children: ReactNode;
}

export function Menu({ label, className, groups, onOpen, children }: MenuProps): ReactNode {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const place = (button: HTMLElement): void => {
    const { bottom, left, right } = button.getBoundingClientRect();
    menu.current!.style.setProperty("--top", `${bottom + 6}px`);
    // It opens toward the middle of the page.
    const inset = left < innerWidth / 2 ? `calc(${innerWidth - left}px - var(--width))` : `${innerWidth - right}px`;
    menu.current!.style.setProperty("--right", inset);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const buttons = [...menu.current!.querySelectorAll("button")];
    const index = buttons.indexOf(event.target as HTMLButtonElement);
    const target = { ArrowDown: (index + 1) % buttons.length, ArrowUp: Math.max(index, 0) - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    buttons.at(target)!.focus();
  };
  return (
    <>
      <button
        className={className}
        aria-label={label}
        title={label}
        popoverTarget={id}
        onClick={({ currentTarget }) => {
          place(currentTarget);
          onOpen?.();
        }}
        onKeyDown={onKeyDown}
      >
        {children}
      </button>
      <div ref={menu} id={id} popover="auto" role="group" className="popup-menu" aria-label={label}>
        {groups.map(({ title: heading, items }) => (
          <section key={heading}>
            <h2>{heading}</h2>
            {items.map(({ title, summary, icon: Icon, keys, isChosen, choose }, index) => (
              <button
                key={index}
                aria-pressed={isChosen}
                onKeyDown={onKeyDown}
                onClick={() => {
                  menu.current!.hidePopover();
                  choose();
                }}
              >
                {Icon && <Icon size={15} />}
                <span>
                  {title} {summary && <small>{summary}</small>}
                </span>
                {keys && <kbd aria-hidden>{keys}</kbd>}
                {isChosen && <Check size={14} />}
              </button>
            ))}
          </section>
        ))}
      </div>
    </>
  );
}
