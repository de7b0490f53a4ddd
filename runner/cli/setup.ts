/** `graftline setup` */
import { setUpEngine } from '../../stages/index.js';
import { messageOf } from '../errors.js';
import { print } from '../report/text.js';

export async function setup({ gpu = false }: { gpu?: boolean }): Promise<number> {
  try {
    print([`Engine: ${await setUpEngine((step) => print([step], process.stderr), gpu)}`]);
    return 0;
  } catch (error) {
    print([`error: the engine was not installed: ${messageOf(error)}`], process.stderr);
    return 1;
  }
}
