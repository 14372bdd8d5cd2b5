import { z } from 'zod';
import { cloneConfig, sshConfig, vmConfig } from './host/ssh/config.js';

const text = z.string().trim().min(1);

/** TOML gives a date for `2027-03-31` and text for `"2027-03-31"`. */
const day = z
  .union([z.date().transform((date) => date.toISOString().slice(0, 10)), z.string()])
  .pipe(z.iso.date('must be a day such as 2027-03-31'));

const waiver = z.strictObject({
  rule: text,
  reason: text,
  owner: text,
  expires: day,
  /** With either of these, only that part of the rule is waived. */
  files: z.array(text.regex(/^\//, 'must be an absolute path')).min(1).optional(),
  lines: z.array(text).min(1).optional(),
});

export const stigConfig = z.strictObject({
  ssh: sshConfig,
  vm: vmConfig.optional(),
  clone: cloneConfig.optional(),
  content: z.strictObject({
    file: text,
    profile: text.optional(),
    tailoring: text.optional(),
    fixes_from: text.optional(),
    outdated: z.array(text).optional(),
    manual: text.optional(),
  }),
  health: z
    .array(z.strictObject({ name: text, command: text, seconds: z.number().positive().default(60) }))
    .default([]),
  site: z.record(z.string(), text).default({}),
  waivers: z.array(waiver).default([]),
  accept_warnings: z.array(text).default([]),
  fixes: text.default('fixes'),
  fix_seconds: z.number().positive().default(300),
  scan_seconds: z.number().positive().default(3600),
  timer_seconds: z.int().min(20).default(120),
  reboot_seconds: z.number().positive().default(600),
});

export type StigConfig = z.output<typeof stigConfig>;
export type Waiver = z.output<typeof waiver>;
