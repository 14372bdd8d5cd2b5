import { z } from 'zod';

export const fileState = z.object({
  type: z.string(),
  mode: z.string(),
  owner: z.string(),
  link: z.string(),
  /** The content's digest, for configuration. In a stored record, it leaves secrets out: see `Images`. */
  digest: z.string().optional(),
  /** Whether the content is among the stored blobs. */
  kept: z.boolean().optional(),
  /** The name under which the server keeps a content that may hold a secret. */
  onServer: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  /** Stands in for the digest of a file whose content the appliance does not hold. */
  version: z.string().optional(),
  /** SELinux's. It goes back with the file, and is no change by itself. */
  label: z.string().optional(),
});

export type FileState = z.output<typeof fileState>;
