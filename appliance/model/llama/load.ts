/** Puts the weights and a context on the best device at hand, and says which that is. */
import { availableParallelism } from 'node:os';
import {
  GgmlType,
  GgufInsights,
  type Llama,
  type LlamaContext,
  LlamaLogLevel,
  type LlamaModel,
  type LlamaOptions,
  getLlama,
  readGgufFileInfo,
} from 'node-llama-cpp';
import { Refusal, messageOf } from '../../errors.js';
import type { ModelWarning } from '../model.js';
import { roomToThink } from '../profile.js';
import { type Fit, SPARE_BYTES, fitOnCard, isTooSlow, spillOf } from './fit.js';
import type { Loaded, Loading } from './protocol.js';

const SMALLEST_CONTEXT = 4096;
const GPU_NAMES = { cuda: 'CUDA', vulkan: 'Vulkan', metal: 'Metal' };

function deviceOption({ gpu = 'auto', cuda }: Loading): LlamaOptions['gpu'] {
  if (gpu === 'cpu') return false;
  if (cuda?.state === 'ready' || !cuda) return gpu;
  if (gpu === 'cuda') throw new Refusal(cuda.reason, `${cuda.cure} Or leave gpu = "cuda" out under [model].`);
  return { type: 'auto', exclude: ['cuda'] };
}

async function startLlama(loading: Loading): Promise<Llama> {
  const gpu = deviceOption(loading);
  try {
    return await getLlama({
      gpu,
      vramPadding: SPARE_BYTES,
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      logLevel: LlamaLogLevel.error,
      logger: (_level, message) => process.stderr.write(`${message}\n`),
    });
  } catch (error) {
    throw new Refusal(
      `llama.cpp does not start with gpu = "${loading.gpu ?? 'auto'}": ${messageOf(error)}`,
      'It needs glibc 2.34 and GLIBCXX_3.4.30, and for a GPU a driver that works: for CUDA, try nvidia-smi. ' +
        'Install them, or set another gpu or an endpoint under [model].',
    );
  }
}

const cacheType = ({ cache_bits: bits }: Loading): GgmlType => (bits === 8 ? GgmlType.Q8_0 : GgmlType.F16);

/** The tokens that each sequence must have, and those that it gets where there is room. */
function contextRange(insights: GgufInsights, { path, context_tokens: asked, profile }: Loading): [number, number] {
  const trained = insights.trainContextSize ?? SMALLEST_CONTEXT;
  if (asked === undefined) {
    const most = Math.min(profile.context_tokens, trained);
    return [Math.min(roomToThink(profile), most), most];
  }
  if (asked <= trained) return [asked, asked];
  throw new Refusal(
    `context_tokens is ${asked}, but ${path} was trained for ${trained}.`,
    'Lower context_tokens under [model], or leave it out.',
  );
}

async function fitOf(llama: Llama, insights: GgufInsights, contextSize: number, loading: Loading): Promise<Fit> {
  const cache = { kvCacheKeyType: cacheType(loading), kvCacheValueType: cacheType(loading) };
  const need = async (layers: number, sequences: number): Promise<number> => {
    const [weights, context] = await Promise.all([
      insights.estimateModelResourceRequirementsV2({ gpuLayers: layers }),
      insights.estimateContextResourceRequirementsV2({ contextSize, sequences, modelGpuLayers: layers, ...cache }),
    ]);
    return weights.gpuVram + context.gpuVram;
  };
  return fitOnCard((await llama.getVramState()).free, insights.totalLayers, need, loading.sequences);
}

/** Vulkan starts wherever its loader is installed, with a card or without. */
async function hasCard(llama: Llama, { gpu = 'auto' }: Loading): Promise<boolean> {
  const found = llama.gpu !== false && (await llama.getVramState()).total > 0;
  if (found || gpu === 'auto' || gpu === 'cpu') return found;
  throw new Refusal(`gpu = "${gpu}" finds no card.`, "Install the card's driver, or set another gpu under [model].");
}

