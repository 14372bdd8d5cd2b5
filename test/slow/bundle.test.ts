/** One archive, carried to a machine with no network, no Node and no compiler. The tests build on one another. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { ensureContent } from '../../skills/stig/lab/image.js';
import { LAB_PORT, Lab } from '../vm/lab.js';
import { startSshd } from '../vm/sshd.js';
import { bootContainer, eventually, must } from './container.js';

const MODEL = { name: 'smollm2-1.7b-instruct', threads: 1 };
const BY_MODEL = 'aide_periodic_cron_checking';
const CONFIG = '/etc/stigwright/stigwright.toml';
const INSTALL = '/root/stigwright-*/install.sh';
const folder = mkdtempSync(join(tmpdir(), 'stigwright-bundle-'));
let box: Awaited<ReturnType<typeof bootContainer>>;

const show = (unit: string, property: string) => box.sh(`systemctl show --value -p ${property} stigwright-${unit}`);
const status = async (command: string) => JSON.parse(await box.sh(`${command} status --json`));

async function configure(config: object) {
  box.write(CONFIG, stringify({ model: MODEL, ...config }));
  return box.sh('stigwright units; systemctl daemon-reload');
}

async function startByService(target: string, options: object) {
  const token = await box.sh(`stigwright token add ${target} --role operator 2>/dev/null`);
  const url = 'http://127.0.0.1:7844/api/targets';
  const curl = `curl -sS --fail-with-body -H 'Authorization: Bearer ${token}'`;
  await box.sh(`${curl} --json '${JSON.stringify(options)}' ${url}/${target}/start`);
  await eventually(
    async () =>
      expect(JSON.parse(await box.sh(`${curl} ${url}`))).not.toContainEqual(expect.objectContaining({ running: true })),
    900_000,
  );
}

/** Returns the `[stig]` table for a config in the container's folder `home`. */
async function reachLab(home: string, rules: string[]) {
  const lab = await Lab.up();
  onTestFinished(() => lab.close(), 300_000);
  onTestFinished(await box.relay(Number(LAB_PORT)));
  box.write(`${home}/tailoring.xml`, readFileSync(lab.selectRules(rules)));
  const { stig } = lab.config;
  stig.content = { ...stig.content, file: `/etc/stigwright/${stig.content.file}`, tailoring: 'tailoring.xml' };
  for (const secret of ['key', 'sudo_password_file']) {
    box.write(`${home}/secrets/${secret}`, readFileSync(stig.ssh[secret]), 0o600);
    stig.ssh[secret] = `secrets/${secret}`;
  }
  return { lab, stig };
}

beforeAll(async () => {
  const { file } = await ensureContent(folder, 'ssg-ubuntu2204-ds.xml');
  box = await bootContainer(join(folder, 'box'));
  const options = ['--content', file, '--model', MODEL.name, '-o', 'box/root/bundle.tar'];
  await must(packagePath('scripts/bundle.sh'), options, { cwd: folder });
  await box.sh('sha256sum --check bundle.tar.sha256; tar -xf bundle.tar; rm bundle.tar');
});

afterAll(async () => {
  await box?.stop();
  rmSync(folder, { recursive: true });
}, 300_000);

