/** Shares a card's memory out: first to the layers, then to as many sequences as have room to think. */
import type { ModelWarning } from '../model.js';

/** Past this, llama.cpp leaves the CUDA kernels with which a further sequence costs little. */
export const MOST_SEQUENCES = 8;
/** Left free on the card. Use grows by a few MiB between the shortest prompt and the longest. */
export const SPARE_BYTES = 512 * 2 ** 20;
/** Weights above this size are too slow on a CPU for a night's work. */
const LARGE_BYTES = 8e9;

/** The bytes on the card for this many layers, and for this many sequences of the smallest context that will do. */
export type Need = (layers: number, sequences: number) => Promise<number>;

export interface Fit {
  layers: number;
  sequences: number;
  /** What has to be free for all layers, and what is. */
  needed: number;
  free: number;
}

/** The largest number up to `most` that `fits`, or else `least`. */
async function largest(least: number, most: number, fits: (count: number) => Promise<boolean>): Promise<number> {
  while (least < most) {
    const middle = Math.ceil((least + most) / 2);
    if (await fits(middle)) least = middle;
    else most = middle - 1;
  }
  return least;
}

/** `wanted` is the number of sequences that the config asks for. */
export async function fitOnCard(free: number, allLayers: number, need: Need, wanted?: number): Promise<Fit> {
  const fits = async (layers: number, sequences: number): Promise<boolean> =>
    (await need(layers, sequences)) + SPARE_BYTES <= free;
  const fewest = wanted ?? 1;
  const needed = (await need(allLayers, fewest)) + SPARE_BYTES;
  if (needed > free) {
    return { layers: await largest(0, allLayers - 1, (count) => fits(count, fewest)), sequences: fewest, needed, free };
  }
  const sequences = wanted ?? (await largest(1, MOST_SEQUENCES, (count) => fits(allLayers, count)));
  return { layers: allLayers, sequences, needed, free };
}

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20).toLocaleString('en')} MiB`;

export const isTooSlow = (modelBytes: number, shareOnCpu: number): boolean =>
  modelBytes > LARGE_BYTES && shareOnCpu > 0.1;

export function spillOf(
  { layers, needed, free }: Fit,
  allLayers: number,
  modelBytes: number,
): ModelWarning | undefined {
  if (layers >= allLayers) return undefined;
  return {
    reason:
      `${allLayers - layers} of the model's ${allLayers} layers run on the CPU, which slows every token. ` +
      `To hold them all, the card needs ${mebibytes(needed)} free, and it has ${mebibytes(free)}.`,
    cure:
      `Free ${mebibytes(needed - free)} on the card, or use a larger card or a smaller model. ` +
      'context_tokens and sequences under [model] add to the need.',
    tooSlow: isTooSlow(modelBytes, 1 - layers / allLayers),
  };
}
