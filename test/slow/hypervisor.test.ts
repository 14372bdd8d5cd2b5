import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SshGuest, setClock, sshConfig, vmConfig, waitForGuest } from '../../skills/stig/host/ssh/index.js';
import { Virsh } from '../../skills/stig/host/hypervisor/virsh.js';
import { LAB_NAME, Lab } from '../vm/lab.js';
import { startSshd } from '../vm/sshd.js';

const signal = new AbortController().signal;
let lab;
let guest;

const run = (script) => guest.run({ script, seconds: 120 }, signal);
const output = async (script) => (await run(script)).stdout.toString();
const virsh = (args) => execFileSync('virsh', ['--connect', 'qemu:///system', ...args]).toString();

beforeAll(async () => {
  lab = await Lab.up();
  guest = new SshGuest(sshConfig.parse(lab.config.stig.ssh), lab.folder);
});

afterAll(async () => {
  guest?.disconnect();
  await lab?.close();
});

describe('the hypervisor', () => {
  test('snapshots and restores through virsh over SSH, and the clock is set again', async () => {
    const sshd = await startSshd(lab.folder);
    const machine = new Virsh(vmConfig.parse({ domain: LAB_NAME, ssh: sshd.config }), lab.folder);
    onTestFinished(() => {
      machine.close();
      sshd.stop();
    });
    await machine.requireSnapshots(signal);
    expect(await output('cat /sys/class/dmi/id/product_uuid')).toBe(`${(await machine.facts(signal)).uuid}\n`);
    expect((await machine.space(signal)).free).toBeGreaterThan(0);
    expect(await machine.console(signal)).toContain('lab login:');

    const name = "stigwright-it's $(quoted)";
    await run('date --set "-1 hour"');
    virsh(['suspend', LAB_NAME]);
    await machine.snapshot(name, signal);
    await run('touch /etc/after');
    virsh(['destroy', LAB_NAME]);
    guest.disconnect();
    await machine.restore(name, signal);
    await waitForGuest(guest, 180, signal);
    await setClock(guest, signal);
    expect((await run('test -e /etc/after')).code).toBe(1);
    expect(Math.abs(Number(await output('date +%s')) - Date.now() / 1000)).toBeLessThan(30);
    await machine.dropSnapshot(name, signal);
    expect(await machine.snapshots(signal)).toEqual(['pristine']);
  });

  test('takes a snapshot again after its client was killed', async () => {
    const machine = new Virsh(vmConfig.parse({ domain: LAB_NAME }), lab.folder);
    const controller = new AbortController();
    const first = machine.snapshot('stigwright-cut', controller.signal);
    const ended = Promise.allSettled([first]);
    let over = false;
    void ended.then(() => (over = true));
    while (!over && (await machine.state(signal)) === 'running') await sleep(20);
    controller.abort();
    await ended;
    await machine.snapshot('stigwright-cut', signal);
    expect(await machine.snapshots(signal)).toEqual(['pristine', 'stigwright-cut']);
    expect(await output('echo alive')).toBe('alive\n');
  });

  test('refuses a raw disk and an unknown domain, and `lab` leaves a domain that is not its own', async () => {
    const domain = `${LAB_NAME}-raw`;
    const disk = `<disk type='file'><source file='${lab.write('disk.raw', '')}'/><target dev='vda'/></disk>`;
    const xml = `<domain type='qemu'><name>${domain}</name><memory>65536</memory><os><type>hvm</type></os>
      <devices>${disk}</devices></domain>`;
    virsh(['define', lab.write('raw.xml', xml)]);
    onTestFinished(() => void virsh(['undefine', domain]));
    const check = (name) => new Virsh(vmConfig.parse({ domain: name }), '.').requireSnapshots(signal);
    await expect(check(domain)).rejects.toThrow(/vda is raw[^]*qemu-img convert/);
    await expect(check(`${domain}-absent`)).rejects.toThrow(/There is no domain/);

    const config = lab.write('raw.toml', readFileSync(lab.configFile, 'utf8').replace(`"${LAB_NAME}"`, `"${domain}"`));
    const refused = await lab.cli(['--config', config, 'lab', 'down', '--delete']);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('is not a lab guest') });
  });
});
