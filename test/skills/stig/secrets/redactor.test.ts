import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Outage, Refusal } from '../../../../appliance/errors.js';
import { Redactor } from '../../../../skills/stig/secrets/redactor.js';
import { withoutSecrets } from '../../../../skills/stig/secrets/without-secrets.js';
import { bannedBecause } from '../../../../skills/stig/fix/review/bans.js';
import { readResults } from '../../../../skills/stig/scap/content/results.js';
import { descendants, parseXml, textOf } from '../../../../skills/stig/xml/parse.js';
import { Scanner } from '../../../../skills/stig/scap/scan/scanner.js';

const LEAK = 'mount -o password=MadeUp1,ro';
const SHOWN = 'mount -o password=[redacted],ro';

describe("the workspace's answers", () => {
  const workspace = (parts) =>
    withoutSecrets(
      { queue: {}, executor: {}, evaluator: {}, checkpoint: {}, revert: {}, ...parts },
      new Redactor(['pass']),
    );

  it('lose their secrets, and keep their ids, verdicts and plans', async () => {
    const derived = { steps: [] };
    const { evaluator, revert, queue } = workspace({
      evaluator: {
        grade: async () => ({ grades: [{ item: 'pass_age', verdict: 'pass', unmet: ['token=MadeUp1', 'pass'] }] }),
        restart: async () => ({ name: 'boot', status: 'failed', detail: 'token=MadeUp1' }),
      },
      revert: { unwind: async () => ['a step that failed (token=MadeUp1)'] },
      queue: { brief: async () => ({ derived, plan: { enum: ['pass', LEAK] } }) },
    });
    expect((await evaluator.grade()).grades).toEqual([
      { item: 'pass_age', verdict: 'pass', unmet: ['token=[redacted]', '[redacted]'] },
    ]);
    expect((await evaluator.restart()).detail).toBe('token=[redacted]');
    expect(await revert.unwind()).toEqual(['a step that failed (token=[redacted])']);
    const brief = await queue.brief();
    expect(brief.plan).toEqual({ enum: ['pass', SHOWN] });
    // The planner knows its own plan by identity.
    expect(brief.derived).toBe(derived);
    expect(evaluator.use).toBeUndefined();
  });

  it.each([new Outage('ssh', LEAK), new Refusal(LEAK, LEAK)])('lose them in an error too: %s', async (thrown) => {
    const error = await workspace({ connect: () => Promise.reject(thrown) })
      .connect()
      .catch((caught) => caught);
    expect(error).toBeInstanceOf(thrown.constructor);
    expect(JSON.stringify([error, error.message, error.stack])).not.toContain('MadeUp');
  });
});

describe("a scanner's results", () => {
  const item = (type: string, entities: Record<string, string>) =>
    `<i:${type}_item id="1">${Object.entries(entities)
      .map(([name, text]) => `<i:${name}>${text}</i:${name}>`)
      .join('')}</i:${type}_item>`;
  const line = (filepath: string, text: string, subexpression: string) =>
    item('textfilecontent', { filepath, pattern: 'password=(\\S+)', text, subexpression });
  const ARF = `<arf xmlns:i="urn:i">
    <TestResult><rule-result idref="a"><result>pass</result><message>${LEAK}</message></rule-result></TestResult>
    <oval_results><tested_variable variable_id="v">my MadeUp2 phrase</tested_variable><system_data>
      ${line('/etc/sssd/sssd.conf', '[pam]\nldap_default_authtok = my MadeUp2 phrase\na = 1 &lt; 2', 'my MadeUp2 phrase')}
      ${line('/etc/fstab', 'a /b cifs password=MadeUp&amp;3,nosuid', 'password=MadeUp&amp;3,nosuid')}
      ${line('/etc/app.xml', '&lt;password&gt;MadeUp4&lt;/password&gt;', '<![CDATA[MadeUp4]]>')}
      ${line('/etc/apt/auth.conf', 'MadeUp5', 'MadeUp5')}
      ${line('/etc/login.defs', 'PASS_MAX_DAYS 60', '60')}
      ${item('environmentvariable58', { name: 'DB_PASSWORD', value: 'MadeUp6' })}
      ${item('shadow', { username: 'svc', password: 'MadeUp7abcdef' })}
      ${item('process58', { command_line: 'echo pass' })}
    </system_data></oval_results></arf>`;
  const texts = (xml: string, name: string) => descendants(parseXml(xml, 'ARF'), name).map(textOf);

  it('lose their secrets as they arrive, and stay well-formed', async () => {
    const guest = { run: async () => ({ code: 0, stdout: gzipSync(ARF) }) };
    const { arf, results } = await new Scanner(guest, { slice: () => Buffer.from('') }, 1).slice([]);
    expect(arf.toString() + JSON.stringify(results.oval)).not.toContain('MadeUp');
    expect(texts(arf.toString(), 'subexpression')).toEqual([
      '[redacted]',
      'password=[redacted],nosuid',
      '[redacted]',
      '[redacted]',
      '60',
    ]);
    expect(texts(arf.toString(), 'text')[0]).toBe('[pam]\nldap_default_authtok = [redacted]\na = 1 < 2');
    expect(texts(arf.toString(), 'pattern')).toEqual(texts(ARF, 'pattern'));
  });

  it('lose even a short sudo password, and keep the verdict that is spelt like it', () => {
    const xml = new Redactor(['pass']).xml(ARF);
    expect(texts(xml, 'command_line')).toEqual(['echo [redacted]']);
    expect(readResults(Buffer.from(xml), 'ARF').verdicts.get('a')).toBe('pass');
  });
});

it('bans a plan that quotes a secret, since plans are stored as they are', () => {
  const step = { step: 'set_line', path: '/etc/fstab', line: '//nas/home /home cifs password=MadeUp1,nosuid 0 0' };
  expect(bannedBecause(step)).toMatch(/^That line holds a secret[^]*alone\.$/);
  expect(bannedBecause({ ...step, line: '//nas/home /home cifs credentials=/etc/nas,nosuid 0 0' })).toBeUndefined();
});
