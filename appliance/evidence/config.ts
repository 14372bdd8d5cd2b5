import { z } from 'zod';

export const reportConfig = z.strictObject({
  /** The classification marking, at the head and foot of every page. */
  banner: z.string().trim().min(1).max(120).optional(),
  /** A PEM file with the private key that signs bundles. Without it the appliance makes and keeps its own. */
  key: z.string().min(1).optional(),
});
