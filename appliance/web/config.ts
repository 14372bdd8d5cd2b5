import { z } from 'zod';

/** The `[service]` table of the config. docs/service.md says what each setting does. */
export const serviceConfig = z.strictObject({
  address: z.string().min(1).default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(7844),
  names: z.array(z.string().min(1).toLowerCase()).default([]),
  tls: z.strictObject({ certificate: z.string().min(1), key: z.string().min(1) }).optional(),
  requests_per_minute: z.int().min(1).default(3000),
});

export type ServiceConfig = z.output<typeof serviceConfig>;