describe('the installer', () => {
  it('has only loopback, and no Node or compiler', async () => {
    expect(await box.sh('ls /sys/class/net; type -P node npm cc gcc g++ make python3 || true')).toBe('lo');
  });

  it('refuses a damaged bundle', async () => {
    const { code, output } = await box.try(
      `trap 'truncate -s -1 stigwright-*/scap/*' EXIT; echo | tee -a stigwright-*/scap/*; ${INSTALL}`,
    );
    expect([code, output]).toEqual([1, expect.stringMatching(/damaged: scap\/ssg-ubuntu2204-ds.xml: FAILED/)]);
  });

  it('names what an old libstdc++ and a driver with no CUDA libraries lack, and changes nothing', async () => {
    await box.sh(`mkdir old; cd /usr/lib/x86_64-linux-gnu; cp libz.so.1 ~/old/libcuda.so.1
      sed s/GLIBCXX_3.4.30/GLIBCXX_0.0.00/g libstdc++.so.6 >~/old/libstdc++.so.6`);
    const { code, output } = await box.try(`LD_LIBRARY_PATH=/root/old ${INSTALL}`);
    const bringsItsOwn = (await box.try('ls stigwright-*/program/runtime/lib/libstdc++.so.6')).code === 0;
    expect(output).toMatch(bringsItsOwn ? /ok +llama.cpp has/ : /FAIL +llama.cpp needs GLIBCXX_3.4.30\.\n.*--library/);
    expect(output).toMatch(/FAIL +There is an NVIDIA driver.*\n.*libcublas.so.1\d, libcudart.so.1\d\); or /);
    expect([code, await box.sh('ls /opt; getent passwd stigwright || true')]).toEqual([1, '']);
  });

  it('installs under a strict umask', async () => {
    expect(await box.sh(`umask 077; ${INSTALL}`)).toMatch(/WARN +There is no NVIDIA driver[^]*Installed stigwright/);
    expect(await box.sh('runuser -u nobody -- stigwright --version')).toMatch(/^\d+\.\d+\.\d+$/);
  });

  it('lists each module that it installs, with its licence', async () => {
    const { components } = JSON.parse(await box.sh('cat /opt/stigwright/sbom.cdx.json'));
    const manifests = await box.sh(
      String.raw`cd /opt/stigwright; find node_modules -regextype egrep -regex '(.*/)?node_modules/(@[^/]*/)?[^/]*/package.json' -printf '%h\n'`,
    );
    expect(components.map((part) => part['bom-ref'])).toEqual(expect.arrayContaining(manifests.split('\n')));
    expect(components.filter(({ licenses }) => !licenses).map(({ name }) => name)).toEqual(['ssg-ubuntu2204-ds.xml']);
    expect(await box.sh('cat /opt/stigwright/LICENSES.txt')).toMatch(/Node.js contributors[^]*The ggml authors/);
  });
});

