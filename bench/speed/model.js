// Compares the appliance's generation speed with llama-bench's, on the same file and threads, in alternating rounds.
// On a CPU both are timed by their processor time, which other programs do not stretch; with --gpu, by the clock.
// With --sequences, the appliance writes that many replies at once, and llama-bench still one.
// Usage: node bench/speed/model.js [GGUF] [--threads N] [--rounds N] [--sequences N] [--gpu] [--llama-bench PROGRAM]
// Without --llama-bench it compiles one (g++, about half a minute) against the very CPU library that the appliance
// loads, so --gpu needs one that is built for the card.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { packagePath } from '../../dist/appliance/support/assets.js';
import { openModel } from '../../dist/appliance/model/open.js';
import { libllama, prepareTools } from '../../dist/appliance/model/weights/convert.js';
import { findWeights } from '../../dist/appliance/model/weights/find.js';
import { modelsFolder } from '../../dist/appliance/model/weights/manifest.js';
import { median, processorSeconds } from './measure.js';

const TOKENS = 64;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    threads: { type: 'string', default: '1' },
    rounds: { type: 'string', default: '5' },
    sequences: { type: 'string', default: '1' },
    gpu: { type: 'boolean' },
    'llama-bench': { type: 'string' },
  },
});
const threads = Number(values.threads);
const sequences = Number(values.sequences);
if (values.gpu && !values['llama-bench']) throw new Error('--gpu needs --llama-bench, built for the card.');
const libraries = dirname(libllama());

async function compileLlamaBench() {
  const { llamaSource } = await prepareTools(modelsFolder({}, packagePath('.')));
  const program = join(llamaSource, 'llama-bench');
  if (existsSync(program)) return program;
  const sources = ['llama-bench.cpp', 'main.cpp'].map((name) => `tools/llama-bench/${name}`);
  const includes = ['include', 'ggml/include', 'common', 'vendor'].map((folder) => `-I${folder}`);
  const linked = readdirSync(libraries).filter((name) => /^lib(llama|ggml\.|ggml-base)/.test(name));
  const link = [`-L${libraries}`, ...linked.map((name) => `-l:${name}`)];
  execFileSync('g++', ['-std=c++17', '-o', program, ...sources, ...includes, ...link], { cwd: llamaSource });
  return program;
}

const { path } = await findWeights(
  positionals[0] ? { file: resolve(positionals[0]) } : { name: 'smollm2-1.7b-instruct' },
  packagePath('.'),
);
const given = values['llama-bench'];
const program = given ?? (await compileLlamaBench());

const seconds = (pid) => (values.gpu ? performance.now() / 1000 : processorSeconds(pid));

/** Times the first of two runs, between its progress line and the next. `depth` is the length of our own prompt. */
async function llamaBench(depth) {
  const args = [
    '-m',
    path,
    '-t',
    threads,
    '-ngl',
    values.gpu ? 999 : 0,
    '-p',
    0,
    '-n',
    TOKENS,
    '-d',
    depth,
    '-r',
    2,
    '--progress',
  ];
  // The compiled one finds its CPU back ends in the folder that it runs in.
  const where = given ? {} : { cwd: libraries, env: { ...process.env, LD_LIBRARY_PATH: libraries } };
  const child = spawn(program, args.map(String), { ...where, stdio: ['ignore', 'ignore', 'pipe'] });
  let began, last;
  try {
    for await (last of createInterface({ input: child.stderr })) {
      if (last.includes('generation run 1/')) began = seconds(child.pid);
      else if (last.includes(' run 2/')) return TOKENS / (seconds(child.pid) - began);
    }
    throw new Error(`${program} ended early: ${last}`);
  } finally {
    child.kill();
  }
}

const model = openModel({ file: path, threads, sequences, gpu: values.gpu ? 'auto' : 'cpu' }, '.');
const request = {
  system: 'Answer in JSON.',
  prompt: 'Explain at length why a server should not let root log in over the network.',
  schema: { type: 'object', properties: { reason: { type: 'string', minLength: 1000, maxLength: 2000 } } },
  // The first token comes with the prompt.
  maxTokens: TOKENS + 1,
  temperature: 0.7,
};
const ratios = [];
for (let seed = 1; seed <= Number(values.rounds); seed++) {
  const ask = (_, at) => model.complete({ ...request, seed: seed * 100 + at }, new AbortController().signal);
  const replies = await Promise.all(Array.from({ length: sequences }, ask));
  const tokens = replies.reduce((sum, { completionTokens }) => sum + completionTokens - 1, 0);
  const ms = Math.max(...replies.map((reply) => (values.gpu ? reply.completionMs : reply.processorMs.completion)));
  const ours = (tokens * 1000) / ms;
  const theirs = await llamaBench(replies[0].promptTokens);
  ratios.push(ours / theirs);
  console.log(
    `appliance ${ours.toFixed(1)}, llama-bench ${theirs.toFixed(1)} tokens a ${values.gpu ? '' : 'processor '}second`,
  );
}
const { device } = await model.info(new AbortController().signal);
await model.close();
console.log(`Median ratio ${median(ratios).toFixed(2)}; ${device}; sequences: ${sequences}; ${path}`);
