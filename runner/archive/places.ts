/**
 * Where each of the user's files lies in the packed project. That is the smallest folder that holds the pipeline file
 * and the code that it reaches by relative paths. Whatever lay outside it goes under graftline.restored/.
 */
import { basename, dirname, join, normalize, relative } from 'node:path';
import { compareText } from '../digest.js';
import { type Mistakes, shownPath } from '../errors.js';
import { isWithin } from '../files.js';
import { isRelative } from '../read/paths.js';
import { type Move, RESTORED_FILE, RESTORED_FOLDER } from '../read/restored.js';
import { isFolder } from '../store/content.js';
import { ARTIFACTS } from './format.js';
import type { Privacy } from './privacy.js';
import { pathsOfModule, type Study } from './study.js';

function commonFolder(folder: string, paths: Iterable<string>): string {
  let common = folder;
  for (const path of paths) while (!isWithin(path, common)) common = dirname(common);
  return common;
}

/** For each pipeline file and module, the folder that must move as one: its `files` or imports are relative to it. */
function unitsOf({ project, modules }: Study): Map<string, string> {
  const units = new Map(project.pipeline.files.map((file) => [file, dirname(file)]));
  for (const { stage, files } of project.jobs) {
    const paths = [...files.values()].map(({ path }) => path);
    units.set(stage.place.file, commonFolder(units.get(stage.place.file) as string, paths));
  }
  for (const module of modules) units.set(module.path, commonFolder(dirname(module.path), pathsOfModule(module)));
  return units;
}

export class Places {
  readonly root: string;
  /** By the file or folder outside the root, where it goes. */
  readonly #outside = new Map<string, string>();

  constructor(
    readonly study: Study,
    readonly privacy: Privacy,
  ) {
    const { file, paths } = study.project.pipeline;
    const units = unitsOf(study);
    const near = new Set([file]);
    for (const { text, place, path, isMoved } of paths.written)
      if (units.has(path) && near.has(place.file) && isRelative(text) && !isMoved) near.add(path);
    const inner = commonFolder(
      paths.home,
      [...near].map((path) => units.get(path) as string),
    );
    // Sorted, so that a folder comes before all that is in it.
    const trees = [...new Set([...units.values(), ...study.inputs.keys()])].sort(compareText);
    this.root = trees.find((tree) => isWithin(inner, tree)) ?? inner;
    this.#placeOutsiders(trees);
  }

  #placeOutsiders(trees: readonly string[]): void {
    const restored = join(this.study.project.pipeline.paths.home, RESTORED_FOLDER);
    const earlier = trees.filter((tree) => isWithin(tree, restored)).map((tree) => relative(restored, tree));
    const taken = new Set([basename(RESTORED_FILE), ...earlier].map((path) => path.split('/')[0].toLowerCase()));
    const names = new Map<string, string>();
    const nameOf = (folder: string): string => {
      const plain = this.privacy.redactor.homes.includes(folder) ? 'files' : basename(folder) || 'files';
      let name = plain;
      for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${plain}-${count}`;
      taken.add(name.toLowerCase());
      return name;
    };
    for (const tree of trees.filter((each) => !this.#isInside(each))) {
      if (this.#treeOf(tree)) continue;
      const content = this.study.inputs.get(tree);
      const folder = content && !isFolder(content) ? dirname(tree) : tree;
      const name = names.get(folder) ?? nameOf(folder);
      names.set(folder, name);
      this.#outside.set(tree, join(relative(this.root, restored), name, relative(folder, tree)));
    }
  }

  #isInside(path: string): boolean {
    return isWithin(path, this.root) && !isWithin(path, join(this.root, ARTIFACTS));
  }

  #treeOf(path: string): string | undefined {
    if (this.#isInside(path)) return this.root;
    for (let tree = path; tree !== '/'; tree = dirname(tree)) if (this.#outside.has(tree)) return tree;
    return undefined;
  }

  /** From the root of the packed project. */
  of(path: string): string {
    const tree = this.#treeOf(path) ?? this.root;
    return join(this.#outside.get(tree) ?? '.', relative(tree, path));
  }

  fromPipeline(path: string): string {
    return this.#fromPipeline(this.of(path));
  }

  #fromPipeline(packed: string): string {
    return relative(join('/', this.of(this.study.project.pipeline.paths.home)), join('/', packed)) || '.';
  }

  /** Whether the folders that are packed around the path take in a home folder, and so its name. */
  namesHome(path: string): boolean {
    const tree = this.#treeOf(path) ?? this.root;
    return this.privacy.redactor.homes.some((home) => home !== tree && isWithin(home, tree) && isWithin(path, home));
  }

  /** The written paths that would not find their files in the packed project. */
  moves(mistakes: Mistakes): Move[] {
    const { written, home } = this.study.project.pipeline.paths;
    const moves = new Map<string, Move>();
    for (const { text, place, path } of written) {
      // What was typed is read from the restored project's own file.
      const folder = this.of(place.line === 0 ? join(home, RESTORED_FOLDER) : dirname(place.file));
      const packed = normalize(this.privacy.hideInCode(text));
      if (isRelative(packed) && join(folder, packed, '.') === this.of(path)) continue;
      const move = { folder: this.#fromPipeline(folder), written: packed, to: this.fromPipeline(path) };
      const id = `${folder}\0${packed}`;
      if ((moves.get(id) ?? move).to !== move.to)
        mistakes.add(place, `${shownPath(path)} and another file would both be ${packed}; rename one of them`);
      moves.set(id, move);
    }
    return [...moves].sort(([a], [b]) => compareText(a, b)).map(([, move]) => move);
  }
}
