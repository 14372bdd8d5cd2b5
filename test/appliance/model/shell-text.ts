import fc from 'fast-check';

const WORDS = [
  ...['[', '!', '-f', ']', 'find', '.', './y', '../..', '-name', "'*.conf'", 'sed', '-i', "'s/a/b/'", "'m'", "'re'"],
  ...["'ve", "'", '?', ',', '$?', '!=', '"$x"', '\\', '\\n', '&&', '|', '2>&1', '<<EOF', '#', '${a:-b}', '$(id -u)'],
  ...['/etc/ssh/sshd_config', '0640', 'é', '€', '日本', '🔒', '<0x41>', 'Ġ', '<s>'],
];
const gap = fc.constantFrom(' ', ' ', ' ', '', '  ', '\t', '\n', '\n\n    ', '\r\n');
const word = fc.oneof({ arbitrary: fc.constantFrom(...WORDS), weight: 5 }, fc.string({ maxLength: 6 }));

/** Words of shell, among them all that decoders tidy, with any white space between them. */
export const shellText = fc
  .array(fc.tuple(gap, word), { minLength: 1, maxLength: 25 })
  .map((pieces) => `:${pieces.flat().join('')}`);
