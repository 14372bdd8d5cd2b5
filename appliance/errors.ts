/** Bad input or an unmet precondition. The command line prints the cause and the cure, and no stack. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    readonly cure: string,
  ) {
    super(`${reason}\n${cure}`);
  }
}

/** Something the work depends on is unreachable. It costs no attempt, and each `service` has its own breaker. */
export class Outage extends Error {
  constructor(
    readonly service: string,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
