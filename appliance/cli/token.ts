import { type Command, Option } from 'commander';
import { ROLES, type User } from '../web/api.js';
import type { Tokens } from '../web/tokens.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { columns, note, print, report } from './output.js';

export async function withTokens<T>(host: Host, work: (tokens: Tokens) => T | Promise<T>): Promise<T> {
  const { Tokens } = await import('../web/tokens.js');
  const tokens = new Tokens((await host.config()).state);
  try {
    return await work(tokens);
  } finally {
    tokens.close();
  }
}

export function registerToken(program: Command, host: Host): void {
  const token = program.command('token').description('say who may use the dashboard and its API');

  reporting(token, 'add <name>', 'make a token for a person, and print it once')
    .addOption(new Option('--role <role>', 'an auditor can only read').choices(ROLES).default('auditor'))
    .action(async (name: string, options: Reporting & Pick<User, 'role'>) => {
      const user = { name, role: options.role };
      const made = await withTokens(host, (tokens) => tokens.add(user));
      report(options, { ...user, token: made }, () => made);
      note(`That is the token of ${name}, an ${user.role}. It cannot be shown again.`);
    });

  reporting(token, 'list', 'list who has a token').action(async (options: Reporting) => {
    report(options, await withTokens(host, (tokens) => tokens.list()), (users) => {
      const rows = users.map(({ name, role, createdAt }) => [name, role, new Date(createdAt).toISOString()]);
      return rows.length > 0 ? columns([['NAME', 'ROLE', 'MADE'], ...rows]) : 'Nobody has a token.';
    });
  });

  token
    .command('revoke <name>')
    .description("end a person's token at once")
    .action(async (name: string) => {
      await withTokens(host, (tokens) => tokens.revoke(name));
      print(`The token of ${name} no longer works.`);
    });
}
