import { z } from 'zod';
import { Declined, Outage, Refusal } from '../../errors.js';
import { untilAborted } from '../../support/abort.js';
import type { ModelConfig } from '../config.js';
import type { Completion, Model, ModelInfo, Request } from '../model.js';
import { budgetsOf, profileOf, roomToThink } from '../profile.js';
import { defuse, mostTokens, refuseOverflow } from '../request.js';
import { type Heading, chatToTheEnd } from './chat.js';
import { Http, ServerFault, absent, apiKey } from './http.js';
import { ollamaLimit } from './ollama.js';
import { headingFor, proveContext, refuseCut } from './probes.js';

/** `max_model_len` is vLLM's. */
const modelList = z.object({ data: z.array(z.object({ id: z.string(), max_model_len: z.number().nullish() })) });
const llamaServerProps = z.object({
  default_generation_settings: z.object({ n_ctx: z.number().positive() }),
  total_slots: z.number().positive(),
});
const tokenized = z.object({ tokens: z.array(z.unknown()) });

/** For a server that cannot count: fewer than real text has, so that the estimate errs toward room to spare. */
const BYTES_PER_TOKEN = 2.5;
/** A chat template may trim the messages, and a tokenizer join words. */
const FEWEST_SHARE = 0.9;

/** A request that fails this often, on a server that serves the probe between the tries, is itself at fault. */
const TRIES = 3;

interface Server {
  http: Http;
  heading: Heading;
  info: ModelInfo;
  /** The tokens that its context is known to hold. */
  proven: number;
}

