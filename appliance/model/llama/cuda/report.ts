/** Run by the installer. It prints three lines: "ok", "warn" or "fail", what was found, and what to do. */
import { chooseCuda } from './choose.js';
import { surveyCuda } from './survey.js';

function verdict(cuda: ReturnType<typeof chooseCuda>): string[] {
  const tryIt = '"stigwright model check" says which device is used.';
  switch (cuda.state) {
    case 'ready':
      return cuda.checked
        ? ['ok', `CUDA ${cuda.cuda} has its libraries, and a driver that is new enough for the card.`]
        : ['warn', `CUDA ${cuda.cuda} has its libraries, but nvidia-smi does not tell the driver's version.`, tryIt];
    case 'absent':
      return ['warn', cuda.reason, `A large model on the CPU is too slow for one night. ${tryIt}`];
    case 'unusable':
      return ['fail', cuda.reason, `${cuda.cure} bundle.sh --library carries a library in. Or add --no-gpu.`];
  }
}

console.log(verdict(chooseCuda(await surveyCuda(new AbortController().signal))).join('\n'));
