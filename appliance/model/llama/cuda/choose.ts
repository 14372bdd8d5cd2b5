/**
 * Which of node-llama-cpp's two CUDA libraries can drive the cards. It has to be known beforehand: on a driver that is
 * too old, a library loads, takes the weights, and aborts at the first token.
 */
import { packagePath } from '../../../support/assets.js';

export interface Card {
  name: string;
  /** The compute capability times ten: 86 for 8.6. Old drivers do not tell it. */
  capability?: number;
}

export interface Library {
  cuda: 12 | 13;
  /** Under `@node-llama-cpp/`. */
  package: string;
  file: string;
  /** The capabilities for which it holds machine code. For other cards the driver compiles its PTX. */
  compiledFor: number[];
  oldestCard: number;
  /** The oldest driver that runs its machine code, and the oldest that can read its PTX. */
  driver: { compiled: number; ptx: number };
}

/** In the order in which node-llama-cpp tries them. A test holds this against the libraries themselves. */
export const LIBRARIES: Library[] = [
  {
    cuda: 13,
    package: 'linux-x64-cuda',
    file: 'bins/linux-x64-cuda/libggml-cuda.so',
    compiledFor: [86, 89, 120, 121],
    oldestCard: 75,
    driver: { compiled: 580, ptx: 590 },
  },
  {
    cuda: 12,
    package: 'linux-x64-cuda-ext',
    file: 'bins/linux-x64-cuda/fallback/libggml-cuda.so',
    compiledFor: [86],
    oldestCard: 50,
    driver: { compiled: 525, ptx: 550 },
  },
];

/** With this one, every card that a library knows will run. */
export const NEWEST_DRIVER = Math.max(...LIBRARIES.map(({ driver }) => driver.ptx));

export interface Machine {
  /** Such as "580.65.06". Without nvidia-smi it is not known, and there are no cards. */
  driver?: string;
  cards: Card[];
  /** The libraries that are here, each with the shared libraries that it needs and the loader does not find. */
  installed: { library: Library; lacks: string[] }[];
}

export type Cuda =
  | { state: 'ready'; cuda: Library['cuda']; checked: boolean }
  | { state: 'absent' | 'unusable'; reason: string; cure: string };

const generation = (capability: number): number => Math.floor(capability / 10);

/** Machine code also runs on the later cards of its generation. */
function driverFor({ compiledFor, oldestCard, driver }: Library, { capability }: Card): number {
  if (capability === undefined) return driver.ptx;
  if (capability < oldestCard) return Infinity;
  const compiled = compiledFor.some((code) => generation(code) === generation(capability) && code <= capability);
  return compiled ? driver.compiled : driver.ptx;
}

export function chooseCuda({ driver, cards, installed }: Machine): Cuda {
  if (installed.length === 0) {
    const cure = 'Make the bundle without --no-gpu, or install with the optional npm packages.';
    return { state: 'absent', reason: 'This installation has no CUDA binaries.', cure };
  }
  if (driver === undefined && installed.every(({ lacks }) => lacks.includes('libcuda.so.1'))) {
    const cure = `For an NVIDIA card, install driver ${NEWEST_DRIVER} or later.`;
    return { state: 'absent', reason: 'There is no NVIDIA driver.', cure };
  }
  const options = installed.map(({ library, lacks }) => {
    const least = Math.max(0, ...cards.map((card) => driverFor(library, card)));
    return { cuda: library.cuda, lacks, least, tooOld: parseInt(driver ?? '0') < least };
  });
  const chosen = options.find(({ lacks, tooOld }) => lacks.length === 0 && !tooOld);
  if (chosen) return { state: 'ready', cuda: chosen.cuda, checked: driver !== undefined };

  const names = [...new Set(cards.map(({ name }) => name))].join(' and ') || 'the card';
  const ways = options
    .filter(({ least }) => least < Infinity)
    .sort((a, b) => a.lacks.length - b.lacks.length || a.least - b.least);
  const [nearest] = ways;
  if (!nearest) {
    const cure = 'Use a newer card, or hide this one from the others with CUDA_VISIBLE_DEVICES.';
    return { state: 'unusable', reason: `The CUDA libraries have no code for ${names}.`, cure };
  }
  const steps = ways.map(({ cuda, lacks, least, tooOld }) =>
    [
      ...(tooOld ? [`NVIDIA driver ${least} or later`] : []),
      ...(lacks.length > 0 ? [`CUDA ${cuda}'s runtime and cuBLAS (missing: ${lacks.join(', ')})`] : []),
    ].join(' with '),
  );
  const reason = nearest.tooOld
    ? `NVIDIA driver ${driver} is too old to run the CUDA ${nearest.cuda} library on ${names}.`
    : `There is an NVIDIA driver, but CUDA's libraries are missing, so ${names} cannot be used.`;
  return { state: 'unusable', reason, cure: `Install ${steps.join('; or ')}.` };
}

/** What the model's process needs in its environment to load the library that was chosen. */
export function environmentFor(cuda: Cuda | undefined): NodeJS.ProcessEnv {
  if (cuda?.state !== 'ready' || cuda.cuda === 13) return {};
  const folders = [packagePath('dist/appliance/model/llama/cuda/hide-13'), process.env.LD_LIBRARY_PATH];
  return { LD_LIBRARY_PATH: folders.filter(Boolean).join(':') };
}
