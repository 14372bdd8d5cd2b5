// npm runs this before it packs the package, and when it installs it from a checkout or a git URL.
// With --global, npm prepares a git URL without its build tools, and leaves a link to a clone that it then deletes.
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  console.error('stigwright: npm cannot install a git URL with --global when the package has to be built.');
  console.error('Run `npm pack URL`, and install the file that it makes. Or leave --global out.');
  process.exit(1);
}
await import('./build.js');
