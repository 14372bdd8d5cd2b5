/** Puts the weights and a context on the best device at hand, and says which that is. */
import { availableParallelism } from 'node:os';
import { type Llama, type LlamaContext, LlamaLogLevel, type LlamaModel, getLlama } from 'node-llama-cpp';
import { Refusal, messageOf } from '../../errors.js';
import type { Loaded, Loading } from './protocol.js';

const SMALLEST_CONTEXT = 4096;
/** Weights above this size are too slow on a CPU for a night's work. */
const LARGE_BYTES = 8e9;
const GPU_NAMES = { cuda: 'CUDA', vulkan: 'Vulkan', metal: 'Metal' };

async function startLlama(gpu: Loading['gpu'] = 'auto'): Promise<Llama> {
  try {
    return await getLlama({
      gpu: gpu === 'cpu' ? false : gpu,
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      logLevel: LlamaLogLevel.error,
      logger: (_level, message) => process.stderr.write(`${message}\n`),
    });
  } catch (error) {
    throw new Refusal(
      `llama.cpp does not start with gpu = "${gpu}": ${messageOf(error)}`,
      'It needs glibc 2.34 and GLIBCXX_3.4.30, and for CUDA the driver, libcudart and libcublas. ' +
        'Install them, or set another gpu or an endpoint under [model].',
    );
  }
}

/** A second sequence keeps a second role's prompt, where there is ample memory for it. */
async function affordableSequences(model: LlamaModel, contextSize: number): Promise<number> {
  const need = await model.fileInsights.estimateContextResourceRequirementsV2({
    contextSize,
    sequences: 2,
    modelGpuLayers: model.gpuLayers,
  });
  const [ram, vram] = await Promise.all([model.llama.getRamState(), model.llama.getVramState()]);
  return need.cpuRam <= ram.free / 3 && need.gpuVram <= vram.free / 2 ? 2 : 1;
}

export async function loadContext({ path, gpu, threads, context_tokens, profile }: Loading): Promise<LlamaContext> {
  const llama = await startLlama(gpu);
  llama.maxThreads = threads ?? Math.min(llama.cpuMathCores, availableParallelism());
  try {
    // Every layer on the GPU is worth more than a long context, so the layers are fitted around a modest one.
    const fitContext = { contextSize: context_tokens ?? 2 * SMALLEST_CONTEXT };
    const model = await llama.loadModel({ modelPath: path, gpuLayers: { fitContext } });
    const max = context_tokens ?? Math.min(profile.context_tokens, model.trainContextSize);
    if (max > model.trainContextSize) {
      throw new Refusal(
        `context_tokens is ${max}, but ${model.filename} was trained for ${model.trainContextSize}.`,
        'Lower context_tokens under [model], or leave it out.',
      );
    }
    return await model.createContext({
      contextSize: context_tokens ?? { min: Math.min(SMALLEST_CONTEXT, max), max },
      sequences: await affordableSequences(model, max),
      threads: llama.maxThreads,
    });
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `llama.cpp cannot load ${path}: ${messageOf(error)}`,
      'If memory is short, free some, lower context_tokens or choose a smaller model. ' +
        'If the architecture is newer than this release, serve the model at an endpoint.',
    );
  }
}

export async function describe(context: LlamaContext, loading: Loading): Promise<Loaded> {
  const { model } = context;
  const { llama, gpuLayers, fileInsights } = model;
  const onGpu = Math.min(gpuLayers, fileInsights.totalLayers);
  const device =
    llama.gpu && onGpu > 0
      ? `${GPU_NAMES[llama.gpu]}: ${(await llama.getGpuDeviceNames()).join(', ')}, ${onGpu} of ${fileInsights.totalLayers} layers`
      : `CPU, ${loading.threads ? '' : 'up to '}${llama.maxThreads} thread${llama.maxThreads === 1 ? '' : 's'}`;
  const bytesOnCpu = model.size * (1 - onGpu / fileInsights.totalLayers);
  const slow = model.size > LARGE_BYTES && bytesOnCpu > model.size / 10 && loading.gpu !== 'cpu';
  const warning =
    `${(bytesOnCpu / 1e9).toFixed(1)} GB of the model run on the CPU, which may be too slow for one night. ` +
    'Set gpu = "cuda" under [model] to see why no GPU takes them, or gpu = "cpu" to accept this.';
  return {
    device: slow ? `${device} (SLOW: a large model on the CPU)` : device,
    contextTokens: context.contextSize,
    memory: {
      ram: model.memoryUsage.ram + context.memoryUsage.ram,
      vram: model.memoryUsage.vram + context.memoryUsage.vram,
    },
    warning: slow ? warning : undefined,
  };
}
