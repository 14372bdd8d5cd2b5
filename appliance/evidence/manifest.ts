/** The layout of a bundle, which its writer and its verifier share. */
import { z } from 'zod';

export const FILES = {
  manifest: 'manifest.json',
  journal: 'journal.jsonl',
  sums: 'SHA256SUMS',
  signature: 'SHA256SUMS.sig',
  signer: 'signer.pem',
};

export const manifestSchema = z.object({
  version: z.literal(1),
  generator: z.string(),
  created: z.string(),
  target: z.string(),
  run: z.number(),
  outcome: z.string(),
  alerts: z.array(z.string()),
  /** The skill's facts of the target and the content. */
  subject: z.record(z.string(), z.string()),
  models: z.array(z.object({ name: z.string(), sha256: z.string().nullable() })),
  /** Other files that the reports were made from. */
  inputs: z.array(z.object({ name: z.string(), sha256: z.string() })),
  chain: z.object({ entries: z.number(), head: z.string() }),
  /** The graders' own outputs, each with the entry that holds its digest. */
  scans: z.array(z.object({ file: z.string(), entry: z.number(), artifact: z.string() })),
});

export type Manifest = z.output<typeof manifestSchema>;

/** Contents by path. */
export type Files = Map<string, Buffer>;