/**
 * A CPU serves one request at a time by default, since each of several would take far longer than one alone. A second
 * sequence keeps a second role's prompt, where RAM is ample.
 */
async function sequencesInRam(model: LlamaModel, contextSize: number): Promise<number> {
  const estimate = { contextSize, sequences: 2, modelGpuLayers: 0 };
  const { cpuRam } = await model.fileInsights.estimateContextResourceRequirementsV2(estimate);
  return cpuRam <= (await model.llama.getRamState()).free / 3 ? 2 : 1;
}

function warningOf(model: LlamaModel, fit: Fit | undefined, { gpu, cuda }: Loading): ModelWarning | undefined {
  const spill = fit && spillOf(fit, model.fileInsights.totalLayers, model.size);
  const tooSlow = fit ? spill?.tooSlow : gpu !== 'cpu' && isTooSlow(model.size, 1);
  if (cuda?.state !== 'unusable' && (fit || !tooSlow)) return spill;
  const { reason, cure } =
    cuda && cuda.state !== 'ready'
      ? cuda
      : { reason: 'No GPU starts.', cure: 'Set gpu = "cuda" under [model] to see why.' };
  const used = fit && model.llama.gpu;
  const slow = tooSlow ? ', which may be too slow for one night' : '';
  return {
    reason: `${reason} ${spill?.reason ?? `The model runs on ${used ? GPU_NAMES[used] : 'the CPU'}${slow}.`}`,
    cure: `${cure} To accept this, set gpu = "${used || 'cpu'}" under [model].`,
    tooSlow,
  };
}

async function describe(context: LlamaContext, fit: Fit | undefined, loading: Loading): Promise<Loaded> {
  const { model } = context;
  const { llama, gpuLayers, fileInsights } = model;
  const release = llama.gpu === 'cuda' && loading.cuda?.state === 'ready' ? ` ${loading.cuda.cuda}` : '';
  return {
    device:
      llama.gpu && gpuLayers > 0
        ? `${GPU_NAMES[llama.gpu]}${release}: ${(await llama.getGpuDeviceNames()).join(', ')}, ${gpuLayers} of ${fileInsights.totalLayers} layers`
        : `CPU, ${loading.threads ? '' : 'up to '}${llama.maxThreads} thread${llama.maxThreads === 1 ? '' : 's'}`,
    contextTokens: context.contextSize,
    sequences: fit?.sequences ?? loading.sequences ?? 1,
    memory: {
      ram: model.memoryUsage.ram + context.memoryUsage.ram,
      vram: model.memoryUsage.vram + context.memoryUsage.vram,
    },
    warning: warningOf(model, fit, loading),
  };
}

export async function loadContext(loading: Loading): Promise<{ context: LlamaContext; loaded: Loaded }> {
  const { path, threads } = loading;
  const llama = await startLlama(loading);
  llama.maxThreads = threads ?? Math.min(llama.cpuMathCores, availableParallelism());
  try {
    const insights = await GgufInsights.from(await readGgufFileInfo(path, { sourceType: 'filesystem' }), llama);
    const [min, max] = contextRange(insights, loading);
    const fit = (await hasCard(llama, loading)) ? await fitOf(llama, insights, min, loading) : undefined;
    const model = await llama.loadModel({
      modelPath: path,
      gpuLayers: fit?.layers ?? 0,
      experimentalDefaultContextKvCacheKeyType: cacheType(loading),
      experimentalDefaultContextKvCacheValueType: cacheType(loading),
    });
    const context = await model.createContext({
      contextSize: loading.context_tokens ?? { min: Math.min(SMALLEST_CONTEXT, min), max },
      sequences: fit?.sequences ?? loading.sequences ?? (await sequencesInRam(model, max)),
      threads: llama.maxThreads,
    });
    return { context, loaded: await describe(context, fit, loading) };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `llama.cpp cannot load ${path}: ${messageOf(error)}`,
      'If memory is short, free some, lower context_tokens or sequences, or choose a smaller model. ' +
        'If the architecture is newer than this release, serve the model at an endpoint.',
    );
  }
}
