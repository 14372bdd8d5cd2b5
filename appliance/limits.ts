import { z } from 'zod';

const count = (fallback: number): z.ZodDefault<z.ZodInt> => z.int().min(1).default(fallback);
const amount = (fallback: number): z.ZodDefault<z.ZodNumber> => z.number().positive().default(fallback);
const percent = (fallback: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).max(100).default(fallback);

/** The `[limits]` table of the config. docs/configuration.md says what each one does. */
export const limitsSchema = z.strictObject({
  batch_size: count(100),
  shortcut_items: count(25),
  model_batch_size: count(4),
  draft_ahead: count(4),
  milestone_changes: count(200),
  spare_checkpoints: count(3),

  rounds: count(5),
  stalled_rounds: count(2),
  drafts_per_round: count(3),
  inspections: z.int().min(0).default(3),
  reflections: z.int().min(0).default(10),
  lessons_per_prompt: z.int().min(0).default(2),
  lesson_losses: count(3),

  item_minutes: amount(30),
  item_tokens: count(60_000),
  run_tokens: count(3_000_000),
  run_hours: amount(12),
  reserve_minutes: z.number().min(0).default(3),
  resurvey_minutes: amount(60),
  rewind_minutes: amount(30),
  reply_tokens: z.int().min(1).optional(),
  call_minutes: amount(10),
  context_percent: z.number().min(10).max(100).default(80),

  warning_failures: count(1),
  gutter_failures: count(5),
  sign_window_minutes: amount(240),

  backoff_seconds: amount(2),
  backoff_max_seconds: amount(300),
  settle_seconds: amount(30),
  connect_tries: count(3),
  restore_tries: count(8),
  hung_outages: count(4),
  model_outages: count(6),

  gate_samples: count(20),
  completions_hold_percent: percent(80),
  completions_fail_percent: percent(60),
  signs_hold_percent: percent(50),
  signs_fail_percent: percent(25),
  breaker_hold_minutes: amount(30),
  breaker_fail_minutes: amount(120),

  heartbeat_seconds: amount(10),
});

export type Limits = z.infer<typeof limitsSchema>;

export const defaultLimits: Limits = limitsSchema.parse({});

export const minute = 60_000;
