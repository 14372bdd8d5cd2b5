import { SingleBar } from 'cli-progress';
import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../errors.js';
import { type Checked, checkModel } from '../model/check.js';
import type { ModelConfig } from '../model/config.js';
import type { Budgets } from '../model/model.js';
import { openModel } from '../model/open.js';
import { budgetsOf } from '../model/profile.js';
import { pinFlaw } from '../model/weights/find.js';
import { type Pinned, knownModel, modelsFolder, readManifest } from '../model/weights/manifest.js';
import { type PullProgress, pull } from '../model/weights/pull.js';
import { type Reporting, reporting } from './flags.js';
import type { GlobalOptions, Host } from './host.js';
import { EXIT, columns, note, report } from './output.js';

interface Settings {
  config: ModelConfig;
  baseDir: string;
}

const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
const isKnownByName = (config: ModelConfig): boolean => config.file === undefined && config.endpoint === undefined;

/** A bar on a terminal, and a line every ten seconds elsewhere. Small files pass in silence. */
function showProgress(): PullProgress & { stop(): void } {
  const bar = new SingleBar({
    format: '{file} {bar} {percentage}% of {size}, {eta_formatted} left',
    noTTYOutput: true,
    notTTYSchedule: 10_000,
    etaBuffer: 2000,
    linewrap: true,
  });
  let shown: Pinned | undefined;
  return {
    step: note,
    bytes(pin, done) {
      if (pin.bytes < 1e7) return;
      if (shown !== pin) bar.start(pin.bytes, done, { file: pin.file, size: gigabytes(pin.bytes) });
      shown = pin;
      bar.update(done);
      if (done < pin.bytes) return;
      bar.stop();
      note('Checking the SHA-256');
    },
    stop: () => bar.stop(),
  };
}

async function pullModel({ config, baseDir }: Settings, name: string | undefined, options: Reporting): Promise<void> {
  if (name === undefined && !isKnownByName(config)) {
    throw new Refusal(
      'The config names a file or an endpoint, so there is nothing to pull.',
      'To pull a model all the same, name it. "stigwright model list" shows the names.',
    );
  }
  const model = knownModel(name ?? config.name);
  const progress = showProgress();
  const hub = process.env.HF_ENDPOINT || 'https://huggingface.co';
  const path = await pull(model, modelsFolder(config, baseDir), hub, progress).finally(() => progress.stop());
  report(options, { name: model.name, path, sha256: model.sha256 }, () => `${model.name} is ready at ${path}`);
}

async function listModels({ config, baseDir }: Settings, options: Reporting): Promise<void> {
  const folder = modelsFolder(config, baseDir);
  const chosen = isKnownByName(config) ? knownModel(config.name).name : undefined;
  const models = await Promise.all(
    readManifest().models.map(async (model) => {
      const { name, about, license, bytes, sha256 } = model;
      const path = join(folder, model.file);
      const absent = existsSync(`${path}.part`) ? 'partial' : 'missing';
      const state = existsSync(path) ? ((await pinFlaw(path, model)) ? 'damaged' : 'ready') : absent;
      return { name, state, configured: name === chosen, bytes, sha256, path, license, about };
    }),
  );
  const rows = models.map((model) => [
    `${model.configured ? '*' : ' '} ${model.name}`,
    model.state,
    gigabytes(model.bytes),
    model.about,
  ]);
  const legend = chosen ? '* is the one in use.' : `In use: ${config.file ?? config.endpoint}.`;
  report(options, { folder, models }, () => `${columns(rows)}\n${legend} Weights lie in ${folder}.`);
}

function budgetsInWords({ profile, replyTokens, historyCharacters, thinkingTokens }: Budgets): string {
  const thinking = thinkingTokens > 0 ? `${thinkingTokens} of thought on a retry` : 'no thinking';
  return `${profile}: replies of ${replyTokens} tokens, ${thinking}, history in pieces of ${historyCharacters} characters`;
}

function checkInWords({ memory, warning, budgets = budgetsOf(), ...checked }: Checked): string {
  const { sequences, tokensPerSecondInAll: inAll } = checked;
  const together = inAll === undefined ? '' : `, and ${inAll} with all ${sequences} sequences writing`;
  return columns([
    ['Model', checked.name],
    ['Device', checked.device],
    ...(warning ? [['WARNING', `${warning.reason} ${warning.cure}`]] : []),
    ['Memory', memory ? `${gigabytes(memory.ram)} RAM, ${gigabytes(memory.vram)} GPU` : 'not told by the endpoint'],
    ['Context', `${checked.contextTokens} tokens${sequences > 1 ? ` for each of ${sequences} sequences` : ''}`],
    ['Profile', budgetsInWords(budgets)],
    ['Start', `${checked.loadSeconds} s`],
    [
      'Speed',
      `reads ${checked.promptTokensPerSecond} and writes ${checked.tokensPerSecond} tokens a second${together}`,
    ],
    [
      'Shell',
      checked.shellIntact
        ? 'arrives byte for byte'
        : `ALTERED. ${checked.shellFault} Update the server, or use another.`,
    ],
    ['Plan', checked.validPlan ? 'valid' : `NOT VALID (stopped: ${checked.stop}). Use another model.`],
    ['Reply', checked.reply],
  ]);
}

async function check({ config, baseDir }: Settings, name: string | undefined, options: Reporting): Promise<void> {
  const { folder, gpu, threads, cache_bits } = config;
  const model = openModel(name === undefined ? config : { name, folder, gpu, threads, cache_bits }, baseDir);
  const checked = await checkModel(model, new AbortController().signal).finally(() => model.close());
  report(options, checked, checkInWords);
  if (!checked.validPlan || !checked.shellIntact) process.exitCode = EXIT.error;
}

export function registerModel(program: Command, host: Host): void {
  /** These commands also serve a connected machine that has no config. One that is named must exist. */
  async function settings(): Promise<Settings> {
    const file = host.configFile();
    const wanted = existsSync(file) || program.opts<GlobalOptions>().config !== undefined;
    return { config: wanted ? (await host.config()).model : {}, baseDir: dirname(file) };
  }

  const model = program.command('model').description('get, list and try language models');
  reporting(model, 'pull [name]', 'download a known model, or check a copy that was carried in').action(
    async (name: string | undefined, options: Reporting) => pullModel(await settings(), name, options),
  );
  reporting(model, 'list', 'show the known models, and which of them are here').action(async (options: Reporting) =>
    listModels(await settings(), options),
  );
  reporting(
    model,
    'check [name]',
    "report the model's device, memory and speed, and whether its plans and shell text arrive intact",
  ).action(async (name: string | undefined, options: Reporting) => check(await settings(), name, options));
}
