import { OnDemand } from "../../types/on-demand.ts";

/** re2js is a tenth of the engine's size, so a thread fetches it only for a query that has a regular expression. */
export const re2 = new OnDemand(() => import("re2js"));
