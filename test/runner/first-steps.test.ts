import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { load } from '../../runner/index.js';
import { Rig } from './rig.js';

test('init writes a pipeline that trains and needs no other file, and tells of it by its own name', async () => {
  const rig = new Rig('');
  const { stderr } = await rig.expect(0, 'init', 'new/my $& study.yaml');
  assert.match(stderr, /graftline run 'new\/my \$& study.yaml'/);
  assert.match(rig.read('new/my $& study.yaml'), /^# +graftline run 'my \$& study.yaml'/m);
  const { jobs } = await load(rig.path('new/my $& study.yaml'));
  assert.ok(jobs.some(({ settings }) => settings.architecture === 'transformer'));
});

test('init replaces nothing, and follows no link', async () => {
  const rig = new Rig('mine');
  symlinkSync('elsewhere', rig.path('link.yaml'));
  for (const name of ['p.yaml', 'link.yaml'])
    assert.match((await rig.expect(2, 'init', name)).stderr, /exists already/);
  assert.match((await rig.expect(2, 'init', 'folder/')).stderr, /ends in \.yaml/);
  assert.equal(rig.read('p.yaml'), 'mine\n');
  assert.ok(!existsSync(rig.path('elsewhere')));
});
