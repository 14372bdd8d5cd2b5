/** The one door through which the skill's words reach the harness, which journals them and puts them in prompts. */
import { type Workspace, redact } from '../../../appliance/sdk.js';
import type { Redactor } from './redactor.js';

/** Fields that hold ids, digests or what is to be carried out. A short password could be a word in any of them. */
const EXACT =
  /^(?:items?|id|key|state|status|verdict|proof|refused|fingerprint|artifacts|undo|resources?|blockedBy|versions|change|operator|upstream|body|derived|forReview|text|command|finding|system|inspection|environment|facts|label)$/;
/** A plan's grammar may offer the guest's lines, and a check be named by its command, among words that must stay. */
const BY_SHAPE_ONLY = /^(?:plan|name)$/;
/** These answer with ids, or with a change. */
const EXACT_ANSWERS = /^(?:list|boot|misfits|suspects|shortcut|adapted|resolve)$/;

function cleaned(value: unknown, clean: (text: string) => string): unknown {
  if (typeof value === 'string') return clean(value);
  if (Array.isArray(value)) return value.map((one) => cleaned(one, clean));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([field, inner]) => [
      field,
      EXACT.test(field) ? inner : cleaned(inner, BY_SHAPE_ONLY.test(field) ? (text) => redact(text) : clean),
    ]),
  );
}

function cleanedError(error: unknown, clean: (text: string) => string): unknown {
  if (!(error instanceof Error)) return error;
  for (const field of ['message', 'stack', 'reason', 'cure']) {
    const text: unknown = Reflect.get(error, field);
    if (typeof text === 'string') Reflect.set(error, field, clean(text));
  }
  return error;
}

function guarded<Part extends object>(part: Part, clean: (text: string) => string): Part {
  return new Proxy(part, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      const answer = (value: unknown): unknown => (EXACT_ANSWERS.test(String(name)) ? value : cleaned(value, clean));
      return (...args: unknown[]) => {
        const result: unknown = Reflect.apply(member, target, args);
        if (!(result instanceof Promise)) return answer(result);
        return result.then(answer, (error: unknown) => {
          throw cleanedError(error, clean);
        });
      };
    },
  });
}

/** Every answer and every error of the workspace is redacted, those of methods that are added later too. */
export function withoutSecrets(workspace: Workspace, { text }: Redactor): Workspace {
  const { queue, executor, evaluator, checkpoint, marks, revert } = workspace;
  return Object.assign(guarded(workspace, text), {
    queue: guarded(queue, text),
    executor: guarded(executor, text),
    evaluator: guarded(evaluator, text),
    checkpoint: guarded(checkpoint, text),
    marks: marks && guarded(marks, text),
    revert: guarded(revert, text),
  });
}
