import type { ReactNode } from "react";
import { highlight, type Syntax } from "./highlight.tsx";
import "./widgets.css";

export function Listing({ code, syntax = "code" }: { code: string; syntax?: Syntax }): ReactNode {
  return <pre className="listing">{highlight(code, syntax)}</pre>;
}
