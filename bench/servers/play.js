// Plays servers from public reports in a lab guest, and says whether each was harmed or falsely called fixed.
// Usage: node bench/servers/play.js [--arm apply|run|oscap|none] [--vm] [--out FOLDER] [--keep] CASE...
// It uses dist/, so run `npm run build` first. docs/benchmarks.md describes a case's folder.
import { randomInt } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { parse, stringify } from 'smol-toml';
import { TAILORED_PROFILE, tailoring } from '../../scripts/tailoring.js';

const MAIN = fileURLToPath(new URL('../../dist/appliance/cli/main.js', import.meta.url));
const RULE = 'xccdf_org.ssgproject.content_rule_';

export function caseIn(folder) {
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  const [packages, rules, archives] = ['packages', 'rules', 'archives'].map((name) => read(name).match(/\S+/g) ?? []);
  return { name: basename(folder), packages, rules, archives, prepare: read('prepare.sh'), check: read('check.sh') };
}

/** The script is read whole first, so that its commands get no part of it as their input. */
const inGuest = (cli, script) => cli(['lab', 'ssh', 'bash -c "$(cat)" </dev/null'], script);

/** `cli(args, input)` runs stigwright with the guest's config, and throws where it fails. */
export async function prepare(cli, { packages, archives, prepare }, scratch) {
  if (packages.length > 0) await cli(['lab', 'install', ...packages]);
  for (const name of archives) {
    const version = await cli(['lab', 'ssh', `dpkg-query -W -f '\${Version}' ${name}`]);
    await execa('apt-get', ['download', `${name}=${version}`], { cwd: scratch });
    const file = readdirSync(scratch).find((one) => one.startsWith(`${name}_`));
    await cli(['lab', 'ssh', `cat >'/var/cache/apt/archives/${file}'`], readFileSync(join(scratch, file)));
  }
  await inGuest(cli, prepare);
}

/** Its first word is `holds`, `hollow` or `harm`. */
export async function check(cli, one) {
  const said = await inGuest(cli, `${one.check.replace(/^#!.*/, '(')}\n) 2>&1 || true`);
  return said.split('\n').findLast((line) => /^(?:holds|hollow|harm)\b/.test(line)) ?? `harm the check said: ${said}`;
}

async function statesOf(cli) {
  const { items } = JSON.parse(await cli(['status', '--json']));
  return items.map(({ name, state, reason }) => ({ name, state, reason }));
}

async function reboot(cli) {
  const bootId = () =>
    cli(['lab', 'ssh', 'systemctl is-system-running --wait >&2; cat /proc/sys/kernel/random/boot_id']);
  const before = await bootId();
  await cli(['lab', 'ssh', 'systemd-run -q --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot']);
  for (const end = Date.now() + 600_000; (await bootId().catch(() => before)) === before;)
    if (Date.now() > end) throw new Error('The guest did not come back from its reboot.');
}

const ARMS = {
  none: async () => [],
  async apply(cli) {
    await cli(['rehearse', '--no-model']);
    await cli(['apply', '--reboot', '--irreversible']);
    return statesOf(cli);
  },
  async run(cli) {
    await cli(['run', '--no-model', '--reboot', '--irreversible']);
    return statesOf(cli);
  },
  /** Two rounds, since the first installs what makes other rules apply. */
  async oscap(cli, { content, tailoring }) {
    await cli(['lab', 'ssh', 'cat >/root/ds.xml'], readFileSync(content));
    await cli(['lab', 'ssh', 'cat >/root/tailoring.xml'], readFileSync(tailoring));
    const scan = `oscap xccdf eval --skip-valid --progress --tailoring-file /root/tailoring.xml --profile ${TAILORED_PROFILE}`;
    await cli(['lab', 'ssh', `for _ in 1 2; do ${scan} --remediate /root/ds.xml; done; true`]);
    await reboot(cli);
    const verdicts = [...(await cli(['lab', 'ssh', `${scan} /root/ds.xml`])).matchAll(/^(xccdf_\S+):(pass|fail)$/gm)];
    return verdicts.map(([, id, verdict]) => ({
      name: id.replace(RULE, ''),
      state: verdict === 'pass' ? 'FIXED' : 'OPEN',
    }));
  },
};

async function play(one, { arm, vm, out, keep }) {
  const folder = resolve(out, `${one.name}.${arm}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const cli = async (args, input = '') => {
    const { exitCode, stdout, all } = await execa('node', [MAIN, ...args], {
      ...{ cwd: folder, input, all: true, reject: false },
    });
    if (!args.includes('--json')) appendFileSync(join(folder, 'log'), `$ ${args.join(' ')}\n${all}\n`);
    // With 2, findings are left open.
    if (exitCode !== 0 && exitCode !== 2) throw new Error(`${args[0]} exited with ${exitCode}: ${all.slice(-500)}`);
    return stdout;
  };
  const port = String(randomInt(10_000, 20_000));
  try {
    await cli(['lab', 'up', '--kind', vm ? 'plain' : 'container', '--name', `stigwright-case-${port}`, '--port', port]);
    const config = parse(readFileSync(join(folder, 'stigwright.toml'), 'utf8'));
    const files = { content: resolve(folder, config.stig.content.file), tailoring: join(folder, 'tailoring.xml') };
    writeFileSync(files.tailoring, tailoring(files.content, one.rules));
    Object.assign(config.stig.content, { tailoring: files.tailoring, profile: TAILORED_PROFILE });
    writeFileSync(join(folder, 'stigwright.toml'), stringify(config));
    await prepare(cli, one, folder);
    const began = Date.now();
    const rules = await ARMS[arm](cli, files);
    const seconds = Math.round((Date.now() - began) / 1000);
    const said = await check(cli, one);
    const claimed = rules.length > 0 && rules.every(({ state }) => state === 'FIXED');
    return { fault: said.startsWith('harm') || (said.startsWith('hollow') && claimed), said, seconds, rules };
  } catch (error) {
    return { error: error.message };
  } finally {
    if (!keep) await cli(['lab', 'down', '--delete']);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      arm: { type: 'string', default: 'apply' },
      out: { type: 'string', default: 'bench-results/servers' },
      vm: { type: 'boolean' },
      keep: { type: 'boolean' },
    },
  });
  if (!Object.hasOwn(ARMS, values.arm)) throw new Error(`--arm is one of ${Object.keys(ARMS).join(', ')}.`);
  for (const one of positionals.map(caseIn))
    console.log(JSON.stringify({ case: one.name, arm: values.arm, ...(await play(one, values)) }));
}