describe('the units', () => {
  const probe = async () =>
    (await box.sh('cat /var/lib/stigwright/probe.txt; rm /var/lib/stigwright/probe.txt')).split('\n');
  const targets = (at: string) => ({
    notes: { skill: 'repo', repo: { path: '/srv/notes', check: 'bash /srv/probe.sh' }, schedule: { at } },
    web: {
      stig: { ssh: { host: '192.0.2.1', user: 'u', key: 'web.key' }, vm: { domain: 'web' }, content: { file: 'none' } },
    },
  });

  beforeAll(async () => {
    box.write('/srv/probe.sh', readFileSync(packagePath('test/slow/probe-sandbox.sh')));
    box.write('/etc/stigwright/web.key', 'secret');
    await box.sh(`for n in 1 2; do ip address add 192.0.2.$n dev lo; done
      systemd-run socat TCP-LISTEN:22,fork EXEC:true
      install -d -o stigwright /srv/{notes,open}; cd /srv/notes
      runuser -u stigwright -- sh -c 'git init; echo a >a; git add a; git -c user.name=a -c user.email=a@localhost commit -m a'`);
  });

  it('are what denies anything to the probe', async () => {
    await box.sh('runuser -u stigwright -- bash /srv/probe.sh');
    expect(await probe()).toEqual(
      expect.arrayContaining(['write elsewhere', "read the key's file", 'reach another address']),
    );
  });

  it('warn of a file that only root can read', async () => {
    box.write('/etc/stigwright/private.xml', '', 0o600);
    const alerts = { command: 'cat >>/var/lib/stigwright/alarms.txt' };
    const output = await configure({ alerts, targets: targets(await box.sh('date -d "-2 hours" +%H:%M')) });
    expect(output.match(/cannot read \S+/g)).toEqual(['cannot read /etc/stigwright/private.xml.']);
  });

  it('run the watchdog, which raises its alarm in syslog and by the command', async () => {
    await box.sh('systemctl enable --now stigwright-serve stigwright-watchdog');
    const alarm = /notes: The run due at .* never started/;
    await eventually(async () => expect(await box.sh('cat /var/lib/stigwright/alarms.txt')).toMatch(alarm));
    expect(await box.sh('journalctl -t stigwright -p crit')).toMatch(alarm);
  });

  it('hold both processes without privileges', async () => {
    for (const unit of ['serve', 'watchdog']) {
      const process = await box.sh(`cat /proc/${await show(unit, 'MainPID')}/status`);
      expect(process).toMatch(
        /Name:\t(node|MainThread)[^]*Uid:\t[1-9][^]*CapBnd:\t0+\n[^]*NoNewPrivs:\t1\nSeccomp:\t2/,
      );
    }
  });

  it("give the service's runs only what the config names", async () => {
    await startByService('notes', { noModel: true });
    const allowed = ['write the repository', "read the key's credential", 'reach the configured address'];
    expect(await probe()).toEqual(['stigwright', ...allowed]);
  });

  it('leave the schedule to the service while that runs', async () => {
    await box.sh('systemctl start stigwright-nightly@notes');
    expect(await show('nightly@notes', 'ConditionResult')).toBe('no');
  });

  it.each(['serve', 'watchdog'])('keep %s while it answers, and restart it when it hangs', async (unit) => {
    box.write(
      `/etc/systemd/system/stigwright-${unit}.service.d/test.conf`,
      '[Service]\nWatchdogSec=12\nRestartSec=1\n',
    );
    await box.sh(`systemctl daemon-reload; systemctl restart stigwright-${unit}; sleep 26`);
    expect(await show(unit, 'NRestarts')).toBe('0');
    await box.sh(`systemctl kill --kill-whom main --signal STOP stigwright-${unit}`);
    await eventually(async () =>
      expect([await show(unit, 'NRestarts'), await show(unit, 'SubState')]).toEqual(['1', 'running']),
    );
    await box.sh(
      `rm /etc/systemd/system/stigwright-${unit}.service.d/test.conf; systemctl daemon-reload; systemctl restart stigwright-${unit}`,
    );
  });

  it("start a run by the timer, with the model and without another target's key or address", async () => {
    await box.sh('systemctl stop stigwright-serve');
    expect(await show('serve', 'Result')).toBe('success');
    await configure({ targets: targets(await box.sh('date -d "+90 seconds" +%H:%M')) });
    await box.sh('systemctl enable --now stigwright-nightly@notes.timer');
    const log = () => box.sh('journalctl -u stigwright-nightly@notes');
    await eventually(async () => expect(await log()).toMatch(/(Finished|Failed to start) stigwright-nightly/), 400_000);
    expect(await log()).toMatch(/units agree[^]*Model: smollm2\S* on CPU[^]*Finished/);
    expect(await probe()).toEqual(['stigwright', 'write the repository']);
  });
});

describe('an upgrade', () => {
  it('waits for a run', async () => {
    await box.sh('systemd-run --unit lock socat ABSTRACT-LISTEN:stigwright-test /dev/null');
    onTestFinished(() => box.sh('systemctl stop lock'));
    expect(await box.try(INSTALL)).toEqual({ code: 1, output: expect.stringContaining('A run is going on') });
  });

  it('replaces the program, restarts what ran, and keeps all data', async () => {
    await box.sh('systemctl start stigwright-serve; stigwright --target notes report --format bundle -o evidence');
    const data = () =>
      box.sh(`cat ${CONFIG} /var/lib/stigwright/state/keys/*; stigwright token list; stigwright --target notes status`);
    const [before, pid] = [await data(), await show('serve', 'MainPID')];
    await box.sh('touch /opt/stigwright/dist/old.js; echo edited >/var/lib/stigwright/scap/ssg-ubuntu2204-ds.xml');
    expect(await box.sh(INSTALL)).toMatch(/Replacing .*ds.xml[^]*Upgraded/);
    expect(await data()).toBe(before);
    expect(await box.sh('test ! -e /opt/stigwright/dist/old.js; cat /var/lib/stigwright/scap/*~1~')).toBe('edited');
    expect(await box.sh('systemctl is-active stigwright-{serve,watchdog}')).toBe('active\nactive');
    expect(await show('serve', 'MainPID')).not.toBe(pid);
    expect(await box.sh('find /var/lib/stigwright/state ! -user stigwright')).toBe('');
  });
});

