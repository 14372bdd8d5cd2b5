/** What decoders and servers are known to alter: a space before punctuation, quotes, backslashes and white space. */
export const SHELL_TEXT = `[ ! -f "$x" ] && find . -name 'm?' ./é , ' ?\n\tsed -i 's/a\\.b/  €/' y`;
