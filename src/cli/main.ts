#!/usr/bin/env node
import { handleEarlyEnds } from './exit.js';
import { runCommand } from './run.js';

handleEarlyEnds();
process.exitCode = await runCommand(process.argv.slice(2));
