import { recordOf } from '../journal/state.js';
import type { Context } from './context.js';

/** Tells the memory what has been judged since it was last told. Telling it twice, after a crash, changes nothing. */
export function learn(ctx: Context): void {
  const { state, limits, parts } = ctx;
  for (const attempt of state.judged.slice(ctx.learned)) {
    const source = { journal: state.journal, attempt: attempt.attempt };
    const won = attempt.outcome === 'proven';
    for (const lesson of attempt.lessons ?? []) parts.memory.credit(lesson, source, won, limits.lesson_losses);
    // The other rungs are at hand anyway, and storing them would hide their true origin.
    if (!won || attempt.origin !== 'model' || state.items.get(attempt.item)?.fix !== attempt) continue;
    const { environment } = ctx.subject;
    const { item } = recordOf(state, attempt.item);
    const { local, lesson: text } = attempt.change;
    if (!local) parts.memory.addFix(environment, item, attempt.change, source);
    if (!text) continue;
    const shown = { ...source, environment, family: item.family, item: item.id, text, at: Math.round(attempt.at) };
    parts.memory.credit(parts.memory.addLesson(shown), source, true, limits.lesson_losses);
  }
  ctx.learned = state.judged.length;
}
