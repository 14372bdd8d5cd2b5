import { Outage, Refusal, messageOf } from '../../errors.js';
import { untilAborted } from '../../support/abort.js';
import type { ModelConfig } from '../config.js';
import type { Completion, Model, ModelInfo, Request } from '../model.js';
import { budgetsOf, profileOf } from '../profile.js';
import { findWeights } from '../weights/find.js';
import { Channel } from './channel.js';
import { NEWEST_DRIVER, chooseCuda, environmentFor } from './cuda/choose.js';
import { surveyCuda } from './cuda/survey.js';

interface Started {
  channel: Channel;
  info: ModelInfo;
}

/** A GGUF file, run by llama.cpp in a child process. */
export class LlamaProcess implements Model {
  private starting: Promise<Started> | undefined;
  private channel: Channel | undefined;
  private opened = new AbortController();

  constructor(
    private readonly config: ModelConfig,
    private readonly baseDir: string,
  ) {}

  async info(signal: AbortSignal): Promise<ModelInfo> {
    return (await this.ready(signal)).info;
  }

  async countTokens(text: string, signal: AbortSignal): Promise<number> {
    return (await this.ready(signal)).channel.call('count', text, signal);
  }

  async complete(request: Request, signal: AbortSignal): Promise<Completion> {
    return (await this.ready(signal)).channel.call('complete', request, signal);
  }

  async close(): Promise<void> {
    this.opened.abort(new Outage('model', 'the model was closed'));
    this.opened = new AbortController();
    await this.channel?.kill();
  }

  private ready(signal: AbortSignal): Promise<Started> {
    signal.throwIfAborted();
    if (this.channel?.alive === false) this.starting = this.channel = undefined;
    if (!this.starting) {
      const starting = (this.starting = this.start(this.opened.signal));
      starting.catch(() => {
        if (this.starting === starting) this.starting = undefined;
      });
    }
    return untilAborted(this.starting, signal);
  }

  private async start(closed: AbortSignal): Promise<Started> {
    const { name, path, digest } = await findWeights(this.config, this.baseDir, closed);
    const { gpu = 'auto' } = this.config;
    const cuda = gpu === 'auto' || gpu === 'cuda' ? chooseCuda(await surveyCuda(closed)) : undefined;
    closed.throwIfAborted();
    const profile = profileOf(this.config, name);
    const channel = (this.channel = new Channel(environmentFor(cuda)));
    try {
      const loaded = await channel.call('load', { ...this.config, path, profile, cuda }, closed);
      return { channel, info: { name, digest, budgets: budgetsOf(profile), ...loaded } };
    } catch (error) {
      await channel.kill();
      if (!channel.crashed) throw error;
      // Nothing but the load has happened, so the next one would end in the same way.
      throw new Refusal(
        `llama.cpp cannot run ${name} on this machine: ${messageOf(error)}`,
        `If that names CUDA, install NVIDIA driver ${NEWEST_DRIVER} or later; if it names memory, free some. ` +
          'Otherwise set another gpu or an endpoint under [model].',
      );
    }
  }
}
