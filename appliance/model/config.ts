import { z } from 'zod';

const text = z.string().min(1);
const count = z.int().positive();

const endpoint = z.url({ protocol: /^https?$/, abort: true }).refine((value) => {
  const { username, password, search } = new URL(value);
  return username + password + search === '';
}, 'an address holds no password and no query; put the key in the file that api_key_file names');

const LOCAL_ONLY = ['file', 'gpu', 'threads', 'cache_bits'] as const;
const ENDPOINT_ONLY = ['api_key_file'] as const;

/** The `[model]` table of the config. */
export const modelConfig = z
  .strictObject({
    /** A name from the manifest; with `endpoint`, the name that the server knows the model by. */
    name: text.optional(),
    file: text.optional(),
    folder: text.optional(),
    gpu: z.enum(['auto', 'cuda', 'vulkan', 'metal', 'cpu']).optional(),
    threads: count.optional(),
    /** Of each value in the attention cache. */
    cache_bits: z.literal([16, 8]).optional(),
    context_tokens: count.min(512).optional(),
    /** The known model whose budgets a file or an endpoint gets, where its name does not tell. */
    profile: text.optional(),
    thinking_tokens: z.int().min(0).optional(),
    endpoint: endpoint.optional(),
    api_key_file: text.optional(),
    sequences: count.optional(),
  })
  .superRefine((config, context) => {
    const remote = config.endpoint !== undefined;
    const message = remote ? 'does not apply to an endpoint' : 'applies only together with endpoint';
    for (const key of remote ? LOCAL_ONLY : ENDPOINT_ONLY) {
      if (config[key] !== undefined) context.addIssue({ code: 'custom', path: [key], message });
    }
  });

export type ModelConfig = z.output<typeof modelConfig>;
