import type { Latency, MachineProfile } from "../../types/api/machine.ts";
import { calibration } from "./calibrate.ts";
import { STEPS } from "./kernels.ts";
import { KernelTimer, undisturbed } from "./kernel-timer.ts";

/** From 4 KiB to 128 MiB, two sizes to each doubling. */
const SIZES = Array.from({ length: 31 }, (_, i) => (2 + (i % 2)) * 2 ** (11 + (i >> 1)));
const SAMPLES = 24;
/** A level ends where reads start to rise, and take this many times as long in twice the memory. */
const STEP_UP = 1.5;
/** Reads that take less than this many times as long are on the same level. */
const FLAT = 1.2;

let known: Promise<MachineProfile> | undefined;

/** Measured when first asked for, in under a second, with pauses in which other work runs. */
export function machineProfile(): Promise<MachineProfile> {
  return (known ??= probeMemory().then((latency) => ({ ...calibration(), caches: findCaches(latency), latency })));
}

async function probeMemory(): Promise<Latency[]> {
  const timer = new KernelTimer(SIZES.at(-1)!);
  const curve: Latency[] = [];
  for (const bytes of SIZES) {
    await new Promise((resolve) => setTimeout(resolve));
    timer.link(bytes);
    const samples = Array.from({ length: SAMPLES }, () => timer.sample("chase latency"));
    curve.push({ bytes, latencyNs: undisturbed(samples) / STEPS });
  }
  return curve;
}

/** The flat stretches of a latency curve that end in a step up. The last stretch has no known end, so it is no cache. */
export function findCaches(curve: readonly Latency[]): Latency[] {
  // More memory is never faster, so a point above a later one was disturbed.
  const times = curve.map((_, i) => Math.min(...curve.slice(i).map(({ latencyNs }) => latencyNs)));
  const caches: Latency[] = [];
  for (let start = 0; start + 2 < curve.length; start++) {
    if (times[start + 2]! > FLAT * times[start]!) continue;
    const end = times.findIndex(
      (time, i) => i > start && (times[i + 1] ?? 0) > FLAT * time && (times[i + 2] ?? 0) > STEP_UP * time,
    );
    if (end < 0) break;
    caches.push({ bytes: curve[end]!.bytes, latencyNs: times[(start + end) >> 1]! });
    start = end;
  }
  return caches;
}
