/** `npm run bench -- NAME [ARGUMENTS]` runs one of the benchmarks beside this file. */
const names = ['archive', 'classifier', 'everything', 'import', 'report', 'runner', 'text', 'train'];
const [name, ...rest] = process.argv.slice(2);
if (!names.includes(name)) {
  console.error(`Usage: npm run bench -- ${names.join('|')}`);
  process.exit(2);
}
await (await import(`./${name}.js`)).bench(rest);