describe('on the lab guest', () => {
  const fixedByModel = [
    expect.objectContaining({ id: expect.stringContaining(BY_MODEL), state: 'FIXED', origin: 'model' }),
  ];

  it('the real model fixes a rule, and nothing but the guest is connected to', async () => {
    const { stig } = await reachLab('/root/lab', [BY_MODEL]);
    box.write('/root/lab/stigwright.toml', stringify({ model: { ...MODEL, folder: '/etc/stigwright/models' }, stig }));
    const strace = 'strace -f --seccomp-bpf -qq -e signal=none -e trace=connect,sendto,sendmsg,sendmmsg -s 0 -o trace';
    expect(await box.sh(`cd lab; ${strace} stigwright run --no-upstream`)).toContain(`Model: ${MODEL.name}`);
    expect((await status('cd lab; stigwright')).items).toEqual(fixedByModel);

    const trace = await box.sh('cat lab/trace');
    const addresses = new Set(trace.match(/\{sa_family=AF_(INET|UNIX)[^}]*\}/g));
    // nscd is where the C library first asks for account names.
    const local = /"(\/var)?\/run\/(libvirt\/libvirt-sock|nscd\/socket)"/;
    expect([...addresses].filter((address) => !local.test(address))).toEqual([
      `{sa_family=AF_INET, sin_port=htons(${LAB_PORT}), sin_addr=inet_addr("127.0.0.1")}`,
    ]);
  });

  it('the sandboxed service does the same, with secrets that only root can read', async () => {
    const { lab, stig } = await reachLab('/etc/stigwright', [BY_MODEL]);
    const hypervisor = await startSshd(lab.folder);
    onTestFinished(() => void hypervisor.stop());
    onTestFinished(await box.relay(hypervisor.config.port));
    box.write('/etc/stigwright/secrets/hypervisor', readFileSync(hypervisor.config.key), 0o600);
    stig.vm.ssh = { ...hypervisor.config, key: 'secrets/hypervisor' };
    await configure({ stig });
    await box.sh('systemctl restart stigwright-serve');
    await startByService('default', { noUpstream: true });
    expect((await status('stigwright')).items, await box.sh('journalctl -n 20 -u stigwright-serve')).toEqual(
      fixedByModel,
    );
  });
});

describe('uninstalling', () => {
  it('removes the program and the units, and keeps the data', async () => {
    await box.sh('/opt/stigwright/uninstall.sh');
    expect(
      await box.sh(
        "find /opt /usr /etc/systemd -name '*stigwright*'; grep -lsxE 'node|MainThread' /proc/*/comm || true",
      ),
    ).toBe('');
    await box.sh(`test -s ${CONFIG} -a -s /var/lib/stigwright/state/keys/signing.pem`);
  });

  it('works in a prefix too, for any user', async () => {
    await box.sh('mv stigwright-* /srv/bundle; install -d -o nobody "/srv/my own"');
    const asNobody = (command: string) => box.sh(`cd "/srv/my own"; runuser -u nobody -- ${command}`);
    await asNobody('/srv/bundle/install.sh --prefix .');
    expect(await asNobody('bin/stigwright content inspect scap/*.xml')).toContain('stig');
    await asNobody('program/uninstall.sh');
    expect(await asNobody('find . ! -type d -printf "%h\\n"')).toMatch(/^(\.\/(scap|models)\n?){2}$/);
  });
});
