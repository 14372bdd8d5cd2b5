// Measures what one answer costs the service, as the fleet grows. Run `npm run build` first.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Journal } from '../../dist/appliance/journal/store.js';
import { generateNights } from './journals.js';
import { addToken, client, serve } from '../../scripts/dashboard.js';
import { homeOf, machine, processorSeconds, scratch } from './measure.js';

const [FLEETS, ANSWERS] = [[12, 25, 50], 100];
const reply = {
  status: 'not_a_finding',
  comment: 'Documented in memo 7, which the ISSO has read',
  expires: '2999-01-01',
};

/** Leaves each item to a person, and returns their names. */
function unchecked(home) {
  generateNights(home, ANSWERS, 1);
  const journal = new Journal(home);
  const { subject, grading } = journal.state.survey;
  const grades = grading.grades.map((grade) => ({ ...grade, verdict: 'not_checked' }));
  journal.append({ type: 'surveyed', purpose: 'scan', subject, grading: { ...grading, grades } });
  journal.close();
  return grading.items.map(({ id }) => id);
}

console.log(machine());
for (const size of FLEETS) {
  const folder = scratch();
  const names = Array.from({ length: size }, (_, index) => `server${index}`);
  const answers = names.flatMap((target) =>
    unchecked(homeOf(folder, target)).map((rule) => ({ rule, target, ...reply, author: 'AO' })),
  );
  writeFileSync(
    join(folder, 'stigwright.toml'),
    `skill = "repo"\n${names.map((name) => `[targets.${name}]\n`).join('')}`,
  );
  writeFileSync(join(folder, 'state/answers.yaml'), stringify({ version: 1, answers }));
  const token = addToken(folder, 'bench', 'operator');
  const service = await serve(folder);
  try {
    const api = client(service.url, token);
    await api('fleet');
    const before = processorSeconds(service.child.pid);
    await api('targets/server0/answer', { rule: answers[0].rule, ...reply });
    await api('fleet');
    const spent = (processorSeconds(service.child.pid) - before).toFixed(1);
    console.log(`${size} targets of ${ANSWERS} answers: ${spent} processor seconds for an answer and the fleet's page`);
  } finally {
    await service.stop();
  }
}
