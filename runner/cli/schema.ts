/** `graftline schema` */
import { builtInStages } from '../../stages/index.js';
import { pipelineSchema } from '../read/schema.js';
import { printJson } from '../report/text.js';

export async function schema(): Promise<number> {
  printJson(pipelineSchema(builtInStages));
  return 0;
}
