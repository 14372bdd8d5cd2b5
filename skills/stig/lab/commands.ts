import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Host } from '../../../appliance/sdk.js';
import type { UpOptions } from './actions.js';
import { CONTAINER, KINDS } from './kinds.js';

const actions = (): Promise<typeof import('./actions.js')> => import('./actions.js');

function parsePort(text: string): number {
  const port = Number(text);
  if (/^\d+$/.test(text) && port >= 1024 && port <= 65535) return port;
  throw new InvalidArgumentError('Give a number from 1024 to 65535.');
}

export function registerLab(program: Command, host: Host): void {
  const lab = program.command('lab').description('a throwaway guest to try stigwright on');
  lab
    .command('up')
    .description('build and start the guest, fetch its content, and write the config if there is none')
    .option('--name <name>', "the guest's name (default: the config's, or stigwright-lab)")
    .option('--port <port>', 'where its SSH listens on 127.0.0.1 (default: 2222)', parsePort)
    .addOption(
      new Option(
        '--kind <kind>',
        'container is plain with --container; lived-in has people, jobs, a database, a web server, a directory and a peer; rhel-shaped is graded as RHEL 9; rhel-luks is that with an encrypted root (default: plain)',
      ).choices([...Object.keys(KINDS), CONTAINER]),
    )
    .option('--container', 'run it as a container, which is fast but has no kernel of its own')
    .option('--timers', 'turn its periodic timers on, as they are in a container and on the lived-in kind')
    .addOption(
      new Option('--image <file>', 'make it from a cloud image of your own, through cloud-init').conflicts([
        'kind',
        'container',
      ]),
    )
    .option('--cloud-config <file>', 'more for cloud-init to do on that image, such as naming a package mirror')
    .option('--content <file>', "a data stream or its zip (default: SSG 0.1.76, or an image's own)")
    .action(async (options: UpOptions) => (await actions()).up(host, options));
  lab
    .command('reset')
    .description('restore the pristine guest, and end its open run and blockers')
    .action(async () => (await actions()).reset(host));
  lab
    .command('ssh')
    .description('run a shell command as root in the guest, by a new login and sudo')
    .argument('<command...>', 'for `sh -c`; quote it, or put -- before it')
    .action(async (words: string[]) => (await actions()).ssh(host, words.join(' ')));
  lab
    .command('install')
    .description('install Debian packages in the guest, which has no network')
    .argument('<package...>', 'this machine downloads them, with what they depend on')
    .action(async (packages: string[]) => (await actions()).install(host, packages));
  lab
    .command('clone')
    .description('copy a running container and boot the copy, with SSH on its port of 127.0.0.2, as `rehearse` does')
    .argument('<name>', "the container's name")
    .option('--delete', 'delete the copy instead')
    .action(async (name: string, options: { delete?: boolean }) => (await actions()).clone(name, options));
  lab
    .command('down')
    .description('shut the guest down')
    .option('--delete', 'also delete it, with its disk and snapshots')
    .action(async (options: { delete?: boolean }) => (await actions()).down(host, options));
}
