/** What a thread started by workers.ts runs: the task function that the named export prepares. */
import { Tinypool } from 'tinypool';

const { module, name, setup } = Tinypool.workerData;

export default (await import(module))[name](setup);
