import { type Command, InvalidArgumentError } from 'commander';
import type { Verification } from '../evidence/verify.js';
import { count, oneLine } from '../support/text.js';
import { type Reporting, reporting } from './flags.js';
import { EXIT, report } from './output.js';

function parseHead(text: string): string {
  const head = text.trim().toLowerCase();
  if (!/^[\da-f]{64}$/.test(head)) throw new InvalidArgumentError('Give all 64 hexadecimal digits.');
  return head;
}

function verificationText({ manifest, signer, files, problems }: Verification): string {
  if (!manifest || !signer) {
    const lines = problems.map(({ kind, file, detail }) => `  ${kind}: ${oneLine(file)}: ${detail}`);
    return [`NOT INTACT: ${count(problems.length, 'problem')}.`, ...lines].join('\n');
  }
  const { run, subject, outcome, created, chain, alerts } = manifest;
  const what = run
    ? `Run ${run} on ${subject.label}: ${outcome.replace('_', ' ')}`
    : `The baseline of ${subject.label}`;
  return [
    signer.confirmed
      ? `Intact: ${files} files, signed with the key that you gave, ${signer.fingerprint}`
      : `Consistent: ${files} files. The signer is unconfirmed: anyone could have made the key in the bundle, ${signer.fingerprint}. Give the one that you trust with --key.`,
    oneLine(`${what}. Bundled ${created}.`),
    `Chain head ${chain.head} (entry ${chain.entries})`,
    ...alerts.map((alert) => `WARNING, ${oneLine(alert)}`),
  ].join('\n');
}

export function registerVerify(program: Command): void {
  reporting(program, 'verify <bundle>', "check a bundle's signature, files and journal; needs no target or config")
    .option('--key <file>', "the signer's public key, which you got by another way than the bundle")
    .option('--head <hash>', 'a chain head that was recorded earlier, and must be in the journal', parseHead)
    .action(async (bundle: string, options: Reporting & { key?: string; head?: string }) => {
      const [{ verifyBundle }, { readPublicKey }] = await Promise.all([
        import('../evidence/verify.js'),
        import('../evidence/key.js'),
      ]);
      const key = options.key === undefined ? undefined : readPublicKey(options.key);
      const verification = await verifyBundle(bundle, { key, head: options.head });
      report(options, verification, verificationText);
      if (!verification.intact) process.exitCode = EXIT.error;
    });
}