/** Takes a bare host, the API's root, or the address of its chat route. */
function apiRoot(endpoint: string): string {
  const { origin, pathname } = new URL(endpoint);
  return origin + (pathname.replace(/(\/chat\/completions)?\/*$/, '') || '/v1');
}

/** The tokens of a text: an estimate that errs toward room to spare, and the fewest that a server can count in it. */
async function measure(
  { http, info }: Server,
  text: string,
  signal: AbortSignal,
): Promise<{ estimate: number; fewest: number }> {
  // llama-server reads `content`, and vLLM `prompt`.
  const body = { model: info.name, content: defuse(text), prompt: defuse(text), add_special_tokens: false };
  const counted = tokenized.safeParse(await http.json('../tokenize', body, signal).catch(absent)).data?.tokens.length;
  const estimate = counted ?? Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
  const words = text.match(/\w+/g)?.length ?? 0;
  return { estimate, fewest: Math.floor(FEWEST_SHARE * (counted ?? Math.min(words, estimate))) };
}

/** A model behind an OpenAI-compatible server, such as vLLM or llama-server. The server queues the requests. */
export class EndpointModel implements Model {
  /** Shared by all callers, so that none waits behind another's request for a probe of its own. */
  private server: Promise<Server> | undefined;
  private opened = new AbortController();

  constructor(
    private readonly endpoint: string,
    private readonly config: ModelConfig,
    private readonly baseDir: string,
  ) {}

  info(signal: AbortSignal): Promise<ModelInfo> {
    return this.withServer(signal, ({ info }) => Promise.resolve(info));
  }

  countTokens(text: string, signal: AbortSignal): Promise<number> {
    return this.withServer(signal, async (server) => (await measure(server, text, signal)).estimate);
  }

  async complete(request: Request, signal: AbortSignal): Promise<Completion> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.withServer(signal, async (server) => {
          const { http, heading, info } = server;
          const { estimate, fewest } = await measure(server, `${request.system}\n${request.prompt}`, signal);
          refuseOverflow(estimate, request, info.contextTokens);
          await this.requireRoom(server, estimate + mostTokens(request), signal);
          const completion = await chatToTheEnd(http, heading, request, estimate, signal);
          refuseCut(http, fewest, completion.promptTokens);
          return completion;
        });
      } catch (error) {
        if (!(error instanceof ServerFault)) throw error;
        await this.info(signal);
        if (tries === TRIES)
          throw new Declined(
            `The endpoint fails on its prompt, and serves others: ${error.message}`,
            "Read the server's log.",
            true,
          );
      }
    }
  }

  proveContext(signal: AbortSignal): Promise<void> {
    return this.withServer(signal, (server) => this.requireRoom(server, server.info.contextTokens, signal));
  }

  close(): Promise<void> {
    this.opened.abort(new Outage('model', 'the model was closed'));
    this.opened = new AbortController();
    this.server = undefined;
    return Promise.resolve();
  }

  private async withServer<Value>(signal: AbortSignal, use: (server: Server) => Promise<Value>): Promise<Value> {
    signal.throwIfAborted();
    this.server ??= this.discover(this.opened.signal).catch((error: unknown) => {
      this.server = undefined;
      // What it declines here, it would decline for every item.
      throw error instanceof Declined ? new Refusal(error.reason, error.cure) : error;
    });
    try {
      return await use(await untilAborted(this.server, signal));
    } catch (error) {
      // It may come back with another model or context.
      if (error instanceof Outage) this.server = undefined;
      throw error;
    }
  }

  private async discover(signal: AbortSignal): Promise<Server> {
    const http = new Http(apiRoot(this.endpoint), apiKey(this.config, this.baseDir));
    const served = await this.chooseModel(http, signal);
    const profile = profileOf(this.config, served.id);
    const budgets = budgetsOf(profile);
    const props = llamaServerProps.safeParse(await http.json('../props', undefined, signal).catch(absent)).data;
    const told = [served.max_model_len, props?.default_generation_settings.n_ctx];
    const most = told.some(Boolean) ? undefined : await ollamaLimit(http, served.id, signal);
    const ollamaContext = most && Math.min(most, this.config.context_tokens ?? profile.context_tokens);
    const heading = await headingFor(http, { model: served.id, ollamaContext }, budgets.thinkingTokens > 0, signal);
    const limits = [this.config.context_tokens, ollamaContext, ...told];
    const contextTokens = Math.min(...limits.map((limit) => limit ?? Infinity));
    if (contextTokens === Infinity) {
      throw new Refusal(`${http.base} does not tell the size of its context.`, 'Set context_tokens under [model].');
    }
    const sequences = this.config.sequences ?? props?.total_slots ?? 1;
    const device = `endpoint at ${http.base}`;
    const info: ModelInfo = { name: served.id, device, contextTokens, sequences, budgets };
    const server = { http, heading, info, proven: told.some(Boolean) ? contextTokens : 0 };
    await this.requireRoom(server, Math.min(roomToThink(profile), contextTokens), signal);
    return server;
  }

  private async requireRoom(server: Server, tokens: number, signal: AbortSignal): Promise<void> {
    const { http, heading, info, proven } = server;
    if (tokens <= proven || info.warning) return;
    const tried = Math.min(Math.max(tokens, 2 * proven), info.contextTokens);
    if (await proveContext(http, heading, tried, signal)) server.proven = tried;
    else {
      info.warning = {
        reason: `${http.base} tells neither its context nor its count of tokens, so a prompt that it cuts would not be noticed.`,
        cure: `See that its context holds ${info.contextTokens} tokens, or use a server that reports usage.`,
      };
    }
  }

  private async chooseModel(http: Http, signal: AbortSignal): Promise<z.output<typeof modelList>['data'][number]> {
    const models = modelList.safeParse(await http.json('models', undefined, signal)).data?.data ?? [];
    if (models.length === 0) {
      throw new Refusal(`${http.base} lists no model.`, 'Set endpoint under [model] to an OpenAI-compatible server.');
    }
    const { name } = this.config;
    const [chosen, another] = models.filter(({ id }) => name === undefined || id === name);
    if (chosen && !another) return chosen;
    throw new Refusal(
      name === undefined ? `${http.base} serves several models.` : `${http.base} does not serve "${name}".`,
      `Set name under [model] to one of: ${http.quote(models.map(({ id }) => id).join(', '))}.`,
    );
  }
}
