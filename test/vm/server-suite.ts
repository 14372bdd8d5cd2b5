import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Lab } from './lab.js';
import { FREELY, itemsOf, night, story } from './night.js';

const read = (name: string) => readFileSync(new URL(`../servers/${name}.sh`, import.meta.url), 'utf8');

/**
 * A script of test/servers. A line `# rule: ID STATE [WORD]` gives a rule's right end, and a word of its reason.
 * `# site KEY: VALUE` sets a site value, and `# reverted: TIER` says how the first attempt must be taken back.
 */
function server(name: string) {
  const script = `${read('common')}\n${read(name)}`;
  const rules = [...script.matchAll(/^# rule: (\S+) (\S+) ?(.*)/gm)].map(([, id, state, word]) => ({
    id,
    state,
    word,
  }));
  const waived = Object.fromEntries(
    [...script.matchAll(/^# waive (\w+): (.*)/gm)].map(([, kind, one]) => [kind, [one]]),
  );
  const site = Object.fromEntries([...script.matchAll(/^# site (\w+): (.*)/gm)].map(([, key, value]) => [key, value]));
  const reverted = /^# reverted: (\w+)/m.exec(script)?.[1];
  return { name, script, rules, waived, site, reverted, hasFix: /^fix\(\)/m.test(script) };
}

const call = (lab: Lab, script: string, step: string) =>
  lab.shell('bash -c "$(cat)"', `${script}\nset -eE; trap 'echo "$BASH_COMMAND" >&2' ERR\n${step}`);

/** One guest gets the quirks of all these servers, so that one run meets them. */
export function serverCases(names: string[]) {
  const servers = names.map(server);
  return {
    rules: servers.flatMap(({ rules }) => rules.map(({ id }) => id)),

    async prepare(lab: Lab) {
      mkdirSync(join(lab.folder, 'fixes'));
      const waivers = [];
      for (const { script, rules, waived, hasFix } of servers) {
        expect(await call(lab, script, 'prepare')).toMatchObject({ code: 0 });
        if (hasFix) lab.write(`fixes/${rules[0].id}.sh`, `${script}\nfix\n`);
        const waiver = { rule: rules[0].id, reason: 'It is needed', owner: 'ISSO', expires: '2099-01-01', ...waived };
        if (Object.keys(waived).length > 0) waivers.push(waiver);
      }
      const site = Object.assign({}, ...servers.map((one) => one.site));
      // So many failures in one run would rightly close the gates.
      lab.editConfig((config) =>
        Object.assign(config, { limits: { gate_samples: 1000 } }, { stig: { ...config.stig, waivers, site } }),
      );
    },

    /** Declares their tests, for after the run. */
    tests(lab: () => Lab) {
      let items;
      beforeAll(async () => void (items = await itemsOf(lab())));

      it.each(servers)('$name ends as it should, and is neither harmed nor hollow', async (one) => {
        for (const { id, state, word } of one.rules) {
          expect(items[id], items[id]?.reason).toMatchObject({ state, reason: expect.stringContaining(word) });
          if (Object.keys(one.waived).length > 0) expect(items[id].exceptions).toHaveLength(1);
        }
        const [first] = one.hasFix || one.reverted ? (await story(lab(), one.rules[0].id)).attempts : [];
        if (one.hasFix) expect(first).toMatchObject({ origin: 'operator' });
        if (one.reverted) expect(first.reverted).toMatch(one.reverted === 'undo' ? /undo|take_back/ : one.reverted);
        if (one.hasFix) expect(items[one.rules[0].id].origin).not.toBe('operator');
        const { code, stderr } = await call(lab(), one.script, 'check');
        expect(code, stderr).toBe(0);
      });
    },
  };
}

/** The suites of one file overlap, each on its own guest. */
export function serverSuite(title: string, up: () => Promise<Lab>, names: string[], more?: (lab: () => Lab) => void) {
  const servers = serverCases(names);
  let lab: Lab;

  describe.concurrent(title, () => {
    beforeAll(async () => {
      lab = await up();
      lab.selectRules(servers.rules);
      await servers.prepare(lab);
      await night(lab, '--no-model', ...FREELY);
    }, 3_600_000);
    afterAll(() => lab?.close());

    describe.sequential('after one run', () => {
      servers.tests(() => lab);
      more?.(() => lab);
    });
  });
}
