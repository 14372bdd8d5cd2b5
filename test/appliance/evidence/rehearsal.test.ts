import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeReport } from '../../../appliance/evidence/report.js';
import { reporter } from '../../../skills/stig/index.js';
import { arfAsRehearsed } from '../../../skills/stig/reports/rehearsal.js';
import { scanIn } from '../../../skills/stig/reports/scan.js';
import { scratch } from '../../skills/repo/sample.js';
import { csvRows, imported } from '../../skills/stig/reports/readers.js';
import { arfOf, resultsOf, saved } from '../../skills/stig/scap/content/files.js';
import { commandsIn } from '../cli/bin.js';
import { night } from './night.js';

const CLONE = 'rehearsal-clone-of-web1';

it("says in every format that a rehearsal is a clone's, though its journal does not", async () => {
  const n = night();
  await n.w.run();
  const home = scratch();
  cpSync(n.w.folder, join(home, 'state/targets/default/stig/rehearsals/2'), { recursive: true });
  writeFileSync(join(home, 'stigwright.toml'), `[stig.content]\nmanual = ${JSON.stringify(n.table.content.manual)}\n`);
  const { cli } = commandsIn(home);
  const { stderr } = await cli('--rehearsal', 'report', '--format', 'bundle', '-o', 'bundle');
  const read = (ending) => readFileSync(join(home, `bundle/reports/report.${ending}`), 'utf8');

  const notice = 'rehearsal 2 on a clone of default';
  expect(stderr).toContain(notice);
  expect((await cli('verify', 'bundle')).stdout).toMatch(new RegExp(`^Consistent[^]*${notice}`));
  for (const ending of ['html', 'ckl', 'cklb', 'xccdf.xml', 'arf.xml', 'oscal.json', 'csv']) {
    expect(read(ending), ending).toContain(notice);
    expect(read(ending), ending).not.toContain('192.0.2.7');
  }
  for (const [format, ending] of Object.entries({ ckl: 'ckl', cklb: 'cklb', xccdf: 'xccdf.xml' })) {
    const { target, reviews } = imported(format, read(ending));
    expect([target.name, reviews.length]).toEqual([CLONE, 4]);
  }
  expect(csvRows(read('csv'))[1].at(-1)).toBe(CLONE);
});

it("lets neither --host nor --carry make it the server's, and says so in the file's name", async () => {
  const { w, config, table, text } = night();
  await w.run();
  const own = (await text('ckl'))
    .replace('<HOST_MAC>', '<HOST_MAC>52:54:00:12:34:56')
    .replace('<HOST_FQDN>', '<HOST_FQDN>web1.example.mil');
  const source = { journal: w.journal, config, target: 'web1', rehearsal: 1, reporter, table };
  const options = { host: 'web1', carry: saved(own, 'ckl') };
  const { name, content } = await writeReport(source, { format: 'ckl', options });
  expect(name).toBe('rehearsal-1-on-a-clone-of-web1.ckl');
  expect(imported('ckl', content.toString()).target).toMatchObject({ name: CLONE, ip: null, mac: null, fqdn: null });
  expect(own).not.toMatch(/rehearsal/i);
});

it("takes the server's identity out of each place where an ARF has it, and keeps the verdicts", () => {
  const mac = '52:54:00:12:34:56';
  const facts = `<target-facts><fact name="urn:xccdf:fact:asset:identifier:mac">${mac}</fact></target-facts>`;
  const asset = `<arf:assets><ai:computing-device xmlns:ai="urn:ai"><ai:connections><ai:mac-address>${mac}</ai:mac-address></ai:connections><ai:fqdn>web1.example.mil</ai:fqdn><ai:hostname>web1</ai:hostname></ai:computing-device></arf:assets>`;
  const system = `<system_info><primary_host_name>web1</primary_host_name><interfaces><interface><mac_address>${mac}</mac_address></interface></interfaces></system_info>`;
  const text = arfOf(resultsOf([['xccdf_test_rule_age', 'fail']]).replace('<rule-result', `${facts}<rule-result`))
    .replace('<arf:reports>', `${asset}<arf:reports>`)
    .replace('<results/>', `<results>${system}</results>`);
  const before = scanIn({ text, source: 'arf' });
  const renamed = arfAsRehearsed(text, before.host, 'A clone of a--->b');
  expect(renamed).not.toMatch(/>web1|52:54|192\.0\.2/);
  expect(scanIn({ text: renamed, source: 'arf' })).toEqual({ ...before, host: { name: CLONE } });
});
