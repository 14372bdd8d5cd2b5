import { expect, it } from 'vitest';
import { sshModule } from '../../../../../skills/stig/subsystems/crypto/subpolicy.js';
import { effectiveSettings } from '../../../../../skills/stig/subsystems/sshd/probe.js';
import { DEMAND, filesOf, passed, viewWith } from '../view.js';

const [MAIN, POLICY] = ['/etc/ssh/sshd_config', '/etc/crypto-policies/back-ends/opensshserver.config'];
const LINE = 'MACs hmac-sha2-512';
const byVariable = {
  ...passed('', ''),
  type: 'variable',
  objects: [],
  sources: passed(MAIN, '', '^MACs\\s+(\\S+)').objects,
};

async function gapsUnder(policy, answers) {
  const view = viewWith({
    texts: { [MAIN]: `${LINE}\n`, [POLICY]: policy },
    answers: { pgrep: '.', '/dev/null': LINE, ...answers },
  });
  return (await effectiveSettings([byVariable], view, DEMAND)).gaps;
}

it("puts a list before the crypto policy's, where that one wins", async () => {
  expect(await gapsUnder('MACs hmac-sha1', { 'sshd -T': 'port 22\nmacs hmac-sha1' })).toMatchObject([
    { cure: [{ path: expect.stringContaining('sshd_config.d/00-'), line: LINE }] },
  ]);
  expect(await gapsUnder(LINE, { 'sshd -T': `port 22\n${LINE}` })).toEqual([]);
});

it("asks RHEL 8's sshd with the options that its unit gives it", async () => {
  const answers = { CRYPTO_POLICY: 'port 22\nmacs hmac-sha1', 'sshd -T': `port 22\n${LINE}` };
  expect(await gapsUnder("CRYPTO_POLICY='-oMACs=hmac-sha1'", answers)).toEqual([
    { text: expect.stringContaining('macs hmac-sha1'), paths: [MAIN] },
  ]);
});

it("sets a back end's list by a module of the policy", () => {
  const tests = [passed(POLICY, '', '^Ciphers', [[{ values: ['aes256-gcm@openssh.com,aes128-ctr'] }]])];
  const module = '/etc/crypto-policies/policies/modules/STIG.pmod';
  const under = (policy) => sshModule(tests, filesOf({ '/etc/crypto-policies/config': policy }, {}, { [module]: {} }));
  const [edit, apply] = under('FIPS:STIG:AD-SUPPORT');
  expect(edit.script).toContain(`'${module}' 'cipher@SSH = AES-256-GCM AES-128-CTR'`);
  expect(apply.script).not.toContain('--set');
  expect(under('FIPS')).toEqual([]);
});
