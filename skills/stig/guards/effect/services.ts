import { services as known } from '../../knowledge/knowledge.js';
import { type Gap, type Probe, satisfied } from './probe.js';

/** A unit that only loads a configuration is "active" even when that configuration turns the service off. */
export const services: Probe = async (tests, view) => {
  const active = satisfied(tests)
    .flatMap((test) => test.items)
    .filter((item) => item.property?.[0] === 'ActiveState' && item.value?.[0] === 'active')
    .map((item) => item.unit?.[0]?.replace(/\.service$/, ''));
  const concerned = known.filter(({ unit }) => active.includes(unit));
  if (concerned.length === 0) return undefined;
  const gaps: Gap[] = [];
  for (const { unit, command, working } of concerned) {
    const answer = await view.ask(command);
    if (working.test(answer)) continue;
    gaps.push({ text: `${unit}.service is active, but \`${command}\` says "${answer.trim().split('\n')[0]}"` });
  }
  return { asked: concerned.map(({ command }) => command).join(', '), gaps };
};
