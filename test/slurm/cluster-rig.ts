/** A project whose site file sends its jobs to Slurm. */
import { readdirSync } from 'node:fs';
import { Report, Rig, until } from '../runner/rig.js';

/** Like `hold`, but it looks rarely, since many jobs wait at once. */
export function wait(name: string): string {
  return `echo $$ >> "$T/${name}.reached"; until test -e "$T/${name}.go"; do sleep 0.3; done`;
}

/** A run in the background. */
export class Running {
  said = '';

  constructor(readonly process: ReturnType<Rig['start']>) {
    process.stderr.on('data', (chunk) => {
      this.said += chunk;
    });
  }

  async says(pattern: RegExp): Promise<RegExpExecArray> {
    await until(() => pattern.test(this.said) || this.process.exitCode !== null, `${pattern}`);
    const match = pattern.exec(this.said);
    if (!match) throw new Error(`the run ended without saying ${pattern}:\n${this.said}`);
    return match;
  }

  async ends(exitCode: number): Promise<Report> {
    const result = await this.process;
    if (result.exitCode !== exitCode) throw new Error(`exit code ${result.exitCode}, not ${exitCode}:\n${this.said}`);
    return new Report(result.stdout, result.stderr);
  }
}

export class ClusterRig extends Rig {
  /** `slurm` holds the fields of that section, in flow style. */
  constructor(pipeline: string, slurm = '', files: Record<string, string> = {}) {
    super(pipeline, files);
    this.setSite(slurm);
  }

  setSite(slurm: string, rest = ''): void {
    const poll = slurm.includes('poll:') ? '' : 'poll: 3s, ';
    this.write('graftline.site.yaml', `executor: slurm\nslurm: {${poll}${slurm}}\n${rest}`);
  }

  begin(...args: string[]): Running {
    return new Running(this.start('run', 'p.yaml', '--json', ...args));
  }

  get workFolders(): string[] {
    return readdirSync(this.path('artifacts/.store/work')).map((name) => this.path(`artifacts/.store/work/${name}`));
  }
}
