import { Outage } from '../../errors.js';
import { untilAborted } from '../../support/abort.js';
import type { ModelConfig } from '../config.js';
import type { Completion, Model, ModelInfo, Request } from '../model.js';
import { budgetsOf, profileOf } from '../profile.js';
import { findWeights } from '../weights/find.js';
import { Channel } from './channel.js';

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
    closed.throwIfAborted();
    const profile = profileOf(this.config, name);
    const channel = (this.channel = new Channel());
    try {
      const { warning, ...loaded } = await channel.call('load', { ...this.config, path, profile }, closed);
      if (warning) process.stderr.write(`WARNING: ${warning}\n`);
      return { channel, info: { name, digest, sequences: 1, budgets: budgetsOf(profile), ...loaded } };
    } catch (error) {
      await channel.kill();
      throw error;
    }
  }
}
