import { Argument, InvalidArgumentError, program } from "commander";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { openSite, type Site } from "./browser.ts";
import { raceAthena } from "./checks/athena.ts";
import { raceInterfaces, THREADS } from "./checks/interfaces.ts";
import { checkProfile } from "./checks/profile.ts";
import { DELAY_MS, raceRemote } from "./checks/remote.ts";
import { checkScaling } from "./checks/scaling.ts";
import { raceStartup } from "./checks/startup.ts";
import { checkThreads, LONG_MS } from "./checks/threads.ts";
import { corpus, inCorpus } from "./corpus.ts";
import { SHAPES } from "./interfaces/trials.ts";
import { isAsked, race, type RaceOptions, X128 } from "./race.ts";
import { hardware, report } from "./report.ts";
import type { Suite } from "./suite.ts";

type Options = RaceOptions & { queries?: string[]; threads?: number };

/** A suite that is not a race of queries, and so has no file in `suites/`. */
interface Check {
  readonly title: string;
  readonly method: string;
  run(site: Site, options: Options, only: readonly string[] | undefined): Promise<string>;
}

const CHECKS: Record<string, Check> = {
  athena: {
    title: "formulas beside JavaScript loops",
    method: "Uniform inputs, 1 thread",
    run: (site, { runs }, only) => raceAthena(site, runs, only),
  },
  interfaces: {
    title: "each way in and out",
    method: `${SHAPES.description}, ${THREADS} threads`,
    run: raceInterfaces,
  },
  profile: {
    title: "the profiler and the cost model",
    method: "Warmed, with the median profile",
    run: (site, { runs }, only) => checkProfile(site, runs, only),
  },
  remote: {
    title: "Parquet over HTTP",
    method: `TPC-H at scale factor 1, ${DELAY_MS} ms a request, 1 thread`,
    run: raceRemote,
  },
  scaling: { title: "ten times the data", method: "Generated rows, 2 threads", run: checkScaling },
  startup: {
    title: "from opening a database to its first answer",
    method: "A new process for each run",
    run: (site, { runs, alone }) => raceStartup(site, runs, alone),
  },
  threads: { title: "two threads against one", method: `Queries of at least ${LONG_MS} ms on one`, run: checkThreads },
};

const SUITES = [
  ...readdirSync(new URL("suites", import.meta.url)).map((file) => basename(file, ".ts")),
  ...Object.keys(CHECKS),
];

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

program
  .name("npm run bench --")
  .description("Races X128 in Chromium against DuckDB, and checks every answer. X128_CORPUS names the corpus.")
  .addArgument(new Argument("[suites...]", "the suites to run").choices(SUITES).default(SUITES, "all"))
  .option("-q, --queries <names>", "only these, such as Q1,Q6, or a file of cases", (text) =>
    text.toLowerCase().split(","),
  )
  .option("-r, --runs <n>", "runs of each query, of which the best counts", count, 5)
  .option("-t, --threads <n>", "threads for a race of queries, in place of its suite's", count)
  .option("-a, --alone", "run X128 without its peers")
  .option("-p, --primitives", "print each query's primitives, with their measured cycles")
  .parse();

const options = program.opts<Options>();
const site = await openSite();
console.log(hardware());
console.log("These timings are not comparable with published TPC or ClickBench results.");

for (const name of program.processedArgs[0] as string[]) {
  const check = CHECKS[name];
  if (check) {
    console.log(`\n# ${name}: ${check.title}\n${check.method}, best of ${options.runs}\n`);
    console.log(await check.run(site, options, options.queries));
    continue;
  }
  const defined: Suite = (await import(`./suites/${name}.ts`)).default;
  const suite = { ...defined, threads: options.threads ?? defined.threads };
  const threads = suite.threads === 1 ? "1 thread" : `${suite.threads} threads`;
  console.log(`\n# ${name}: ${suite.title}\n${suite.dataset.description}, ${threads}, best of ${options.runs}\n`);
  if (suite.needs && !inCorpus(suite.needs)) {
    console.log(`Skipped, as ${corpus} has no ${suite.needs}.`);
    continue;
  }
  const all = Object.entries(suite.queries());
  const chosen = all.filter(([query]) => isAsked(query, options.queries));
  if (chosen.length === 0) {
    console.log(`Skipped, as its queries are ${all.map(([query]) => query).join(", ")}.`);
    continue;
  }
  const raced = await race(site, suite, Object.fromEntries(chosen), options);
  console.log(report(raced, chosen.length === all.length ? suite.required : undefined, suite.bound));
  if (raced.results.some(({ faults }) => faults.some(({ engine }) => engine === X128))) process.exitCode = 1;
}
await site.close();
