/** The archive's project/ folder: pipeline files, modules, `files` and inputs. */
import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compareText } from '../digest.js';
import { type Mistakes, optionPlace, shownPath } from '../errors.js';
import { quote } from '../execute/wrapper.js';
import { isWithin } from '../files.js';
import { RESTORED_FILE, type Restored } from '../read/restored.js';
import { type Content, pathIn } from '../store/content.js';
import { ARTIFACTS, NAMES } from './format.js';
import { fileMember, type Member, textMember } from './member.js';
import type { Places } from './places.js';
import { hiddenIn } from './privacy.js';
import { importsOf } from './study.js';

export const OR_ALLOW = 'or pack it as it is with --allow-private';

export class ProjectMembers {
  /** By path in the project. */
  readonly #members = new Map<string, Member>();
  /** Each file or folder that was added as a whole, by path in the project. */
  readonly wholes = new Map<string, { readonly kind: 'pipeline' | 'code' | 'input'; readonly source: string }>();

  constructor(
    readonly places: Places,
    readonly leftOut: ReadonlySet<string>,
    readonly mistakes: Mistakes,
  ) {}

  async collect(): Promise<Member[]> {
    const { inputs, files, modules, project, store } = this.places.study;
    for (const [path, content] of inputs) {
      if (this.leftOut.has(path)) continue;
      this.#add('input', path, content, `leave it out with --without-input ${quote(shownPath(path))}`);
    }
    for (const [path, content] of files) this.#add('code', path, content, 'edit that out and "accept" the edit');
    for (const module of modules) {
      const folder = dirname(realpathSync(module.path));
      const imports = importsOf(module).map((name) => [join(dirname(module.path), name), join(folder, name)]);
      for (const [path, real] of [[module.path, module.path], ...imports])
        this.#add('code', path, (await store.hasher.scan(real)).content, 'edit that out and "accept" the edit', real);
      for (const detour of module.detours) {
        const fault = `imports ${detour} through a link or a name that an archive cannot keep`;
        this.mistakes.add(undefined, `${shownPath(module.path)} ${fault}; import it by its real, relative path`);
      }
    }
    for (const file of project.pipeline.files) this.#addPipeline(file);
    this.#addRestored();
    return [...this.#members].sort(([a], [b]) => compareText(a, b)).map(([, member]) => member);
  }

  #note(kind: 'pipeline' | 'code' | 'input', source: string): string {
    const packed = this.places.of(source);
    this.wholes.set(packed, { kind, source });
    if (!this.places.privacy.allowsPrivate && this.places.namesHome(source)) {
      const fault = `${shownPath(source)} would be packed under the name of its home folder`;
      this.mistakes.add(undefined, `${fault}; move it nearer to the pipeline file, ${OR_ALLOW}`);
    }
    return packed;
  }

  #add(kind: 'code' | 'input', source: string, content: Content, remedy: string, from = source): void {
    const root = this.#note(kind, source);
    for (const entry of content) {
      const [path, file] = [join(root, entry.path), pathIn(from, entry)];
      if (path === '.') continue;
      if (isWithin(path, ARTIFACTS)) {
        const folder = shownPath(join(this.places.root, ARTIFACTS));
        this.mistakes.add(undefined, `a job reads ${folder}, where a restored project keeps its results; rename it`);
      } else if (entry.type !== 'folder' && this.places.privacy.isCredentialFile(path)) {
        const advice = kind === 'code' ? 'take it out of "files" and "accept" the edit' : remedy;
        this.mistakes.add(undefined, `${shownPath(file)} is a file for credentials; ${advice}, ${OR_ALLOW}`);
      }
      this.#members.set(path, fileMember({ ...entry, path: `${NAMES.project}/${path}` }, file, remedy));
    }
  }

  /** A pipeline file's text is in no key, so its home folders can be hidden, unless a job reads the file itself. */
  #addPipeline(file: string): void {
    const { privacy } = this.places;
    const path = this.#note('pipeline', file);
    const text = readFileSync(file, 'utf8');
    const isKeyed = this.#members.has(path);
    const packed = isKeyed ? text : privacy.hideInCode(text);
    for (const [index, line] of packed.split('\n').entries()) {
      const fault = privacy.faultInCode(line);
      const why = isKeyed ? ', and a job reads this file' : '';
      if (fault)
        this.mistakes.add({ file, line: index + 1, column: 1 }, `this has ${fault}${why}; remove it, ${OR_ALLOW}`);
    }
    if (packed !== text) this.mistakes.warn(undefined, `the packed ${shownPath(file)} has ~ in place of a home folder`);
    if (!isKeyed) this.#members.set(path, textMember(`${NAMES.project}/${path}`, packed, shownPath(file)));
  }

  #addRestored(): void {
    const { places } = this;
    const { project, inputs } = places.study;
    const set = project.pipeline.set.toSorted((a, b) => compareText(a.name, b.name));
    for (const { name, value } of set) {
      const fault = places.privacy.faultInCode(places.privacy.hideInCode(value));
      if (fault) this.mistakes.add(optionPlace(`--set ${name}`), `this has ${fault}; remove it, ${OR_ALLOW}`);
    }
    const restored: Restored = {
      format: 1,
      set: hiddenIn(set, places.privacy.hideInCode),
      moved: places.moves(this.mistakes),
      leftOut: [...inputs]
        .filter(([path]) => this.leftOut.has(path))
        .map(([path, content]) => ({ path: places.fromPipeline(path), content })),
    };
    if (restored.set.length + restored.moved.length + restored.leftOut.length === 0) return;
    const path = places.of(join(project.pipeline.paths.home, RESTORED_FILE));
    const text = `${JSON.stringify(restored, null, 2)}\n`;
    this.#members.set(path, textMember(`${NAMES.project}/${path}`, text, 'what was given with --set'));
  }
}
